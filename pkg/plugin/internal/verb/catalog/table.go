package catalog

import (
	"fmt"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// View has a row per plan or class.
var View = render.View[Details]{
	Noun:    "object",
	Details: func(details Details) any { return details },
	Empty:   func(int) string { return "No withdrawn plans found." },
	Columns: []render.Column{
		{Header: "NAME"},
		{Header: "KIND", Wide: true},
		{Header: "PLAN"},
		{Header: "CLASS", HideOrder: 2},
		{Header: "BROKER", HideOrder: 1},
		{Header: "INSTANCES"},
		{Header: "RESULT"},
	},
	Rows: func(result Result, _ bool) []render.Row {
		d := result.Data
		row := render.Texts(result.Target.Name, result.Target.Kind, d.Plan, d.Class, d.Broker, "")
		if d.Instances != nil {
			row[5].Text = fmt.Sprint(*d.Instances)
		}
		return []render.Row{append(row, resultCell(result))}
	},
}

func resultCell(result Result) render.Cell {
	switch {
	case result.Outcome == reconcile.Changed:
		return render.OutcomeCell(result.Outcome, "deleted")
	case result.Outcome == reconcile.Planned:
		return render.OutcomeCell(result.Outcome, "would delete")
	case result.Data.Kept != "":
		return render.OutcomeCell(result.Outcome, "kept: "+result.Data.Kept)
	case reconcile.InDoubt(result.Findings):
		return render.UnwrittenCell(result.Findings)
	default:
		return render.OutcomeCell(result.Outcome, string(result.Outcome))
	}
}
