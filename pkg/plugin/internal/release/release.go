// Package release gives the images that the user names to every container from their repositories.
package release

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
)

// Options is what the user asked for.
type Options struct {
	ship.Order
	Images image.Given
}

// Verb returns the verb that ships the images to the selected workloads which use their repositories.
func Verb(
	selection cluster.Selection, answers *lookup.Answers, options Options, shipping ship.Options,
) run.Verb[ship.Data] {
	options.Named = selection.Names()
	verb := ship.Verb(selection, source{Options: options, answers: answers}.resolve, shipping)
	users := &users{Options: options}
	verb.Phases[0].Narrow, verb.Check = users.narrow, users.check
	verb.Review = ship.AllOrNothing
	return verb
}
