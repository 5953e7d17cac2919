package freezing

import (
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

type result = reconcile.Result[Details]

// View has a row per namespace.
func View(mode Mode) render.View[Details] {
	view := render.View[Details]{
		Noun: "namespace",
		Columns: []render.Column{
			{
				Header: "NAMESPACE",
			},
			{Header: "UNTIL", Whole: true},
			{Header: "BY"},
			{Header: "REASON"},
			{Header: "STATE"},
		},
		Rows:    rows,
		Details: func(details Details) any { return details },
	}
	if mode == Show {
		view.CountAs = state
		view.Unmet = func(results []result) bool {
			return slices.ContainsFunc(results, func(r result) bool { return r.Data.Frozen })
		}
	}
	return view
}

func rows(r result, _ bool) []render.Row {
	row := render.Texts(r.Target.Namespace, "", "", "")
	if r.Data.Frozen && r.Outcome != reconcile.Failed {
		row = render.Texts(r.Target.Namespace, r.Data.Until.UTC().Format(time.RFC3339), r.Data.By, r.Data.Reason)
	}
	return []render.Row{append(row, render.OutcomeCell(r.Outcome, state(r)))}
}

func state(r result) string {
	switch {
	case r.Outcome == reconcile.Failed, r.Outcome == reconcile.Skipped:
		return "unknown"
	case r.Outcome == reconcile.Planned && r.Data.Frozen:
		return "would freeze"
	case r.Outcome == reconcile.Planned:
		return "would lift"
	case r.Data.Frozen:
		return "frozen"
	case r.Outcome == reconcile.Changed:
		return "lifted"
	default:
		return "not frozen"
	}
}
