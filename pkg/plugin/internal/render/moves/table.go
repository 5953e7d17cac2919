// Package moves shows the events and results of the verbs that ship images.
package moves

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/migration"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// UpToDate is the cell of a container for which there is nothing newer.
const UpToDate = "up to date"

// View has a row per container.
var View = render.View[rollout.Data]{
	Noun: "workload",
	Columns: []render.Column{
		{Header: "WORKLOAD", Names: true},
		{Header: "CONTAINER", HideOrder: 3},
		{Header: "CURRENT", AfterWrite: "BEFORE"},
		{Header: "LATEST"},
		{Header: "SOURCE", HideOrder: 1},
		{Header: "RESULT"},
	},
	Rows:    rows,
	Line:    func(result rollout.Result) string { return strconv.FormatInt(result.Data.Revision, 10) },
	Details: func(data rollout.Data) any { return data.Details },
	RunID:   func(data rollout.Data) string { return data.Run },
	Hint:    mentionUnchecked,

	QuietAfterWrite: true,
}

// FromToView is View for a verb that is told its images, and so has no source to show.
var FromToView = render.View[rollout.Data]{
	Noun: View.Noun,
	Columns: []render.Column{
		{Header: "WORKLOAD", Names: true},
		{Header: "CONTAINER", HideOrder: 2},
		{Header: "FROM"},
		{Header: "TO"},
		{Header: "RESULT"},
	},
	Rows: func(result rollout.Result, wide bool) []render.Row {
		const sourceColumn = 4
		rows := rows(result, wide)
		for i, row := range rows {
			rows[i] = slices.Delete(row, sourceColumn, sourceColumn+1)
		}
		return rows
	},
	Details: View.Details,
	RunID:   View.RunID,
	Hint:    mentionUnchecked,
}

func mentionUnchecked(results []rollout.Result) string {
	if slices.ContainsFunc(results, func(r rollout.Result) bool {
		return r.Data.Wrote() && !r.Previewed && r.Data.Step.TriesImages && r.Data.Rollout == ""
	}) {
		return "nothing has checked that the new pods come up; --wait does"
	}
	return ""
}

// InWaves returns a view with columns for each workload's turn. A run of one wave needs only the batch.
func InWaves(view render.View[rollout.Data], waves int) render.View[rollout.Data] {
	rows := view.Rows
	turn := []render.Column{{Header: "WAVE", Wide: waves == 1, HideOrder: 5}, {Header: "BATCH", HideOrder: 4}}
	view.Columns = append(turn, view.Columns...)
	view.Rows = func(result rollout.Result, wide bool) []render.Row {
		turn := render.Texts(strconv.Itoa(result.Data.Wave), "")
		if result.Data.Batch > 0 {
			turn[1].Text = strconv.Itoa(result.Data.Batch)
		}
		all := rows(result, wide)
		for i, row := range all {
			all[i] = slices.Concat(turn, row)
		}
		return all
	}
	return view
}

func rows(result rollout.Result, wide bool) (rows []render.Row) {
	name := result.Target.String()
	if len(result.Data.Containers) == 0 {
		outcome := render.OutcomeCell(result.Outcome, string(result.Outcome))
		if result.Data.Step.Skipped != "" {
			outcome.Text += ": " + result.Data.Step.Skipped
		}
		return []render.Row{append(render.Texts(name, "", "", "", ""), outcome)}
	}
	for _, c := range result.Data.Containers {
		if c.Restored != "" && c.Restored != c.Current {
			c.Current, c.Running = c.Restored, ""
		}
		current, latest := ImageCells(c, wide)
		row := render.Texts(name, c.Name, current, latest, SourceCell(c, result.Target.Namespace))
		rows = append(rows, append(row, resultCell(result, c)))
	}
	return rows
}

