package reconcile

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Action is the kind of write that a change makes.
type Action string

// The actions, as reports spell them.
const (
	Create Action = "create"
	Patch  Action = "patch"
	Delete Action = "delete"
)

// Guard says what must still hold on the server for a patch or delete to go through.
type Guard int

const (
	// SameVersion requires the object to be exactly as it was read.
	SameVersion Guard = iota
	// SameObject requires only its UID, for a change that does not depend on what was read.
	SameObject
)

// Change is one write.
type Change struct {
	Action Action
	// Object is the object as it was read, or the one to create.
	Object      cluster.Object
	Subresource string
	// Patch is a JSON merge patch. The engine adds the guard to it.
	Patch []byte
	// Effect is what a patch of the scale subresource does to Object, as a merge patch.
	Effect []byte
	Guard  Guard
	// Once marks a change that planning again would repeat, such as an increment.
	Once bool
	// Reported marks the change that the plan's Message and Data tell of, which are void if it conflicts.
	Reported bool
	// Expect is a merge patch that the reply must already satisfy, for fields a server may drop in silence.
	Expect []byte
	// Optional, if set, is reported in place of a failure of this change, and the plan goes on.
	Optional *Finding
}

// Edit returns the patch that turns object into what edit makes of a copy. Untouched fields stay out of it.
func Edit(object cluster.Object, edit func(cluster.Object) error) (Change, error) {
	edited := object.Copy()
	if err := edit(edited); err != nil {
		return Change{}, fmt.Errorf("cannot edit %s: %w", object.Ref(), err)
	}
	patch, err := json.Marshal(difference(object.Object, edited.Object))
	return Change{Action: Patch, Object: object, Patch: patch}, err
}

// Annotate returns the patch that sets annotations. A nil value removes one.
func Annotate(object cluster.Object, annotations map[string]*string) Change {
	return Change{Action: Patch, Object: object, Patch: FieldPatch(annotations, "metadata", "annotations")}
}

// FieldPatch returns the merge patch that sets the field at path to value, which must be plain data.
func FieldPatch(value any, path ...string) []byte {
	for i := len(path) - 1; i >= 0; i-- {
		value = map[string]any{path[i]: value}
	}
	patch, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a patch value is not plain data: %v", err))
	}
	return patch
}

// Empty reports whether the change is a patch that changes nothing.
func (c Change) Empty() bool { return c.Action == Patch && string(c.Patch) == "{}" }

// Preview returns the object as the change would leave it, without asking the server.
func (c Change) Preview() (cluster.Object, error) {
	switch {
	case c.Action == Create:
		return c.Object, nil
	case c.Action == Delete:
		return cluster.Object{}, nil
	case c.Subresource == cluster.ScaleSubresource:
		return merged(c.Object, c.Effect)
	default:
		return merged(c.Object, c.Patch)
	}
}

func (c Change) guardedPatch() ([]byte, error) {
	var patch map[string]any
	if err := json.Unmarshal(c.Patch, &patch); err != nil {
		return nil, err
	}
	guard := map[string]any{"uid": string(c.Object.GetUID())}
	if c.Guard == SameVersion {
		guard["resourceVersion"] = c.Object.GetResourceVersion()
	}
	merge(patch, map[string]any{"metadata": guard})
	return json.Marshal(patch)
}
