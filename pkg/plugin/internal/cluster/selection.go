package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/cli-runtime/pkg/resource"
)

// parallelReads bounds the requests that a selection has in flight.
const parallelReads = 32

// Selection is what the user asked a verb to act on, in kubectl's forms.
type Selection struct {
	Args          []string
	Selector      string
	All           bool
	AllNamespaces bool
	Files         resource.FilenameOptions

	// DefaultTypes are searched by --all and -l when no type is given. Those not served are left out.
	DefaultTypes []Type
	// BareNameTypes are tried in turn for a lone NAME.
	BareNameTypes []Type
	// OnlyNames makes every argument such a NAME, for a verb that acts on no other types.
	OnlyNames bool
}

// Target is one selected object. If it could not be read, Err says why and Object is only its name.
type Target struct {
	Object
	Err error
}

// HasFiles reports whether -f or -k was given.
func (s Selection) HasFiles() bool { return len(s.Files.Filenames) > 0 || s.Files.Kustomize != "" }

// Searches reports whether objects are found by --all or -l rather than named.
func (s Selection) Searches() bool { return s.All || s.Selector != "" }

// Validate finds the mistakes that need no cluster to see.
func (s Selection) Validate() error {
	if _, err := labels.Parse(s.Selector); err != nil {
		return fmt.Errorf("invalid selector %q: %w", s.Selector, err)
	}
	named := len(s.Args) > 1 || s.OnlyNames && len(s.Args) > 0 || slices.ContainsFunc(s.Args, hasType)
	switch {
	case s.All && s.Selector != "":
		return errors.New("--all and -l cannot be combined")
	case s.HasFiles() && len(s.Args) > 0:
		return errors.New("-f and -k cannot be combined with arguments")
	case named && s.Searches():
		return errors.New("names cannot be combined with --all or -l")
	case s.AllNamespaces && !s.Searches():
		return errors.New("-A needs --all or -l")
	case len(s.Args) == 0 && !s.Searches() && !s.HasFiles():
		return errors.New("nothing is selected: give TYPE/NAME, -l, --all or -f")
	}
	return nil
}

// Select reads the selected objects, each once, in the order they were asked for.
func (c *Client) Select(ctx context.Context, s Selection) ([]Target, error) {
	targets, err := c.read(ctx, s)
	if len(targets) > 0 && !slices.ContainsFunc(targets, Target.reached) {
		return nil, targets[0].Err // The trouble is the cluster's, not each target's.
	}
	return targets, err
}

func (t Target) reached() bool {
	var transport *url.Error
	return !errors.As(t.Err, &transport) && !apierrors.IsUnauthorized(t.Err)
}

func hasType(arg string) bool { return strings.Contains(arg, "/") }

func (c *Client) read(ctx context.Context, s Selection) ([]Target, error) {
	bare := len(s.Args) > 0 && !s.Searches() && !slices.ContainsFunc(s.Args, hasType)
	if bare && (len(s.Args) == 1 || s.OnlyNames) {
		return gather(ctx, s.Args, func(name string) ([]Target, error) { return c.selectBareName(ctx, name, s) })
	}
	stubs, err := c.resolve(ctx, s)
	// Taking them all for names would turn a mistyped type into a write to an object of another.
	if err != nil && bare && strings.Contains(err.Error(), "doesn't have a resource type") {
		err = fmt.Errorf("%q is not a type that the cluster serves; to name several objects, write TYPE/NAME for each", s.Args[0])
	}
	if err != nil {
		return nil, err
	}
	return gather(ctx, stubs, func(stub Object) ([]Target, error) { return c.fetch(ctx, stub, s), nil })
}

// gather reads for each item side by side, and keeps their order.
func gather[T any](ctx context.Context, items []T, read func(T) ([]Target, error)) ([]Target, error) {
	found := make([][]Target, len(items))
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, item := range items {
		reads.Go(func() (err error) {
			found[i], err = read(item)
			return err
		})
	}
	if err := cmp.Or(reads.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return distinct(slices.Concat(found...)), nil
}

// fetch reads the object that stub names, or every selected object of its type if it has no name.
func (c *Client) fetch(ctx context.Context, stub Object, s Selection) []Target {
	if stub.GetName() != "" {
		object, err := c.Refresh(ctx, stub)
		if err != nil {
			return []Target{{Object: stub, Err: err}}
		}
		return []Target{{Object: object}}
	}
	if len(s.Args) == 0 {
		served, err := c.Serves(ctx, Type{Resource: stub.Resource})
		if err != nil {
			return []Target{{Object: stub, Err: err}}
		}
		if !served {
			return nil
		}
	}
	selector, _ := labels.Parse(s.Selector) // Validate has parsed it.
	objects, err := c.List(ctx, Query{Resource: stub.Resource, Namespace: stub.GetNamespace(), Labels: selector})
	if err != nil {
		return []Target{{Object: stub, Err: err}}
	}
	targets := make([]Target, len(objects))
	for i, object := range objects {
		targets[i] = Target{Object: object}
	}
	return targets
}

func (c *Client) selectBareName(ctx context.Context, name string, s Selection) ([]Target, error) {
	var missing []Target
	for _, t := range s.BareNameTypes {
		served, err := c.Serves(ctx, t)
		if err != nil {
			return nil, err
		}
		if !served {
			continue
		}
		// Only "not found" moves on: after any other failure the next type could be the wrong object.
		if missing = c.fetch(ctx, t.Stub(c.Namespace, name), Selection{}); !apierrors.IsNotFound(missing[0].Err) {
			return missing, nil
		}
	}
	if s.OnlyNames {
		return missing, nil
	}
	if _, err := c.typeNamed(name); err == nil || missing == nil {
		return nil, fmt.Errorf("%q alone selects nothing: give TYPE/NAME, or a type with -l or --all", name)
	}
	return missing, nil
}

func distinct(targets []Target) []Target {
	type identity struct {
		resource schema.GroupResource
		objectKey
	}
	seen := sets.New[identity]()
	return slices.DeleteFunc(targets, func(target Target) bool {
		id := identity{target.Resource.GroupResource(), keyOf(target.Object)}
		repeated := seen.Has(id)
		seen.Insert(id)
		return repeated
	})
}

// Queries returns what to watch in order to keep a selection current. A named object need not exist yet.
func (c *Client) Queries(ctx context.Context, s Selection) (queries []Query, err error) {
	if !s.Searches() || s.HasFiles() {
		targets, err := c.Select(ctx, s)
		for _, target := range targets {
			queries = append(queries, target.Query())
		}
		return queries, err
	}
	stubs, err := c.resolve(ctx, s)
	for _, stub := range stubs {
		served, err := c.Serves(ctx, Type{Resource: stub.Resource})
		if err != nil {
			return nil, err
		}
		query := stub.Query()
		if query.Labels, _ = labels.Parse(s.Selector); served {
			queries = append(queries, query)
		}
	}
	return queries, err
}

// Reread returns the targets as they are now.
func (c *Client) Reread(ctx context.Context, targets []Target) ([]Target, error) {
	return gather(ctx, targets, func(target Target) ([]Target, error) { return c.fetch(ctx, target.Object, Selection{}), nil })
}
