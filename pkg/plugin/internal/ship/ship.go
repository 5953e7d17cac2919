// Package ship takes moves onto live workloads: it writes them, waits for the rollout, and rolls back.
package ship

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verdict"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Types are the kinds that --all and -l cover when no type is given.
var Types = []cluster.Type{
	cluster.Deployments, cluster.StatefulSets, cluster.DaemonSets, cluster.CronJobs,
	cluster.DeploymentConfigs, cluster.ArgoRollouts, cluster.KnativeServices,
}

// Source decides which images one workload should have. It only reads.
type Source func(ctx context.Context, reads cluster.Reader, w workload.Workload) Resolution

// Resolution is a Source's answer for one workload.
type Resolution struct {
	// Containers are those that were looked at. Without any, the first finding says why.
	Containers []Container
	Moves      []image.Move
	// Restart asks for new pods even if nothing moves.
	Restart bool
	// Findings that are errors fail the workload, and nothing is written to it.
	Findings []reconcile.Finding
	// DependsOn are the objects whose change could lead to another answer.
	DependsOn []cluster.Query

	// Causes and TriggerImages go on a DeploymentConfig. The images are keyed by their trigger's index.
	Causes        []Cause
	TriggerImages map[int]string
}

// Options says how moves are shipped.
type Options struct {
	// Wait judges each workload, also one with nothing to write.
	Wait bool
	// OnlyOwn limits the latter to the rollouts that this plugin began and that may still need a verdict.
	OnlyOwn bool
	verdict.Limits
	// LogLines is how much of a failed container's log goes into the evidence.
	LogLines int
	Rollback bool
	// Registry returns the way to a workload's registries. Only a wait needs it.
	Registry func(ctx context.Context, reads cluster.Reader, w workload.Workload) Registry

	// Inspect is for a plan that will only be shown: what would refuse a rollout is then no failure.
	Inspect bool
	// ReportHealth adds what keeps each workload's pods from running.
	ReportHealth bool
	// Now is the clock.
	Now func() time.Time
}

func (o Options) judges() bool { return o.Wait || o.ReportHealth }

// Data is what is known of one workload.
type Data struct {
	Details
	// Refused says that an inspection found a change that would not be made now.
	Refused bool

	// workload is as it was before the write.
	workload workload.Workload
	// written says that this run has started a rollout, and open that an earlier one may still need a verdict.
	written, open bool
	// rollingBack says that the open write is a rollback.
	rollingBack bool
	// moves are what a rollback would take back.
	moves []recordedMove
}

// CanRollBack reports whether a run with a rollback would have something to take back.
func (d Data) CanRollBack() bool { return len(d.moves) > 0 }

// Plan is the engine's, with this package's data.
type Plan = reconcile.Plan[Data]

// Result is the engine's, with this package's data.
type Result = reconcile.Result[Data]

// Verb returns the verb that ships the moves of source to the selected workloads.
func Verb(selection cluster.Selection, source Source, options Options) run.Verb[Data] {
	selection.DefaultTypes = Types
	selection.BareNameTypes = []cluster.Type{cluster.DeploymentConfigs, cluster.Deployments}
	selection.Accepts = func(_ context.Context, _ cluster.Reader, object cluster.Object) bool {
		return IsWorkload(object)
	}
	return run.Verb[Data]{
		Selector: run.Selector{Phases: []run.Phase{{Selection: selection}}},
		Planner: func(selected iter.Seq[cluster.Target]) reconcile.Planner[Data] {
			return planner{source: source, options: options, referrers: templateReferrers(selected)}.plan
		},
		Related:       relatedQueries,
		FollowUp:      options.followUp,
		IgnoresStatus: true,
	}
}

func relatedQueries(target cluster.Object) []cluster.Query {
	queries := workload.PodQueries(target)
	if revisions, needed := workload.RevisionQuery(target); needed {
		queries = append(queries, revisions)
	}
	return queries
}

// IsWorkload reports whether an object is of a kind with a pod template that can be changed.
func IsWorkload(object cluster.Object) bool {
	if slices.ContainsFunc(Types, object.Is) || object.Is(cluster.ReplicaSets) ||
		object.Is(cluster.ReplicationControllers) {
		return true
	}
	_, err := workload.Read(object, object)
	return err == nil
}
