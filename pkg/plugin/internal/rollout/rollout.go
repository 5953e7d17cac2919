// Package rollout ships images to live workloads. Prepare turns the answers of a Source into one Plan for all
// contexts. Execute walks that plan, and tells of it in Events. It never prints.
package rollout

import (
	"context"
	"iter"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Options is what the user asked of a run.
type Options struct {
	// Run is what each write records of its origin. Without an ID, each plan gets one of its own.
	Run record.Run
	Policy
	// Batch limits how many workloads of a context roll at once, in a Staged run.
	Batch Share
	// Canary, if set, is how many extra pods try an image beside each Deployment, before that is written.
	Canary Share
	// Migrate, if set, names the CronJob whose template runs in each namespace before anything else does.
	Migrate string
	// Selection tells one Staged run from another.
	Selection cluster.Selection
	// AllOrNothing writes to no workload if the Source fails for any.
	AllOrNothing bool
	// Sequence, if set, is written with the images, and refuses the run where a higher one has been.
	Sequence Sequence
	// IgnoreFreeze ships to a frozen namespace, and records that.
	IgnoreFreeze bool
	// Watching says that the plan is one of many under --watch, which tries again by itself.
	Watching bool
	// Inspect is for a plan that will only be shown: what would refuse a rollout is then no failure.
	Inspect bool

	// Gates stand between the Source and the write, if there is a Content to ask.
	Gates   gate.Gates
	Content func(ctx context.Context, reads cluster.Reader, w workload.Workload) lookup.Content
	// Registry returns the way to a workload's registries. Only a wait needs it.
	Registry func(ctx context.Context, reads cluster.Reader, w workload.Workload) lookup.Registry
	Checks   check.Settings
	// LogLines is how much of a failed container's log goes into the evidence.
	LogLines int

	// These mean what they do in run.Options.
	DryRun       reconcile.DryRun
	FieldManager string
	Concurrency  int
	KeepObjects  bool

	// Now is the clock.
	Now func() time.Time
}

// keepsImages picks a run that tries its images before it writes them: in an earlier wave, a migration or a canary.
func (o Options) keepsImages() bool { return o.Staged || o.Canary.IsSet() || o.Migrate != "" }

// Verb says which workloads to select, and where their images come from.
type Verb struct {
	run.Selector
	Source Source
}

// NewVerb returns the verb that ships the images of source to the selected workloads.
func NewVerb(selection cluster.Selection, source Source) Verb {
	return Verb{Selector: run.Selector{Phases: []run.Phase{{Selection: Workloads(selection)}}}, Source: source}
}

// PassedOver is the error of a target that a verb lists in its results, but has no work for.
type PassedOver struct {
	// Reason is for the table.
	Reason  string
	Finding reconcile.Finding
}

func (p PassedOver) Error() string { return p.Finding.Message }

// Preview returns a verb for the runner that shows each workload's step on its own. Run it only as a dry run.
// It serves the pages that only look, and tells --watch which workloads need a plan.
func (v Verb) Preview(options Options) run.Verb[Data] {
	options.DryRun, options.KeepObjects = reconcile.ClientDryRun, options.KeepObjects && options.Inspect
	planner := func(selected iter.Seq[cluster.Target]) reconcile.Planner[Data] {
		s := newSite(Site{Source: v.Source, Selected: selected}, options)
		return func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[Data] {
			d := s.draft(ctx, reads, cluster.Target{Object: target})
			return planWrite(s.observeForWrite(ctx, reads, d.workload, d.Step, options.DryRun))
		}
	}
	return run.Verb[Data]{Selector: v.Selector, Planner: planner, Related: RelatedQueries, IgnoresStatus: true}
}
