package latest

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// TriggerView has a row per container that follows an image trigger.
var TriggerView = render.View[rollout.Data]{
	Noun: "workload",
	Columns: []render.Column{
		{Header: "WORKLOAD"}, {Header: "CONTAINER"}, {Header: "TRIGGER"}, {Header: "FIRES", HideOrder: 3},
		{Header: "CURRENT", HideOrder: 1}, {Header: "LATEST", HideOrder: 2}, {Header: "STATE"},
	},
	Rows:    triggerRows,
	CountAs: triggerTally,
	Details: moves.View.Details,
}

func triggerRows(result rollout.Result, wide bool) (rows []render.Row) {
	name := result.Target.String()
	for _, c := range result.Data.Containers {
		if c.Stream == "" {
			continue
		}
		fires := "manually"
		if c.Automatic {
			fires = "automatically"
		}
		current, latest := moves.ImageCells(c, wide)
		row := render.Texts(name, c.Name, moves.SourceCell(c, result.Target.Namespace), fires, current, latest)
		rows = append(rows, append(row, moves.StateCell(c)))
	}
	if len(rows) == 0 {
		return []render.Row{render.Texts(name, "", "", "", "", "", triggerTally(result))}
	}
	return rows
}

func triggerTally(result rollout.Result) string {
	switch {
	case result.Outcome == reconcile.Failed:
		return "failed"
	case !slices.ContainsFunc(result.Data.Containers, func(c rollout.Container) bool { return c.Stream != "" }):
		return "without image triggers"
	case result.Data.Has(rollout.Behind), result.Data.Has(rollout.Rejected):
		return "behind"
	default:
		return "up to date"
	}
}
