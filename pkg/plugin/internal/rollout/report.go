package rollout

import (
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Details is one workload's part of a report.
type Details struct {
	Containers []Container `json:"containers,omitempty"`
	// Run is the ID under which the workload's history has what was written.
	Run string `json:"run,omitempty"`
	// Causes has one entry per image trigger that moved.
	Causes []Cause `json:"causes,omitempty"`
	// Revision is a DeploymentConfig's latestVersion afterwards.
	Revision int64 `json:"revision,omitempty"`
	// Restart is set when pods are replaced although no image moved.
	Restart bool `json:"restart,omitempty"`
	// Before is how far the workload's last rollout had got.
	Before workload.State `json:"before,omitempty"`
	// Rollout is how --wait ended.
	Rollout    workload.State `json:"rollout,omitempty"`
	RolledBack bool           `json:"rolledBack,omitempty"`
	// Wave and Batch count from 1. A workload with nothing to write is in no batch.
	Wave  int `json:"wave,omitempty"`
	Batch int `json:"batch,omitempty"`
}

// OnlyPins reports whether there are tags to pin, but no container is known to be behind.
func (d Details) OnlyPins() bool { return d.Has(Unpinned) && !d.Has(Behind) }

// Has reports whether any container is in a state.
func (d Details) Has(state State) bool {
	return slices.ContainsFunc(d.Containers, func(c Container) bool { return c.State == state })
}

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
	// Blamed says that a pod failed for a reason that could be Latest's.
	Blamed bool `json:"blamed,omitempty"`
	// Restored is the image that a rollback has put back.
	Restored string `json:"restored,omitempty"`
}

// Moves reports whether the container's image is to be written.
func (c Container) Moves() bool { return c.State == Behind || c.State == Unpinned }

// ran returns Current, with the digest that the pods ran if it has none of its own.
func (c Container) ran() string {
	if ref, err := image.Parse(c.Current); err == nil && c.Running != "" {
		return ref.Pinned(c.Running).String()
	}
	return c.Current
}

// MovesOf returns the moves that a workload's containers ask for.
func MovesOf(owner cluster.Ref, containers []Container) (moves []image.Move) {
	for _, c := range containers {
		if c.Moves() {
			moves = append(moves, image.Move{
				Workload:  owner,
				Container: c.Name,
				From:      c.ran(),
				To:        c.Latest,
				Why:       c.Origin,
			})
		}
	}
	return moves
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
