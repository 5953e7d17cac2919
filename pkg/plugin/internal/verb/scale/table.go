package scale

import (
	"fmt"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// View has a row per object.
func View(mode Mode) render.View[Data] {
	return render.View[Data]{
		Noun: "object",
		Columns: []render.Column{
			{Header: "OBJECT"},
			{Header: "FROM"},
			{Header: "TO"},
			{Header: "READY"},
			{Header: "PARKED", Wide: true},
			{Header: "RESULT"},
		},
		Rows: func(result Result, _ bool) []render.Row {
			d := result.Data
			row := render.Texts(result.Target.String(), count(d.From), count(d.To), count(d.Ready), count(d.Parked))
			if d.Suspended != nil {
				row[1].Text, row[2].Text = schedule(*d.WasSuspended), schedule(*d.Suspended)
			}
			return []render.Row{append(row, resultCell(result, mode))}
		},
		Details: func(data Data) any { return data.Details },
	}
}

func schedule(suspended bool) string {
	if suspended {
		return "suspended"
	}
	return "scheduled"
}

func count(n *int32) string {
	if n == nil {
		return ""
	}
	return fmt.Sprint(*n)
}

var verbs = map[Mode]struct{ planned, done string }{
	Set:     {"would scale", "scaled"},
	By:      {"would scale", "scaled"},
	Park:    {"would park", "parked"},
	Restore: {"would restore", "restored"},
}

func resultCell(result Result, mode Mode) render.Cell {
	verb := verbs[mode]
	written := len(result.Applied) > 0
	waited := result.Data.Wait != ""
	text := string(result.Outcome)
	switch failed := result.Outcome == reconcile.Failed; {
	case result.Outcome == reconcile.Planned:
		text = verb.planned
	case failed && !waited && written:
		text = "partly " + verb.done
	case failed && !waited && (result.Data.To != nil || result.Data.Suspended != nil):
		return render.UnwrittenCell(result.Findings)
	case written:
		text = verb.done
	case waited:
		text = string(reconcile.Unchanged)
	}
	return render.OutcomeCell(result.Outcome, text+wait.Ending(result.Data.Wait))
}
