// Package rollout takes moves onto live workloads: it writes them, waits for the rollout, and rolls back.
package rollout

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Options says how moves are shipped.
type Options struct {
	// Run is what each write records of its origin. Without an ID, each batch is a run of its own.
	Run record.Run
	// DryRun says that nothing will be recorded.
	DryRun bool
	// RecordUnseen says that neither a server nor the user will see what would be.
	RecordUnseen bool

	// Gates stand between the source and the write, if there is a Content to ask.
	Gates   gate.Gates
	Content func(ctx context.Context, reads cluster.Reader, w workload.Workload) lookup.Content

	// Wait judges each workload, also one with nothing to write.
	Wait bool
	// OnlyOwn limits the latter to the rollouts that this plugin began and that may still need a verdict.
	OnlyOwn bool
	verdict.Limits
	// LogLines is how much of a failed container's log goes into the evidence.
	LogLines int
	Rollback bool
	// Registry returns the way to a workload's registries. Only a wait needs it.
	Registry func(ctx context.Context, reads cluster.Reader, w workload.Workload) lookup.Registry
	// OnTrial are the images that a run in waves is spreading. A workload that has one already is judged strictly.
	OnTrial []string
	// OnFailure, if set, hears of a failure as soon as it is known, before any rollback.
	OnFailure func(cluster.Ref)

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
	// Skipped says in a few words why none of the containers was looked at.
	Skipped string

	// workload is as it was before the write.
	workload workload.Workload
	// resolution is what the source said of it.
	resolution *Resolution
	// onlySightings says that its one change stores when images were first seen, and starts no rollout.
	onlySightings bool
	// halfWay says that its rollout has come to rest with old pods left.
	halfWay bool
	// notReached says that a run in waves stopped before its turn.
	notReached bool
	// written says that this run has started a rollout, and open that an earlier one may still need a verdict.
	written, open bool
	// goingBack says that the rollout is a rollback or an undo, and undoable that undo would take the open one back.
	goingBack, undoable bool
	// takenBack are the moves that the last rollback took back, and undone says that the last write was an undo.
	takenBack []record.Move
	undone    bool
	// undoing says that the verb takes back a run, and unresolved that its source has failed.
	undoing, unresolved bool
	run                 record.Run
	// moves are what a rollback would take back.
	moves []record.Move
}

// CanRollBack reports whether a run with a rollback would have something to take back.
func (d Data) CanRollBack() bool { return len(d.moves) > 0 }

// CanUndo reports whether the workload's rollout is that of a recorded run, which could still be to blame.
func (d Data) CanUndo() bool { return d.undoable }

// Plan is the engine's, with this package's data.
type Plan = reconcile.Plan[Data]

// Result is the engine's, with this package's data.
type Result = reconcile.Result[Data]

// Verb returns the verb that ships the moves of source to the selected workloads.
func Verb(selection cluster.Selection, source Source, options Options) run.Verb[Data] {
	return run.Verb[Data]{
		Selector: run.Selector{Phases: []run.Phase{{Selection: Workloads(selection)}}},
		Planner: func(selected iter.Seq[cluster.Target]) reconcile.Planner[Data] {
			p := planner{source: source, options: options, run: options.Run, referrers: templateReferrers(selected)}
			p.run.ID = cmp.Or(p.run.ID, record.NewRunID())
			p.run.SpansNamespaces = cluster.SpanNamespaces(selected)
			p.run.OtherKinds = otherKinds(selected)
			return p.plan
		},
		Related:       RelatedQueries,
		FollowUp:      options.followUp,
		IgnoresStatus: true,
	}
}

// AllOrNothing is a Review that leaves every workload as it is if a source has failed for any.
func AllOrNothing(plans []Plan) {
	if !slices.ContainsFunc(plans, func(p Plan) bool { return p.Data.unresolved }) {
		return
	}
	withheld := reconcile.Note(code.Withheld, cluster.Ref{}, "nothing is written unless every image can go everywhere")
	for i, p := range plans {
		if len(p.Changes) > 0 && !p.Data.onlySightings {
			plans[i] = p.Skip(withheld)
		}
	}
}

// RelatedQueries are those for a workload's pods and revisions.
func RelatedQueries(target cluster.Object) []cluster.Query {
	queries := workload.PodQueries(target)
	if revisions, needed := workload.RevisionQuery(target); needed {
		queries = append(queries, revisions)
	}
	return queries
}
