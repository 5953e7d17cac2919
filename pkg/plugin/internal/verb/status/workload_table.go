package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

type workloadResult = reconcile.Result[workloadData]

var workloadView = render.View[workloadData]{
	Columns: []render.Column{
		{Header: "WORKLOAD"}, {Header: "READY"}, {Header: "ROLLOUT"}, {Header: "IMAGE"},
		{Header: "SCALING"},
	},
	Rows: workloadRows,
}

func workloadRows(result workloadResult, _ bool) []render.Row {
	d := result.Data
	var ready string
	if d.ready != nil && d.desired != nil {
		ready = fmt.Sprintf("%d/%d", *d.ready, *d.desired)
	}
	scaling := strings.Replace(d.counts.Autoscaler, "horizontalpodautoscaler/", "hpa/", 1)
	if scaling == "" && d.scalingUnknown {
		scaling = "unknown"
	}
	if d.counts.Parked != nil {
		scaling = fmt.Sprint("parked, was ", *d.counts.Parked)
	}
	if d.parkedCronJob {
		scaling = "parked"
	}
	row := render.Texts(result.Target.String(), ready)
	return []render.Row{append(row, rolloutCell(result), imageCell(result), render.Cell{Text: scaling})}
}

func rolloutCell(result workloadResult) render.Cell {
	switch last := result.Data.images.Before; {
	case result.Data.paused:
		return render.Cell{Text: "paused", Colour: render.Yellow}
	case slices.ContainsFunc(result.Findings, podsFailing):
		return render.Cell{Text: "pods failing", Colour: render.Red}
	case last == workload.Done && result.Data.restarts > 0:
		restarts := render.Count(int(result.Data.restarts), "restart")
		return render.Cell{Text: "complete, " + restarts, Colour: render.Yellow}
	case last == workload.Done:
		return render.Cell{Text: "complete"}
	case last == workload.Pending:
		return render.Cell{Text: "in progress", Colour: render.Cyan}
	case last == workload.Failed:
		return render.Cell{Text: "failed", Colour: render.Red}
	default:
		return render.Cell{}
	}
}

var byUrgency = []rollout.State{
	rollout.Unresolved, rollout.Behind, rollout.Rejected, rollout.Unpinned, rollout.Current, rollout.Untracked,
}

// imageCell speaks for the container that most needs attention.
func imageCell(result workloadResult) render.Cell {
	containers := result.Data.images.Containers
	if len(containers) == 0 {
		return render.Cell{Text: result.Message}
	}
	first := slices.MinFunc(containers, func(a, b rollout.Container) int {
		return cmp.Compare(slices.Index(byUrgency, a.State), slices.Index(byUrgency, b.State))
	})
	if first.State == rollout.Current && result.Data.images.Has(rollout.Untracked) {
		return render.Cell{Text: "partly checked"}
	}
	// Among several that are current, the one that claims least speaks.
	for _, c := range containers {
		if first.State == rollout.Current && c.State == rollout.Current && moves.StateCell(c).Text != moves.UpToDate {
			return moves.StateCell(c)
		}
	}
	return moves.StateCell(first)
}
