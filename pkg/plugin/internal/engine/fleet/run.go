package fleet

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// Outcome is what a run has done in all its contexts.
type Outcome[D any] struct {
	Results []reconcile.Result[D]
	// Findings are about a context, or the run, as a whole.
	Findings []reconcile.Finding
	// Found counts the objects before the verb narrowed them.
	Found int
}

// NewVerb returns the verb for one member. Verbs remember what they have read, so members cannot share one.
type NewVerb[D any] func(Member) run.Verb[D]

// job is a verb's work in one site.
type job[D any] struct {
	*Site
	runner   *run.Runner[D]
	prepared run.Prepared[D]
	results  []reconcile.Result[D]
}

// Run runs a verb in every member. None waits for another, unless the verb previews its changes first.
// An error means that nothing was written.
func Run[D any](
	ctx context.Context, members []Member, newVerb NewVerb[D], confirm run.Confirm[D],
) (Outcome[D], error) {
	jobs := make([]job[D], len(members))
	sites := newSites(members, func(i int) run.Selector {
		jobs[i].runner = run.New(members[i].Options, newVerb(members[i]))
		return jobs[i].runner.Selector
	})
	var taken Claims
	concurrent.Each(sites, concurrent.Unlimited, func(i int, site *Site) {
		site.find(ctx)
		site.yieldTo(sites[:i])
		site.claim(&taken)
		jobs[i].Site = site
		jobs[i].start(ctx)
	})
	settleIdle(sites)
	return finish(ctx, jobs, confirm)
}

// RunSelected is Run for one cluster whose targets have been read.
func RunSelected[D any](
	ctx context.Context, runner *run.Runner[D], selected run.Selected, confirm run.Confirm[D],
) (Outcome[D], error) {
	only := job[D]{Site: &Site{Selected: selected}, runner: runner}
	only.start(ctx)
	outcome, err := finish(ctx, []job[D]{only}, confirm)
	return outcome, cmp.Or(err, only.Err)
}

func (j *job[D]) start(ctx context.Context) {
	switch {
	case j.Err != nil:
	case j.runner.PreviewsFirst():
		j.prepared = j.runner.Prepare(ctx, j.Selected)
		j.results = j.prepared.Preview
	default:
		j.results = j.runner.Run(ctx, j.Selected.Phases)
	}
}

func (j *job[D]) awaitsCommit() bool { return j.Err == nil && j.runner.PreviewsFirst() }

// finish asks one question about the changes that were previewed in all contexts, and then makes them.
func finish[D any](ctx context.Context, jobs []job[D], confirm run.Confirm[D]) (Outcome[D], error) {
	asking := slices.IndexFunc(jobs, func(j job[D]) bool { return j.awaitsCommit() && j.runner.Confirmation != nil })
	if asking >= 0 {
		if err := confirm.Ask(ctx, *jobs[asking].runner.Confirmation, outcomeOf(jobs).Results); err != nil {
			return Outcome[D]{}, err
		}
	}
	concurrent.Each(jobs, concurrent.Unlimited, func(i int, j job[D]) {
		if j.awaitsCommit() {
			jobs[i].results, j.Err = j.prepared.Commit(ctx)
		}
	})
	return outcomeOf(jobs), nil
}

func outcomeOf[D any](jobs []job[D]) (outcome Outcome[D]) {
	for _, j := range jobs {
		outcome.Findings = append(outcome.Findings, reconcile.InContext(j.Context, j.Selected.Findings)...)
		outcome.Found += len(j.Selected.Found)
		if j.Err != nil {
			outcome.Results = append(outcome.Results, Failure[D](j.Context, j.Err))
		}
		for _, result := range j.results {
			outcome.Results = append(outcome.Results, result.InContext(j.Context))
		}
	}
	return outcome
}

// SpanNamespaces reports whether the targets of any one context are in more than one namespace.
func SpanNamespaces[D any](results []reconcile.Result[D]) bool {
	first := map[string]string{}
	return slices.ContainsFunc(results, func(result reconcile.Result[D]) bool {
		namespace := result.Target.Namespace
		first[result.Context] = cmp.Or(first[result.Context], namespace)
		return namespace != "" && namespace != first[result.Context]
	})
}
