package rollout

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Result is the engine's, with this package's data.
type Result = reconcile.Result[Data]

// Data is what is known of one workload.
type Data struct {
	Details
	Step  Step
	Phase Phase
	// Refused says that an inspection found a change that would not be made now.
	Refused bool

	// workload is what a write was planned from, and write what it adds to the history.
	workload workload.Workload
	write    record.Write
}

// planned is false if the engine has ended before it had a plan, as when the workload could not be read.
func (d Data) planned() bool { return d.Step.Target != cluster.Ref{} }

// Wrote reports whether the run has started a rollout of the step's images, or in a dry run would.
func (d Data) Wrote() bool { return d.Step.Action == Write && d.Phase >= Written }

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
	Rollout workload.State `json:"rollout,omitempty"`
	// Verdict is left out if no wait was asked for, or the rollout came to rest before all pods had the image.
	Verdict    verdict.Verdict `json:"verdict,omitempty"`
	RolledBack bool            `json:"rolledBack,omitempty"`
	// Checks has the last result of each.
	Checks []check.Result `json:"checks,omitempty"`
	// Migration and Canary come before the write.
	Migration *MigrationDetails `json:"migration,omitempty"`
	Canary    *CanaryDetails    `json:"canary,omitempty"`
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

// withoutChanges returns what a step says, as a plan for the engine.
func (s Step) withoutChanges() reconcile.Plan[Data] {
	plan := reconcile.Plan[Data]{
		Findings:   slices.Clone(s.Findings),
		Message:    s.Message,
		Declined:   s.Declined,
		Unfinished: s.Action == Judge,
		DependsOn:  s.DependsOn,
		Data:       Data{Step: s},
	}
	plan.Data.Details = Details{Containers: s.Containers, Revision: s.Revision, Before: s.Before}
	plan.Data.Wave, plan.Data.Batch = s.Wave, s.Batch
	plan.RetryAt = s.Freeze.Until
	for _, c := range s.Containers {
		plan.Goal += c.destination() + " "
		if !c.Due.IsZero() && (plan.RetryAt.IsZero() || c.Due.Before(plan.RetryAt)) {
			plan.RetryAt = c.Due
		}
	}
	return plan
}