// ImageCells returns the container's images for a table.
// They leave out the repository, unless it changes or the table is wide.
func ImageCells(c rollout.Container, wide bool) (current, latest string) {
	from, err := image.Parse(c.Ran())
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

// SourceCell says where the image comes from, for a table about namespace.
func SourceCell(c rollout.Container, namespace string) string {
	if c.Stream != "" {
		return "istag/" + strings.TrimPrefix(c.Stream, namespace+"/")
	}
	if kind, _, _ := strings.Cut(c.Policy, ":"); kind != "" {
		return "registry/" + kind
	}
	return ""
}

func resultCell(result rollout.Result, c rollout.Container) render.Cell {
	details, written := result.Data.Details, result.Data.Wrote()
	undoing := result.Data.Step.Reversal != nil
	switch {
	case c.Restored != "":
		return render.OutcomeCell(reconcile.Failed, "rolled back")
	case result.Data.Phase == rollout.NotReached && c.State != rollout.Untracked && c.State != rollout.Rejected:
		return render.OutcomeCell(reconcile.Skipped, "skipped: not reached")
	case c.State == rollout.Unresolved, c.State == rollout.Replaced, c.State == rollout.Rejected && c.Reason != "":
		return render.OutcomeCell(reconcile.Failed, "failed: "+c.Reason)
	case !result.Data.Step.Freeze.Until.IsZero() && c.Moves():
		return render.OutcomeCell(result.Outcome, "frozen")
	case stoppedByPrelude(details) != "" && c.Moves() && !written:
		return render.OutcomeCell(reconcile.Failed, stoppedByPrelude(details))
	case c.State == rollout.Held:
		return render.OutcomeCell(result.Outcome, HeldUntil(c.Due))
	case !written && result.Outcome == reconcile.Failed && details.Rollout != "":
		return render.OutcomeCell(result.Outcome, "unchanged"+wait.Ending(details.Rollout))
	case c.State == rollout.Rejected:
		return render.OutcomeCell(reconcile.Skipped, "skipped: rolled back before")
	case c.State == rollout.Undone:
		return render.OutcomeCell(reconcile.Skipped, "skipped: undone by someone")
	case !c.Moves() && !details.Restart && c.State == rollout.Untracked:
		return render.OutcomeCell(reconcile.Skipped, "skipped: "+c.Reason)
	case !c.Moves() && undoing:
		return render.Cell{Text: "already " + c.Reason}
	case !c.Moves() && !details.Restart:
		return render.Cell{Text: UpToDate}
	case !written:
		return render.UnwrittenCell(result.Findings)
	case details.Rollout == workload.Done && undoing:
		return render.OutcomeCell(result.Outcome, "undone, rolled out")
	case details.Rollout == workload.Done:
		return render.OutcomeCell(result.Outcome, "rolled out")
	}
	planned, done := "would restart", "restarted"
	switch {
	case undoing:
		planned, done = "would undo", "undone"
	case c.State == rollout.Behind:
		planned, done = "would update", "updated"
	case c.State == rollout.Unpinned:
		planned, done = "would pin", "pinned"
	}
	if result.Previewed {
		return render.OutcomeCell(result.Outcome, planned)
	}
	return render.OutcomeCell(result.Outcome, done+wait.Ending(details.Rollout))
}

func stoppedByPrelude(details rollout.Details) string {
	switch canary := details.Canary; {
	case details.Migration != nil && details.Migration.State == migration.Failed:
		return "migration failed"
	case canary != nil && canary.Verdict == verdict.Failed:
		return "canary failed"
	case canary != nil && canary.Verdict == verdict.Unknown:
		return "canary unknown"
	default:
		return ""
	}
}

// HeldUntil is the cell of a container that is Held.
func HeldUntil(due time.Time) string {
	if due.IsZero() {
		return "held: no date"
	}
	return "held until " + due.Format(time.RFC3339)
}

// currentText claims no more than the policy has looked for.
func currentText(c rollout.Container) string {
	switch ref, _ := image.Parse(c.Current); image.PolicyKind(c.Policy) {
	case image.Patch, image.Minor:
		return "newest " + c.Policy
	case image.Digest:
		if image.IsNumbered(ref.Tag) {
			return "tag unchanged"
		}
	}
	if strings.Contains(c.Policy, ":") {
		return "newest in policy"
	}
	return UpToDate
}

// StateCell says how a container stands against its source, for a table that only looks.
func StateCell(c rollout.Container) render.Cell {
	switch c.State {
	case rollout.Current:
		return render.Cell{Text: currentText(c)}
	case rollout.Behind:
		return render.Cell{Text: "update available", Colour: render.Cyan}
	case rollout.Unpinned:
		return render.Cell{Text: "not pinned", Colour: render.Cyan}
	case rollout.Rejected:
		return render.Cell{Text: "newer was rolled back", Colour: render.Yellow}
	case rollout.Unresolved:
		return render.Cell{Text: "unresolved: " + c.Reason, Colour: render.Red}
	default:
		return render.Cell{Text: c.Reason}
	}
}
