package trigger

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Verb returns the verb that diagnoses the selected Triggers and, if asked, repairs them.
func Verb(selection cluster.Selection, options Options) run.Verb[Details] {
	p := newPlanner(options)
	verb := run.Verb[Details]{
		Selector: run.Selector{
			AddOn:  &run.AddOn{Name: "Knative Eventing", Type: Triggers},
			Phases: []run.Phase{{Selection: selection, Narrow: options.narrow}},
		},
		Planner: run.Always(p.plan),
	}
	if options.Broker != "" {
		verb.Remark = options.checkBroker(selection)
	}
	// A repair must not rest on a Subscription that is older than its Trigger.
	if !options.Fix && selection.Lists() {
		verb.Prefetch = p.prefetch
	}
	return verb
}

// checkBroker keeps a misspelt Broker from passing for one whose Triggers are all well.
func (o Options) checkBroker(selection cluster.Selection) func(context.Context, *cluster.Client) []reconcile.Finding {
	return func(ctx context.Context, client *cluster.Client) []reconcile.Finding {
		query, where := cluster.Query{Resource: Brokers.Resource, Name: o.Broker}, "any namespace"
		if !selection.AllNamespaces {
			query.Namespace, where = client.Namespace, "namespace "+client.Namespace
		}
		if found, err := client.NewReader(nil).List(ctx, query); err != nil || len(found) > 0 {
			return nil
		}
		return []reconcile.Finding{
			reconcile.Warning(code.NotFound, cluster.Ref{}, "there is no Broker %q in %s", o.Broker, where),
		}
	}
}

// narrow keeps the Triggers of the chosen Broker, and those that could not be read.
func (o Options) narrow(_ context.Context, _ cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	return slices.DeleteFunc(found, func(target cluster.Target) bool {
		return !target.Is(Triggers) || target.Err == nil && o.Broker != "" && brokerOf(target.Object) != o.Broker
	})
}
