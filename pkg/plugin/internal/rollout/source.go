package rollout

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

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
	Moves   []image.Move
	// Restart asks for new pods even if nothing moves.
	Restart bool
	// Findings that are errors fail the workload, and nothing is written to it.
	Findings []reconcile.Finding
	// Undo is set if the moves take back an earlier run.
	Undo *Undo
	// DependsOn are the objects whose change could lead to another answer.
	DependsOn []cluster.Query

	// Follows says that the source takes whatever is newest, so that a gate may hold an image back without a failure.
	Follows bool
	// HoldUndone says that it takes no image whose rollout someone has undone.
	HoldUndone bool
	// Rankings say, by container, which other tags the source would take.
	Rankings map[string]*image.Ranking
	// firstSeen is nil unless images wait for an age that runs from then.
	firstSeen gate.FirstSeen

	// Causes and TriggerImages go on a DeploymentConfig. The images are keyed by their trigger's index.
	Causes        []Cause
	TriggerImages map[int]string
}

// Undo is what sets apart the moves that take back a run.
type Undo struct {
	// Run is that run's ID.
	Run string
	// Rejects holds the containers whose present image is not to come back.
	Rejects sets.Set[string]
	// Refusals fail the workload, but do not keep its other containers from going back.
	Refusals []reconcile.Finding
}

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
