package bump

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// View has a row per place.
var View = render.View[Details]{
	Noun: "file",
	Columns: []render.Column{
		{Header: "FILE"}, {Header: "IMAGE", HideOrder: 1}, {Header: "FROM", HideOrder: 2}, {Header: "TO"},
		{Header: "RESULT"},
	},
	Merged:  true,
	Page:    markdown,
	Rows:    rows,
	Details: func(details Details) any { return details },
	Empty:   func(int) string { return "No images found." },
	Hint: func(results []Result) string {
		for _, result := range results {
			if slices.ContainsFunc(result.Data.Images, func(i Image) bool { return i.Reason != withoutPolicy }) {
				return ""
			}
		}
		return "--track minor moves them all, and kubectl deploy outdated --files shows what is newer"
	},
	Diff: func(result Result) string {
		name := result.Target.Name
		return udiff.Unified("a/"+name, "b/"+name, result.Data.before, result.Data.after)
	},
}

func rows(result Result, wide bool) (rows []render.Row) {
	for _, i := range result.Data.Images {
		ref, _ := image.Parse(i.Current)
		from, to := i.versions(wide)
		if i.loneTag {
			ref.Repository, from = "", i.Current
		}
		row := render.Texts(fmt.Sprintf("%s:%d", result.Target.Name, i.Line), ref.Repository, from, to)
		rows = append(rows, append(row, resultCell(result, i)))
	}
	if len(rows) == 0 {
		return []render.Row{append(render.Texts(result.Target.Name, "", "", ""), render.UnwrittenCell(nil))}
	}
	return rows
}

// versions leaves out the repository, which never changes.
func (i Image) versions(wide bool) (from, to string) {
	version := func(name string) string {
		ref, err := image.Parse(name)
		if err != nil {
			return name
		}
		text := strings.TrimPrefix(strings.TrimPrefix(name, ref.Repository), ":")
		if !wide {
			text = strings.Replace(render.ShortenDigests(text), "sha256:", "", 1)
		}
		return text
	}
	return version(i.Current), version(i.Latest)
}

func (i Image) moves() bool { return i.State == rollout.Behind || i.State == rollout.Unpinned }

func resultCell(result Result, i Image) render.Cell {
	planned, done := "would update", "updated"
	if i.State == rollout.Unpinned {
		planned, done = "would pin", "pinned"
	}
	switch {
	case i.State == rollout.Current:
		return render.Cell{Text: moves.UpToDate}
	case i.State == rollout.Untracked:
		return render.OutcomeCell(reconcile.Skipped, "skipped: "+i.Reason)
	case i.State == rollout.Unresolved:
		return render.OutcomeCell(reconcile.Failed, "failed: "+i.Reason)
	case i.State == rollout.Held:
		return render.OutcomeCell(reconcile.Skipped, moves.HeldUntil(i.Due))
	case result.Outcome == reconcile.Planned:
		return render.OutcomeCell(result.Outcome, planned)
	case result.Outcome == reconcile.Changed:
		return render.OutcomeCell(result.Outcome, done)
	default:
		return render.UnwrittenCell(nil)
	}
}
