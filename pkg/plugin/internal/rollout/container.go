package rollout

import (
	"cmp"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// State says how a container stands against its source.
type State string

// The states, as reports spell them.
const (
	Current State = "current"
	Behind  State = "behind"
	// Unpinned containers are not known to be behind, but get their digest written.
	Unpinned  State = "unpinned"
	Untracked State = "untracked"
	Rejected  State = "rejected"
	// Undone containers have lost an image that the plugin gave them, and wait for a newer one.
	Undone     State = "undone"
	Unresolved State = "unresolved"
	// Held containers wait for an image to be old enough.
	Held State = "held"
	// Replaced containers no longer have the image of the run that is to be taken back.
	Replaced State = "replaced"
)

// Container is what was found for one container.
type Container struct {
	Name    string `json:"name"`
	Init    bool   `json:"init,omitempty"`
	Current string `json:"current"`
	// Running is the digest that the pods ran, when Current does not say.
	Running string `json:"running,omitempty"`
	Latest  string `json:"latest,omitempty"`
	image.Origin
	State State `json:"state"`
	// Reason says in a few words why the container is left alone or has failed.
	Reason string `json:"reason,omitempty"`
	// Due is when an image that is held will be old enough.
	Due time.Time `json:"due,omitzero"`
	// Blamed says that a pod failed for a reason that could be its new image's.
	Blamed bool `json:"blamed,omitempty"`
	// Restored is the image that a rollback has put back.
	Restored string `json:"restored,omitempty"`
}

// Moves reports whether the container's image is to be written.
func (c Container) Moves() bool { return c.State == Behind || c.State == Unpinned }

// Ran returns Current, with the digest that the pods ran if it has none of its own.
func (c Container) Ran() string {
	if ref, err := image.Parse(c.Current); err == nil && c.Running != "" {
		return ref.Pinned(c.Running).String()
	}
	return c.Current
}

// destination returns the image that the container has or is to get.
func (c Container) destination() string {
	if c.State == Held {
		return c.Current
	}
	return cmp.Or(c.Latest, c.Current)
}

// Cause is one reason for a rollout, in the form of a DeploymentConfig's status.details.
type Cause struct {
	Type         string        `json:"type"`
	ImageTrigger *ImageTrigger `json:"imageTrigger,omitempty"`
}

// ImageTrigger names the stream tag that moved.
type ImageTrigger struct {
	From cluster.Ref `json:"from"`
}
