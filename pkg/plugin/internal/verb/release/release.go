// Package release gives the images that the user names to every container from their repositories.
package release

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Options is what the user asked for.
type Options struct {
	rollout.Order
	Images image.Given
}

// Verb returns the verb that ships the images to the selected workloads which use their repositories.
func Verb(selection cluster.Selection, answers *lookup.Answers, options Options) rollout.Verb {
	options.Named = selection.Names()
	verb := rollout.NewVerb(selection, source{Options: options, answers: answers}.resolve)
	users := &users{Options: options}
	verb.Phases[0].Narrow, verb.Check = users.narrow, users.check
	return verb
}
