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

// Run runs a verb in every member. None waits for another, unless the user is to agree to all their changes.
// An error means that nothing was written.
func Run[D any](
	ctx context.Context, members []Member, newVerb NewVerb[D], confirm run.Confirm[D],
) (Outcome[D], error) {
	sites := newSites(members, newVerb)
	results := make([][]reconcile.Result[D], len(sites))
	prepared := make([]run.Prepared[D], len(sites))
	var taken Claims
	concurrent.Each(sites, concurrent.Unlimited, func(i int, site *Site[D]) {
		site.find(ctx)
		site.yieldTo(sites[:i])
		site.claim(&taken)
		switch {
		case site.Err != nil:
		case site.Runner.Asks():
			prepared[i] = site.Runner.Prepare(ctx, site.Selected)
			results[i] = prepared[i].Preview
		default:
			results[i], site.Err = site.Runner.Run(ctx, site.Selected, nil)
		}
	})
	settleIdle(sites)
	if err := agree(ctx, sites, prepared, outcomeOf(sites, results).Results, confirm); err != nil {
		return Outcome[D]{}, err
	}
	concurrent.Each(sites, concurrent.Unlimited, func(i int, site *Site[D]) {
		if site.Err == nil && site.Runner.Asks() {
			results[i], site.Err = prepared[i].Commit(ctx)
		}
	})
	return outcomeOf(sites, results), nil
}

// agree asks one question about the changes in all contexts.
func agree[D any](
	ctx context.Context, sites []*Site[D], prepared []run.Prepared[D], preview []reconcile.Result[D],
	confirm run.Confirm[D],
) error {
	changing := 0
	var confirmation *run.Confirmation
	for i, site := range sites {
		if prepared[i].Changing() > 0 {
			changing += prepared[i].Changing()
			confirmation = site.Runner.Confirmation
		}
	}
	if confirmation == nil {
		return nil
	}
	return confirm(ctx, preview, confirmation.Question(changing), confirmation.Refusal)
}

func outcomeOf[D any](sites []*Site[D], results [][]reconcile.Result[D]) Outcome[D] {
	outcome := Outcome[D]{Findings: Findings(sites)}
	for i, site := range sites {
		outcome.Found += len(site.Selected.Found)
		if site.Err != nil {
			outcome.Results = append(outcome.Results, Failure[D](site.Context, site.Err))
		}
		for _, result := range results[i] {
			outcome.Results = append(outcome.Results, result.InContext(site.Context))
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
