package await

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// View has a row per object.
var View = render.View[Details]{
	Noun: "object",
	Columns: []render.Column{
		{Header: "OBJECT"}, {Header: "IMAGE", HideOrder: 1}, {Header: "JUDGED-BY", Wide: true}, {Header: "RESULT"},
	},
	Rows:    rows,
	CountAs: word,
	Details: func(details Details) any { return details },
}

func rows(result Result, wide bool) []render.Row {
	var images []string
	for _, name := range result.Data.Images {
		if !wide {
			name = image.ShortName(name)
		}
		images = append(images, name)
	}
	row := render.Texts(result.Target.String(), render.FirstOf(images, wide), string(result.Data.JudgedBy))
	return []render.Row{append(row, resultCell(result))}
}

var endings = map[workload.State]string{
	workload.TimedOut:    ": timed out",
	workload.Superseded:  ": superseded",
	workload.Interrupted: ": interrupted",
}

func resultCell(result Result) render.Cell {
	text := word(result) + endings[result.Data.Rollout]
	if arrived := result.Data.Arrived; arrived != nil && *arrived && result.Data.Verdict != verdict.Passed {
		text = "arrived, " + text
	}
	if result.Data.Verdict == verdict.Passed {
		return render.OutcomeCell(reconcile.Changed, text)
	}
	return render.OutcomeCell(result.Outcome, text)
}

func word(result Result) string {
	switch arrived := result.Data.Arrived; {
	case arrived != nil && !*arrived:
		return "never arrived"
	case result.Data.Verdict == "":
		return "not judged"
	default:
		return string(result.Data.Verdict)
	}
}
