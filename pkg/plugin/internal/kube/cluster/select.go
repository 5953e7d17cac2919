package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// parallelReads bounds the requests that a selection has in flight.
const parallelReads = 32

// Target is one selected object. If it could not be read, Err says why and Object is only its name.
type Target struct {
	Object
	Err error
}

// Selected is what a Selection found.
type Selected struct {
	Targets []Target
	// PassedOver are the objects in files that the verb does not act on.
	PassedOver []Ref
}

// Select reads the selected objects, each once, in the order they were asked for.
func (c *Client) Select(ctx context.Context, s Selection) (Selected, error) {
	selected, err := interruptibly(ctx, func() (Selected, error) {
		if s.HasFiles() {
			return c.selectFiles(ctx, s)
		}
		found, err := c.selectArguments(ctx, s)
		return Selected{Targets: distinct(found)}, err
	})
	if len(selected.Targets) > 0 && !slices.ContainsFunc(selected.Targets, Target.reachedCluster) {
		return Selected{}, selected.Targets[0].Err // The failure is the cluster's, not each target's.
	}
	return selected, err
}

// Reread returns the targets as they are now.
func (c *Client) Reread(ctx context.Context, targets []Target) ([]Target, error) {
	found, err := gather(ctx, targets, func(target Target) ([]Target, error) {
		return []Target{c.readNamed(ctx, target.Object)}, nil
	})
	return distinct(found), err
}

// GetEach is Reread for many targets, which share their requests. It keeps their order.
func (c *Client) GetEach(ctx context.Context, targets []Target) []Target {
	reads, live := c.NewReader(NewScope(targets, nil)), make([]Target, len(targets))
	concurrent.Each(targets, parallelReads, func(i int, target Target) {
		object, err := reads.Get(ctx, target.Resource, target.GetNamespace(), target.GetName())
		if err != nil {
			object = target.Object
		}
		live[i] = Target{Object: object, Err: err}
	})
	return live
}

// ListQueries returns a query for each served type that a selection lists.
func (c *Client) ListQueries(ctx context.Context, s Selection) ([]Query, error) {
	selector, err := labels.Parse(s.Selector)
	if err != nil {
		return nil, err
	}
	stubs, err := interruptibly(ctx, func() ([]Object, error) { return c.searchedStubs(s) })
	if err != nil {
		return nil, err
	}
	var queries []Query
	for _, stub := range stubs {
		served, err := c.Serves(ctx, Type{Resource: stub.Resource})
		if err != nil {
			return nil, err
		}
		if served {
			queries = append(queries, Query{Resource: stub.Resource, Namespace: stub.GetNamespace(), Labels: selector})
		}
	}
	return queries, nil
}

// interruptibly returns when ctx ends, even if work is in discovery or reading stdin, which take no context.
func interruptibly[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (t Target) reachedCluster() bool {
	var transport *url.Error
	return !errors.As(t.Err, &transport) && !apierrors.IsUnauthorized(t.Err)
}

func (c *Client) selectArguments(ctx context.Context, s Selection) ([][]Target, error) {
	if s.Searches() {
		stubs, err := c.searchedStubs(s)
		if err != nil {
			return nil, err
		}
		return gather(ctx, stubs, func(stub Object) ([]Target, error) { return c.search(ctx, stub, s), nil })
	}
	if !slices.ContainsFunc(s.Args, HasType) && (len(s.Args) == 1 || s.OnlyNames) {
		return gather(ctx, s.Args, func(name string) ([]Target, error) { return c.readBareName(ctx, name, s) })
	}
	stubs, err := c.namedStubs(s.Args)
	if err != nil {
		return nil, err
	}
	return gather(ctx, stubs, func(stub Object) ([]Target, error) { return []Target{c.readNamed(ctx, stub)}, nil })
}

// gather reads for each item side by side, and keeps their order.
func gather[T any](ctx context.Context, items []T, read func(T) ([]Target, error)) ([][]Target, error) {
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
	return found, nil
}

func (c *Client) readNamed(ctx context.Context, stub Object) Target {
	object, err := c.getTarget(ctx, stub)
	if err != nil {
		return Target{Object: stub, Err: err}
	}
	return Target{Object: object}
}

// search reads the selected objects of one type. If that fails, the type itself is the failed target.
func (c *Client) search(ctx context.Context, stub Object, s Selection) []Target {
	if len(s.Args) == 0 {
		served, err := c.Serves(ctx, Type{Resource: stub.Resource})
		if err != nil {
			return []Target{{Object: stub, Err: err}}
		}
		if !served {
			return nil
		}
	}
	objects, err := c.listTargets(ctx, stub, s.Selector)
	if err != nil {
		return []Target{{Object: stub, Err: err}}
	}
	return TargetsOf(objects)
}

// SpanNamespaces reports whether targets are in more than one namespace.
func SpanNamespaces(targets iter.Seq[Target]) bool {
	first := ""
	for target := range targets {
		namespace := target.GetNamespace()
		first = cmp.Or(first, namespace)
		if namespace != "" && namespace != first {
			return true
		}
	}
	return false
}

// TargetsOf returns objects that were read as targets.
func TargetsOf(objects []Object) []Target {
	targets := make([]Target, len(objects))
	for i, object := range objects {
		targets[i] = Target{Object: object}
	}
	return targets
}

func (c *Client) readBareName(ctx context.Context, name string, s Selection) ([]Target, error) {
	var last []Target
	for _, t := range s.BareNameTypes {
		served, err := c.Serves(ctx, t)
		if err != nil {
			return nil, err
		}
		if !served {
			continue
		}
		last = []Target{c.readNamed(ctx, t.Stub(c.Namespace, name))}
		// Only "not found" moves on: after any other failure the next type could be the wrong object.
		if !apierrors.IsNotFound(last[0].Err) {
			return last, nil
		}
	}
	if s.OnlyNames {
		return last, nil
	}
	if _, err := c.typeNamed(name); err == nil || last == nil {
		return nil, fmt.Errorf("%q alone selects nothing: give TYPE/NAME, or a type with -l or --all", name)
	}
	return last, nil
}

// distinct joins lists of targets, and keeps the first mention of each.
func distinct(found [][]Target) []Target {
	type identity struct {
		resource schema.GroupResource
		objectKey
	}
	seen := sets.New[identity]()
	return slices.DeleteFunc(slices.Concat(found...), func(target Target) bool {
		id := identity{target.Resource.GroupResource(), keyOf(target.Object)}
		repeated := seen.Has(id)
		seen.Insert(id)
		return repeated
	})
}
