package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/catalog"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/expose"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/trigger"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Section is one table of the page.
type Section struct {
	Name, Title string
	View        render.View[Details]
}

// Sections are in the order of the page.
var Sections = []Section{
	{"workloads", "Workloads", render.View[Details]{
		Columns: []render.Column{{Header: "WORKLOAD"}, {Header: "READY"}, {Header: "ROLLOUT"}, {Header: "IMAGE"}, {Header: "SCALING", Spare: 1}},
		Rows:    workloadRows,
	}},
	{"jobs", "Exposed Jobs", borrow(expose.View, func(d Details) *expose.Details { return d.Expose })},
	{"triggers", "Triggers that need attention", borrow(trigger.View(false), func(d Details) *trigger.Details { return d.Trigger })},
	{"plans", "Withdrawn plans", borrow(catalog.View, func(d Details) *catalog.Details { return d.Catalog })},
}

// borrow shows a section with its verb's own table.
func borrow[D any](view render.View[D], details func(Details) *D) render.View[Details] {
	return render.View[Details]{Columns: view.Columns, Rows: func(r Result, wide bool) []render.Row {
		if _, broken := reconcile.FirstError(r.Findings); broken && r.Outcome == reconcile.Skipped {
			r.Outcome = reconcile.Failed
		}
		return view.Rows(reconcile.Result[D]{Target: r.Target, Outcome: r.Outcome, Findings: r.Findings, Applied: r.Applied, Details: *details(r.Details)}, wide)
	}}
}

func workloadRows(result Result, _ bool) []render.Row {
	d := result.Details
	var ready string
	if d.Ready != nil && d.Desired != nil {
		ready = fmt.Sprintf("%d/%d", *d.Ready, *d.Desired)
	}
	scaling := strings.Replace(d.Scale.Autoscaler, "horizontalpodautoscaler/", "hpa/", 1)
	if scaling == "" && d.scalingUnknown {
		scaling = "unknown"
	}
	if d.Scale.Parked != nil {
		scaling = fmt.Sprint("parked, was ", *d.Scale.Parked)
	}
	return []render.Row{append(render.Texts(result.Target.String(), ready), rolloutCell(result), imageCell(result), render.Cell{Text: scaling})}
}

func rolloutCell(result Result) render.Cell {
	d := result.Details
	if d.Paused {
		return render.Cell{Text: "paused", Colour: render.Yellow}
	}
	if slices.ContainsFunc(result.Findings, rollout.PodsFailing) {
		return render.Cell{Text: "pods failing", Colour: render.Red}
	}
	return map[workload.State]render.Cell{
		workload.Done: {Text: "complete"}, workload.Pending: {Text: "in progress", Colour: render.Cyan}, workload.Failed: {Text: "failed", Colour: render.Red},
	}[d.Rollout.Before]
}

// imageCell speaks for the container that most needs attention.
func imageCell(result Result) render.Cell {
	d := result.Details.Rollout
	order := []rollout.State{rollout.Unresolved, rollout.Behind, rollout.Rejected, rollout.Unpinned, rollout.Current, rollout.Untracked}
	if len(d.Containers) == 0 {
		return render.Cell{Text: result.Message}
	}
	first := slices.MinFunc(d.Containers, func(a, b rollout.Container) int {
		return cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
	})
	return first.Standing()
}
