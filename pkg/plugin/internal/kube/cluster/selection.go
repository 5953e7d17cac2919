package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// Selection is what the user asked a verb to act on, in kubectl's forms.
type Selection struct {
	Args          []string
	Selector      string
	All           bool
	AllNamespaces bool
	Files         resource.FilenameOptions
	// Exclude holds a TYPE/NAME for each object that is left out.
	Exclude []string

	// Namespace, if set, is searched in place of the client's.
	Namespace string
	// DefaultTypes are searched by --all and -l when no type is given. Those not served are left out.
	DefaultTypes []Type
	// BareNameTypes are tried in turn for a lone NAME.
	BareNameTypes []Type
	// OnlyNames makes every argument such a NAME, for a verb that acts on no other types.
	OnlyNames bool
	// Accepts, if set, picks the objects in files that the verb acts on. The others are passed over.
	// An object of a kind that the cluster does not serve has no Resource.
	Accepts func(ctx context.Context, reads Reader, object Object) bool

	// manifests, if set, holds what the files gave when they were first read.
	manifests *concurrent.Memo[struct{}, []*resource.Info]
}

// ReadingFilesOnce returns a selection that many clients can use, although stdin can be read only once.
func (s Selection) ReadingFilesOnce() Selection {
	s.manifests = &concurrent.Memo[struct{}, []*resource.Info]{}
	return s
}

// AcceptTypes returns a Selection's Accepts for a verb that acts on these types alone.
func AcceptTypes(types ...Type) func(context.Context, Reader, Object) bool {
	return func(_ context.Context, _ Reader, object Object) bool { return slices.ContainsFunc(types, object.Is) }
}

// HasFiles reports whether -f or -k was given.
func (s Selection) HasFiles() bool { return len(s.Files.Filenames) > 0 || s.Files.Kustomize != "" }

// Searches reports whether objects are found by --all or -l rather than named.
func (s Selection) Searches() bool { return s.All || s.Selector != "" }

// Names reports whether the arguments name each object.
func (s Selection) Names() bool { return len(s.Args) > 0 && !s.Searches() }

// Lists reports whether objects are found by listing the cluster. With files, -l only filters those.
func (s Selection) Lists() bool { return s.Searches() && !s.HasFiles() }

// Validate finds the mistakes that need no cluster to see.
func (s Selection) Validate() error {
	if _, err := labels.Parse(s.Selector); err != nil {
		return fmt.Errorf("invalid selector %q: %w", s.Selector, err)
	}
	if i := slices.IndexFunc(s.Exclude, func(name string) bool { return !HasType(name) }); i >= 0 {
		return fmt.Errorf("--exclude: %q is not of the form TYPE/NAME", s.Exclude[i])
	}
	named := len(s.Args) > 1 || s.OnlyNames && len(s.Args) > 0 || slices.ContainsFunc(s.Args, HasType)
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
