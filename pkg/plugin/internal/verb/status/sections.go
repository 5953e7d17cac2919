package status

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/catalog"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/expose"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger"
)

// Section is one table of the page.
type Section struct {
	Name, Title string
	columns     []render.Column
	survey      func(Survey, context.Context) ([]Item, error)
}

// Sections are in the order of the page.
var Sections = []Section{
	{"workloads", "Workloads", workloadView.Columns, Survey.workloads},
	{"jobs", "Exposed Jobs", expose.View.Columns, Survey.jobs},
	{"triggers", "Triggers that need attention", triggerView.Columns, Survey.triggers},
	{"plans", "Withdrawn plans", catalog.View.Columns, Survey.plans},
}

// View returns the section's table.
func (s Section) View() render.View[Data] {
	return render.View[Data]{
		Columns: s.columns,
		Rows:    func(item Item, wide bool) []render.Row { return item.Data.rows(wide) },
	}
}

func (s Survey) jobs(ctx context.Context) (items []Item, _ error) {
	verb := expose.Verb(s.Selection, expose.Options{Searched: true, OnlyAnnotated: true, Inspect: true})
	pods := s.Selection
	pods.DefaultTypes = []cluster.Type{cluster.Pods}
	pods.Selector = strings.Trim(pods.Selector+","+expose.ExposedPods, ",")
	verb.Phases = append(verb.Phases, run.Phase{Selection: pods})
	previews, unchecked, err := preview(ctx, s, verb)
	for _, job := range previews {
		if expose.View.Relevant(job) {
			actions := ifPlanned(job.Outcome, action{verb: "expose-job"})
			items = append(items, newItem(job, expose.View, Details{Expose: &job.Data.Details}, actions...))
			continue
		}
		i := slices.IndexFunc(job.Findings, expose.ServicesNotChecked)
		sameKind := func(kind Item) bool { return kind.Target == job.Findings[i].Object }
		if i >= 0 && !slices.ContainsFunc(unchecked, sameKind) {
			unchecked = append(unchecked, uncheckedItem(job.Findings[i]))
		}
	}
	return append(items, unchecked...), err
}

var triggerView = trigger.View(trigger.Options{})

func (s Survey) triggers(ctx context.Context) (items []Item, _ error) {
	selection := s.Selection
	selection.DefaultTypes = []cluster.Type{trigger.Triggers}
	diagnoses, unchecked, err := preview(ctx, s, trigger.Verb(selection, trigger.Options{Now: time.Now}))
	for _, diagnosis := range diagnoses {
		details := &diagnosis.Data
		if details.Cause == "" && (details.ComputedReady != "" || len(diagnosis.Findings) == 0) {
			continue
		}
		next := action{verb: "trigger-status", flags: "--explain"}
		if details.Fixable {
			diagnosis.Outcome = reconcile.Planned
			next.flags, next.searches = "--fix", true
		}
		if details.Prunable {
			next.flags, next.searches = "--fix --prune", true
		}
		items = append(items, newItem(diagnosis, triggerView, Details{Trigger: details}, next))
	}
	return append(items, unchecked...), err
}

func (s Survey) plans(ctx context.Context) (items []Item, _ error) {
	selection := s.Selection
	selection.DefaultTypes = []cluster.Type{catalog.NamespacedPlans}
	if selection.AllNamespaces {
		selection.DefaultTypes = catalog.PlanTypes
	}
	previews, unchecked, err := preview(ctx, s, catalog.Verb(selection, catalog.Options{}))
	for _, plan := range previews {
		actions := ifPlanned(plan.Outcome, action{verb: "prune-plans", searches: true})
		items = append(items, newItem(plan, catalog.View, Details{Catalog: &plan.Data}, actions...))
	}
	return append(items, unchecked...), err
}
