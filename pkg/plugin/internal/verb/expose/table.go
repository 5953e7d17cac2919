package expose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// View has a row per way to reach a port, and one per object that was removed.
var View = render.View[Data]{
	Noun: "job",
	Columns: []render.Column{
		{Header: "JOB"},
		{Header: "PORT", HideOrder: 2},
		{Header: "TYPE", HideOrder: 1},
		{Header: "ADDRESS", Whole: true},
		{Header: "ENDPOINTS", HideOrder: 3},
		{Header: "OBJECT", Wide: true},
		{Header: "RESULT"},
	},
	Rows:     rows,
	Details:  func(data Data) any { return data.Details },
	Relevant: relevant,
	Hint:     forwardHint,
}

// forwardHint is for an address that works only inside the cluster.
func forwardHint(results []Result) string {
	for _, result := range results {
		for _, port := range result.Data.Ports {
			inside := port.Type == string(ClusterIP) || port.Type == string(Headless)
			if inside && port.Protocol == string(corev1.ProtocolTCP) && result.Outcome != reconcile.Failed {
				return "to reach an address in the cluster from this machine, use --forward"
			}
		}
	}
	return ""
}

func rows(result Result, _ bool) (rows []render.Row) {
	job := result.Target.String()
	for _, port := range result.Data.Ports {
		cells := render.Texts(job, port.label(), port.Type, port.Where(), "", port.Object.String())
		if port.Endpoints != nil {
			cells[4].Text = fmt.Sprint(*port.Endpoints)
		}
		rows = append(rows, append(cells, resultCell(result, port.Object)))
	}
	for _, applied := range result.Applied {
		ref := applied.Object.Ref()
		listed := slices.ContainsFunc(result.Data.Ports, func(port Port) bool { return port.Object == ref })
		if applied.Action == reconcile.Delete && !listed {
			cells := render.Texts(job, "", ref.Kind, ref.Name, "", ref.String())
			rows = append(rows, append(cells, resultCell(result, ref)))
		}
	}
	if len(rows) == 0 || result.Outcome == reconcile.Failed && result.Data.Wait == "" {
		cells := render.Texts(job, "", "", "", "", "")
		rows = append(rows, append(cells, render.OutcomeCell(result.Outcome, string(result.Outcome))))
	}
	return rows
}

func (p Port) label() string {
	if p.Port == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%s", p.Port, p.Protocol)
}

// Where returns the address to use, as a table shows it.
func (p Port) Where() string {
	switch {
	case p.Address != "":
		return p.Address
	case p.Type == string(NodePort) && p.NodePort != 0:
		return fmt.Sprint("<node>:", p.NodePort)
	default:
		return "<pending>"
	}
}

func resultCell(result Result, object cluster.Ref) render.Cell {
	var actions []reconcile.Action
	for _, applied := range result.Applied {
		if applied.Object.Ref() == object {
			actions = append(actions, applied.Action)
		}
	}
	planned, done := verbsFor(actions)
	ending := wait.Ending(result.Data.Wait)
	switch {
	case done == "":
		return render.Cell{Text: string(reconcile.Unchanged) + ending}
	case result.Outcome == reconcile.Planned:
		return render.OutcomeCell(result.Outcome, planned)
	default:
		return render.OutcomeCell(result.Outcome, done+ending)
	}
}

// verbsFor names what the actions on one object amount to. Both words are empty if that is nothing.
func verbsFor(actions []reconcile.Action) (planned, done string) {
	are := func(wanted ...reconcile.Action) bool { return slices.Equal(actions, wanted) }
	switch {
	case are(reconcile.Create):
		return "would create", "created"
	case are(reconcile.Patch):
		return "would update", "updated"
	case are(reconcile.Delete):
		return "would delete", "deleted"
	case are(reconcile.Delete, reconcile.Create):
		return "would replace", "replaced"
	default:
		return "", ""
	}
}
