package rollout

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Source decides which images one workload should have. It only reads.
type Source func(ctx context.Context, reads cluster.Reader, w workload.Workload) Resolution

// Resolution is a Source's answer for one workload.
type Resolution struct {
	// Containers are those that were looked at. Without any, the first finding says why.
	Containers []Container
	// Skipped is then that reason in a few words, if it is worth a place in the table.
	Skipped string
	// Restart asks for new pods even if nothing moves.
	Restart bool
	// Findings that are errors fail the workload, and nothing is written to it.
	Findings []reconcile.Finding
	// Reversal is set if the moves take back earlier ones.
	Reversal *Reversal
	// DependsOn are the objects whose change could lead to another answer.
	DependsOn []cluster.Query

	// Follows says that the source takes whatever is newest, so that a gate may hold an image back without a failure.
	Follows bool
	// HoldUndone says that it takes no image whose rollout someone has undone.
	HoldUndone bool
	// Rankings say, by container, which other tags the source would take.
	Rankings map[string]*image.Ranking
	// FirstSeen is nil unless images wait for an age that runs from then.
	FirstSeen gate.FirstSeen

	// Causes and TriggerImages go on a DeploymentConfig. The images are keyed by their trigger's index.
	Causes        []Cause
	TriggerImages map[int]string
}

// HasMoves reports whether any container's image is to be written.
func (r Resolution) HasMoves() bool { return slices.ContainsFunc(r.Containers, Container.Moves) }

// Moves returns the changes of image that the containers of owner ask for.
func (r Resolution) Moves(owner cluster.Ref) (moves []image.Move) {
	for _, c := range r.Containers {
		if c.Moves() {
			move := image.Move{Workload: owner, Container: c.Name, From: c.Ran(), To: c.Latest, Why: c.Origin}
			moves = append(moves, move)
		}
	}
	return moves
}

// Container finds a container by name, or returns the zero one.
func (r Resolution) Container(name string) Container {
	if i := slices.IndexFunc(r.Containers, func(c Container) bool { return c.Name == name }); i >= 0 {
		return r.Containers[i]
	}
	return Container{}
}

func (r Resolution) has(state State) bool { return Details{Containers: r.Containers}.Has(state) }

// Add records findings.
func (r *Resolution) Add(findings ...reconcile.Finding) { r.Findings = append(r.Findings, findings...) }

// LeaveAlone adds a container that is not to move.
func (r *Resolution) LeaveAlone(c workload.Container, reason string) {
	r.Containers = append(r.Containers,
		Container{Name: c.Name, Init: c.Init, Current: c.Image, State: Untracked, Reason: reason})
}

// AddPodsError is for a write that must record what a bare tag ran. A failure that may pass keeps it from being made.
func (r *Resolution) AddPodsError(w workload.Workload, err error) {
	if apierrors.IsForbidden(err) {
		r.Add(reconcile.NotChecked(w.Ref(), "what its pods run", err).
			WithHint("a rollback or an undo can then restore only the tag"))
	} else if err != nil {
		r.Add(reconcile.Failure(w.Ref(), err))
	}
}
