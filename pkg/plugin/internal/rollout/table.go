package rollout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// View has a row per container.
var View = render.View[Details]{
	Noun:    "workload",
	Columns: []render.Column{{Header: "WORKLOAD"}, {Header: "CONTAINER"}, {Header: "CURRENT", Spare: 2}, {Header: "LATEST"}, {Header: "SOURCE", Spare: 1}, {Header: "RESULT"}},
	Rows:    rows,
}

func rows(result Result, wide bool) []render.Row {
	if len(result.Details.Containers) == 0 {
		return []render.Row{append(render.Texts(result.Target.String(), "", "", "", ""), render.OutcomeCell(result.Outcome, string(result.Outcome)))}
	}
	var rows []render.Row
	for _, c := range result.Details.Containers {
		if result.Details.RolledBack && c.takenBack() {
			c.Current, c.Running = c.previous(), ""
		}
		current, latest := imageCells(c, wide)
		rows = append(rows, append(render.Texts(result.Target.String(), c.Name, current, latest, sourceCell(c, result.Target.Namespace)), resultCell(result, c)))
	}
	return rows
}

// imageCells leave out the repository, unless it changes or the table is wide.
func imageCells(c Container, wide bool) (current, latest string) {
	from, err := image.Parse(c.ran())
	to, _ := image.Parse(c.Latest)
	if err != nil {
		return c.Current, c.Latest
	}
	if wide || c.Latest != "" && from.Repository != to.Repository {
		return from.String(), c.Latest
	}
	return versionOf(from), versionOf(to)
}

func versionOf(ref image.Reference) string {
	if ref.Repository == "" {
		return ""
	}
	_, digits, _ := strings.Cut(render.ShortenDigests(ref.Digest), ":")
	return strings.Trim(ref.FollowedTag()+"@"+digits, "@")
}

func sourceCell(c Container, namespace string) string {
	if c.Stream != "" {
		return "istag/" + strings.TrimPrefix(c.Stream, namespace+"/")
	}
	if kind, _, _ := strings.Cut(c.Policy, ":"); kind != "" {
		return "registry/" + kind
	}
	return ""
}

func resultCell(result Result, c Container) render.Cell {
	details, written := result.Details, len(result.Applied) > 0
	switch {
	case c.State == Unresolved:
		return render.OutcomeCell(reconcile.Failed, "failed: "+c.Reason)
	case c.State == Rejected:
		return render.OutcomeCell(reconcile.Skipped, "skipped: rolled back before")
	case details.RolledBack && c.takenBack():
		return render.OutcomeCell(reconcile.Failed, "rolled back")
	case !c.Moves() && !details.Restart && c.State == Untracked:
		return render.OutcomeCell(reconcile.Skipped, "skipped: "+c.Reason)
	case !c.Moves() && !written && details.Rollout != "" && result.Outcome == reconcile.Failed:
		return render.OutcomeCell(result.Outcome, "unchanged"+wait.Ending(details.Rollout))
	case !c.Moves() && !details.Restart:
		return render.Cell{Text: "up to date"}
	case !written:
		return render.UnwrittenCell(result.Findings)
	case details.Rollout == workload.Done:
		return render.OutcomeCell(result.Outcome, "rolled out")
	}
	verb := map[State][2]string{Behind: {"update", "updated"}, Unpinned: {"pin", "pinned"}}[c.State]
	if result.Outcome == reconcile.Planned {
		return render.OutcomeCell(result.Outcome, "would "+cmp.Or(verb[0], "restart"))
	}
	return render.OutcomeCell(result.Outcome, cmp.Or(verb[1], "restarted")+wait.Ending(details.Rollout))
}

// Standing says how a container stands against its source, for a table that only looks.
func (c Container) Standing() render.Cell {
	return map[State]render.Cell{
		Current: {Text: "up to date"}, Behind: {Text: "newer waits", Colour: render.Cyan}, Unpinned: {Text: "not pinned", Colour: render.Cyan},
		Rejected: {Text: "newer was rolled back", Colour: render.Yellow}, Untracked: {Text: c.Reason},
		Unresolved: {Text: "unresolved: " + c.Reason, Colour: render.Red},
	}[c.State]
}

// TriggerView has a row per container that follows an image trigger.
var TriggerView = render.View[Details]{
	Noun:    "workload",
	Columns: []render.Column{{Header: "WORKLOAD"}, {Header: "CONTAINER"}, {Header: "TRIGGER"}, {Header: "FIRES", Spare: 3}, {Header: "CURRENT", Spare: 1}, {Header: "LATEST", Spare: 2}, {Header: "STATE"}},
	Rows: func(result Result, wide bool) (rows []render.Row) {
		for _, c := range result.Details.Containers {
			if c.Stream != "" {
				current, latest := imageCells(c, wide)
				fires := map[bool]string{true: "automatically", false: "manually"}[c.Automatic]
				rows = append(rows, append(render.Texts(result.Target.String(), c.Name, sourceCell(c, result.Target.Namespace), fires, current, latest), c.Standing()))
			}
		}
		if len(rows) == 0 {
			return []render.Row{render.Texts(result.Target.String(), "", "", "", "", "", triggerTally(result))}
		}
		return rows
	},
	Tally: triggerTally,
}

func triggerTally(result Result) string {
	switch {
	case result.Outcome == reconcile.Failed:
		return "failed"
	case !slices.ContainsFunc(result.Details.Containers, func(c Container) bool { return c.Stream != "" }):
		return "without image triggers"
	case slices.ContainsFunc(result.Details.Containers, func(c Container) bool { return c.State == Behind || c.State == Rejected }):
		return "behind"
	default:
		return "up to date"
	}
}
