// Package undo takes back what a recorded run did to the images of workloads.
package undo

import (
	"fmt"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Options is what the user asked for.
type Options struct {
	// Run is the ID of the run to take back. Without one, it is the last change of each named workload,
	// or else the last run among the selected ones.
	Run string
	// RollsBack says that an undo which fails is itself taken back.
	RollsBack bool
	// Force goes back to an image that the registry no longer has.
	Force bool
}

// Confirmation is how the user is asked about a run that they have not named.
var Confirmation = run.Confirmation{
	Question: func(pending int) string { return fmt.Sprintf("Undo it on %s?", render.Count(pending, "workload")) },
	Refusal:  "nothing was undone",
}

// Verb returns the verb that gives the selected workloads the images that they had before a run.
func Verb(selection cluster.Selection, answers *lookup.Answers, options Options) rollout.Verb {
	chosen := &choice{selection: selection, run: options.Run}
	verb := rollout.NewVerb(selection, source{choice: chosen, answers: answers, options: options}.resolve)
	verb.Phases[0].Narrow, verb.Check = chosen.narrow, chosen.check
	return verb
}
