// Package undo takes back what a recorded run did to the images of workloads.
package undo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Choice says how the user has chosen what to take back.
type Choice int

const (
	// NamedRun is the run of --run.
	NamedRun Choice = iota
	// LastChanges is each named workload's own last change.
	LastChanges
	// LastRun is the last run among the selected workloads.
	LastRun
)

// ChoiceOf returns the choice that a command line makes.
func ChoiceOf(run string, selection cluster.Selection) Choice {
	switch {
	case run != "":
		return NamedRun
	case selection.Names():
		return LastChanges
	default:
		return LastRun
	}
}

// Options is what the user asked for.
type Options struct {
	Choice Choice
	// Run is the ID of the run to take back. For LastRun it is set only if that was looked for in several contexts.
	Run string
	// RollsBack says that an undo which fails is itself taken back.
	RollsBack bool
	// Force goes back to an image that the registry no longer has.
	Force bool
}

// Confirmation is how the user is asked about a run that they have not named.
func Confirmation(plan rollout.Plan) run.Confirmation {
	runs := sets.New[string]()
	for _, step := range plan.Steps {
		if step.Reversal != nil {
			runs.Insert(slices.Collect(maps.Values(step.Reversal.Undoes))...)
		}
	}
	question := func(pending int) string {
		id := render.Escape(strings.Join(sets.List(runs), ", "))
		return fmt.Sprintf("Undo run %s on %s?", id, render.Count(pending, "workload"))
	}
	return run.Confirmation{Question: question, Refusal: "nothing was undone"}
}

// Verb returns the verb that gives the selected workloads the images that they had before a run.
func Verb(selection cluster.Selection, answers *lookup.Answers, options Options) rollout.Verb {
	chosen := &choice{Choice: options.Choice, selection: selection, run: options.Run}
	verb := rollout.NewVerb(selection, source{choice: chosen, answers: answers, options: options}.resolve)
	verb.Phases[0].Narrow, verb.Check = chosen.narrow, chosen.check
	return verb
}
