package trigger

import (
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/routing"
)

// withEvent has a row for each Trigger, and one for each that the event gets to through it.
func withEvent(view render.View[Details]) render.View[Details] {
	view.Columns = []render.Column{
		{Header: "NAME"},
		{Header: "BROKER", HideOrder: 1},
		{Header: "SUBSCRIBER", HideOrder: 2},
		{Header: "EVENT", AfterTime: true},
		{Header: "PATH"},
		{Header: "WHY"},
		{Header: "FILTER", Wide: true},
	}
	view.Rows = eventRows
	view.CountAs = func(result Result) string {
		switch event := result.Data.Event; {
		case event == nil:
			return string(result.Outcome)
		case event.Verdict == routing.Delivered && event.Path == stateBroken:
			return "let through but broken"
		default:
			return string(event.Verdict)
		}
	}
	view.Unmet = func(results []Result) bool {
		return !slices.ContainsFunc(results, func(r Result) bool { return r.Data.Event != nil && r.Data.Event.Reaches })
	}
	view.Caption = func(results []Result) string {
		const caveat = "Nothing was sent, and other classes of Broker than the channel-based may differ."
		if view.Unmet(results) {
			return "The event is not known to reach anybody.\n" + caveat
		}
		return caveat
	}
	return view
}

var verdictColours = map[routing.Verdict]render.Colour{routing.Delivered: render.Green, routing.Unknown: render.Cyan}

func eventRows(result Result, _ bool) []render.Row {
	row := func(name, broker, subscriber string, decision routing.Decision, path, filter string) render.Row {
		return append(render.Texts(name, broker, subscriber),
			render.Cell{Text: string(decision.Verdict), Colour: verdictColours[decision.Verdict]},
			render.Cell{Text: path, Colour: stateColours[path]},
			render.Cell{Text: decision.Reason}, render.Cell{Text: filter})
	}
	d := result.Data
	if d.Event == nil {
		return []render.Row{row(result.Target.Name, "", "", routing.Decision{Reason: result.Message}, "", "")}
	}
	rows := []render.Row{row(result.Target.Name, d.Broker, d.Subscriber, d.Event.Decision, d.Event.Path, d.Filter)}
	for _, hop := range d.Event.Next {
		rows = append(rows, row(strings.Join(hop.Via, ">"), hop.Broker, hop.Subscriber, hop.Decision, hop.Path, ""))
	}
	return rows
}
