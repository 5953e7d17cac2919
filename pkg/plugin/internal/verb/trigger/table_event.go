package trigger

import (
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger/routing"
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
		case event.Verdict == routing.Delivered && !event.Reaches:
			return "let through to nobody"
		default:
			return string(event.Verdict)
		}
	}
	view.Unmet = func(results []Result) bool {
		return !slices.ContainsFunc(results, reaches) || slices.ContainsFunc(results, loops)
	}
	view.Caption = func(results []Result) string {
		const caveat = "Nothing was sent. Brokers that are not channel-based may decide otherwise."
		if !slices.ContainsFunc(results, reaches) {
			return "The event is not known to reach anybody.\n" + caveat
		}
		return caveat
	}
	return view
}

func reaches(result Result) bool { return result.Data.Event != nil && result.Data.Event.Reaches }

func loops(result Result) bool { return result.Data.Event != nil && len(result.Data.Event.Loop) > 0 }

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
		via := strings.Join(hop.Via, ">")
		rows = append(rows, row(via, hop.Broker, hop.Subscriber, hop.Decision, hop.Path, hop.Filter))
	}
	return rows
}
