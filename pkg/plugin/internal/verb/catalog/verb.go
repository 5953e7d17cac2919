package catalog

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// Options is what the user asked for.
type Options struct {
	// Broker and Class narrow the selection. Class is an object name or an external name.
	Broker, Class string
	// ShowOffered keeps the plans that are still offered among the results, as the user named them.
	ShowOffered bool
	// Classes also deletes withdrawn classes, after the plans.
	Classes bool
	// Ask has the user confirm the deletes, and Backup names a new file to write the objects to first.
	Ask    bool
	Backup string
}

// Verb returns the verb that prunes the selected plans. The selection's DefaultTypes must be among PlanTypes.
func Verb(selection cluster.Selection, options Options) run.Verb[Details] {
	selection.Accepts = cluster.AcceptTypes(PlanTypes...)
	plans := filter{broker: options.Broker, class: options.Class, keepOffered: options.ShowOffered}
	verb := run.Verb[Details]{
		Selector: run.Selector{
			AddOn:  &run.AddOn{Name: "Service Catalog", Type: Instances},
			Phases: []run.Phase{{Selection: selection, Narrow: plans.narrow}},
			Check:  options.check,
		},
		Planner: newPlanner,
	}
	if options.Classes {
		verb.Phases = append(verb.Phases, classPhase(selection, filter{broker: options.Broker, class: options.Class}))
	}
	if options.Ask {
		verb.Confirmation = &run.Confirmation{
			Question: func(pending int) string { return "Delete " + render.Count(pending, "object") + "?" },
			Refusal:  "nothing was deleted",
		}
	}
	if options.Backup != "" {
		verb.Backup = func(objects []cluster.Object) error {
			if err := writeBackup(options.Backup, objects); err != nil {
				return fmt.Errorf("nothing was deleted, as the backup failed: %w", err)
			}
			return nil
		}
	}
	return verb
}

// classPhase searches classes as the plans were searched, or else takes those of the named plans.
func classPhase(plans cluster.Selection, classes filter) run.Phase {
	types := ClassTypesOf(plans.DefaultTypes)
	if plans.Lists() {
		plans.DefaultTypes = types
		return run.Phase{Selection: plans, Narrow: classes.narrow}
	}
	narrow := func(ctx context.Context, reads cluster.Reader, found, named []cluster.Target) []cluster.Target {
		wanted := sets.New[cluster.Ref]()
		for _, plan := range named {
			wanted.Insert(classOf(plan.Object).Ref())
		}
		found = slices.DeleteFunc(found, func(t cluster.Target) bool { return t.Err == nil && !wanted.Has(t.Ref()) })
		return classes.narrow(ctx, reads, found, named)
	}
	return run.Phase{Selection: cluster.Selection{All: true, DefaultTypes: types}, Narrow: narrow}
}

func (o Options) check(targets []cluster.Target) error {
	for _, target := range targets {
		if !isPlan(target.Object) && (!o.Classes || !isClass(target.Object)) {
			return fmt.Errorf("%s is not a plan", target.Ref())
		}
	}
	return nil
}

func isClass(object cluster.Object) bool {
	return slices.ContainsFunc(ClassTypesOf(PlanTypes), object.Is)
}
