package trigger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// View has a row per Trigger, and a tree for each that is explained. With Fix it also says what was written.
func View(options Options) render.View[Details] {
	view := render.View[Details]{
		Noun:    "trigger",
		Rows:    rows,
		Tree:    tree,
		CountAs: tally,
		Details: func(details Details) any { return details },
		Empty: func(found int) string {
			if found == 0 {
				return ""
			}
			return fmt.Sprintf("No Trigger uses broker %s.", options.Broker)
		},
		Columns: []render.Column{
			{Header: "NAME"},
			{Header: "BROKER", HideOrder: 1},
			{Header: "CLASS", Wide: true},
			{Header: "SUBSCRIBER", HideOrder: 2},
			{Header: "URI", Wide: true},
			{Header: "STORED", HideOrder: 3, AfterTime: true},
			{Header: "COMPUTED"},
			{Header: "CAUSE"},
		},
	}
	if options.Event != nil {
		return withEvent(view)
	}
	if options.Fix {
		view.Columns = append(view.Columns, render.Column{Header: "RESULT"})
		view.Rows = func(result Result, wide bool) []render.Row {
			return []render.Row{append(rows(result, wide)[0], repairCell(result))}
		}
	}
	return withFilter(view)
}

// withFilter puts that column last, as its spaces would shift the fields after it.
func withFilter(view render.View[Details]) render.View[Details] {
	others := view.Rows
	view.Columns = append(view.Columns, render.Column{Header: "FILTER", Wide: true})
	view.Rows = func(result Result, wide bool) []render.Row {
		return []render.Row{append(others(result, wide)[0], render.Cell{Text: result.Data.Filter})}
	}
	return view
}

func rows(result Result, _ bool) []render.Row {
	d := result.Data
	cause := render.Cell{Text: string(d.Cause), Colour: render.Yellow}
	if finding, broken := reconcile.FirstError(result.Findings); broken {
		cause = render.Cell{Text: string(finding.Code), Colour: render.Red}
	}
	row := render.Texts(
		result.Target.Name, d.Broker, d.Class, d.Subscriber, d.SubscriberURI, d.StoredReady, d.ComputedReady)
	return []render.Row{append(row, cause)}
}

func repairCell(result Result) render.Cell {
	var parts []string
	for _, applied := range result.Applied {
		part := strings.ToLower(applied.Object.GetKind())
		if applied.Subresource != "" {
			part = applied.Subresource
		}
		if applied.Optional == nil && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	written := strings.Join(parts, ", ")
	switch {
	case written == "" && result.Outcome == reconcile.Failed:
		return render.UnwrittenCell(result.Findings)
	case written == "":
		return render.OutcomeCell(result.Outcome, string(result.Outcome))
	case result.Outcome == reconcile.Planned:
		return render.OutcomeCell(result.Outcome, "would write "+written)
	case result.Outcome == reconcile.Failed:
		return render.OutcomeCell(result.Outcome, "failed, apart from "+written)
	default:
		return render.OutcomeCell(result.Outcome, "wrote "+written)
	}
}

func tally(result Result) string {
	_, broken := reconcile.FirstError(result.Findings)
	notChecked := func(f reconcile.Finding) bool { return f.Code == code.NotChecked }
	switch {
	case broken && result.Outcome == reconcile.Changed:
		return "changed but still broken"
	case result.Outcome != reconcile.Unchanged:
		return string(result.Outcome)
	case broken:
		return "broken"
	case result.Data.Cause != "":
		return "with warnings"
	case slices.ContainsFunc(result.Findings, notChecked):
		return "partly checked"
	default:
		return "healthy"
	}
}

var stateColours = map[string]render.Colour{
	stateOK:      render.Green,
	stateWarning: render.Yellow,
	stateBroken:  render.Red,
	stateUnknown: render.Cyan,
}

func tree(result Result) []render.Branch { return branchesUnder(result.Data.Path, "") }

func branchesUnder(path []Step, parent string) (branches []render.Branch) {
	for _, step := range path {
		if step.Under == parent {
			branches = append(branches, render.Branch{
				State:    render.Cell{Text: step.State, Colour: stateColours[step.State]},
				Text:     fmt.Sprintf("%s: %s", step.Name, step.Detail),
				Branches: branchesUnder(path, step.Name),
			})
		}
	}
	return branches
}
