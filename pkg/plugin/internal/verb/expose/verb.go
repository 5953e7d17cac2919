package expose

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Verb returns the verb that exposes the selected Jobs and Pods.
func Verb(selection cluster.Selection, options Options) run.Verb[Data] {
	selection.DefaultTypes = []cluster.Type{cluster.Jobs}
	selection.BareNameTypes = selection.DefaultTypes
	selection.Accepts = cluster.AcceptTypes(cluster.Jobs, cluster.Pods)
	verb := run.Verb[Data]{
		Selector: run.Selector{Phases: []run.Phase{{Selection: selection}}},
		Planner:  run.Always(newPlanner(options)),
		Related: func(target cluster.Object) []cluster.Query {
			return []cluster.Query{labelled(cluster.EndpointSlices, target)}
		},
		Describe: describe,
	}
	if options.Wait {
		verb.FollowUp = awaitEndpoints
	}
	return verb
}
