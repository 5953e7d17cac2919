// Package promote gives workloads the images that their namesakes run in another namespace or cluster.
package promote

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Options is what the user asked for.
type Options struct {
	rollout.Order
	From *Upstream
	// Pin writes the digest even if the pods run it already.
	Pin bool
	// Namespace is that of the selection, unless it spans all.
	Namespace string
}

// Verb returns the verb that ships to each selected workload what its namesake runs.
func Verb(selection cluster.Selection, answers *lookup.Answers, options Options) rollout.Verb {
	options.Named = selection.Names()
	pairs := &pairs{Options: options, selection: rollout.Workloads(selection)}
	verb := rollout.NewVerb(selection, source{pairs: pairs, answers: answers}.resolve)
	verb.Phases[0].Narrow, verb.Check = pairs.narrow, pairs.check
	return verb
}
