package outdated

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// use is one container of one workload.
type use struct {
	Container
	context  string
	workload cluster.Ref
}

// View has a row per image in use. With contexts it has one per repository, and a column for each context.
// flags are added to each command that it suggests.
func View(now time.Time, contexts []string, namespaces bool, flags []string) render.View[Details] {
	t := table{now: now, contexts: contexts, namespaces: namespaces}
	return render.View[Details]{
		Noun:     "image",
		Columns:  t.columns(),
		Merged:   true,
		Regroup:  t.byImage,
		Rows:     t.rows,
		CountAs:  countAs,
		Details:  func(details Details) any { return details },
		Commands: func(rows []Result) []string { return commands(rows, flags) },
	}
}

// FilesView has a row per image that files name.
func FilesView(now time.Time) render.View[Details] {
	view := View(now, nil, false, nil)
	view.Commands, view.Empty = nil, func(int) string { return "No images found." }
	view.Hint = func(rows []Result) string {
		if slices.ContainsFunc(rows, func(row Result) bool { return countAs(row) == "behind" }) {
			return "kubectl deploy bump PATH --track minor writes the newer versions; patch and major do too"
		}
		return ""
	}
	for i, column := range view.Columns {
		view.Columns[i].Header = cmp.Or(
			map[string]string{"RUNS": "NAMED", "WORKLOADS": "WHERE"}[column.Header],
			column.Header,
		)
	}
	return view
}

type table struct {
	now        time.Time
	contexts   []string
	namespaces bool
}

func (t table) columns() []render.Column {
	columns := []render.Column{{Header: "IMAGE"}, {Header: "RUNS"}}
	if len(t.contexts) > 0 {
		columns = columns[:1]
	}
	for _, context := range t.contexts {
		columns = append(columns, render.Column{Header: strings.ToUpper(context)})
	}
	return append(columns, []render.Column{
		{Header: "AGE", HideOrder: 2}, {Header: "TAG"}, {Header: "PATCH"}, {Header: "MINOR"}, {Header: "MAJOR"},
		{Header: "WORKLOADS", HideOrder: 1},
		{Header: "SOURCE", Wide: true}, {Header: "REVISION", Wide: true}, {Header: "COMPARE", Wide: true},
	}...)
}

// byImage returns a result for each row, which holds the uses that it stands for.
func (t table) byImage(results []Result) (rows []Result) {
	byKey := map[string][]use{}
	for _, result := range results {
		for _, c := range result.Data.Containers {
			key := c.ref.FullName()
			if len(t.contexts) == 0 {
				key += " " + c.ref.FollowedTag() + " " + c.Running
			}
			byKey[key] = append(byKey[key], use{Container: c, context: result.Context, workload: result.Target})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		rows = append(rows, Result{Data: Details{uses: byKey[key]}})
	}
	return rows
}

func (t table) rows(result Result, wide bool) []render.Row {
	uses := result.Data.uses
	all := func(text func(use) string) string { return distinct(uses, text) }
	runs := func(u use) string {
		running := u.ref.Pinned(u.Running).String()
		version, _ := moves.ImageCells(rollout.Container{Current: running}, false)
		if wide {
			return strings.TrimPrefix(strings.TrimPrefix(running, u.ref.Repository), ":")
		}
		return version
	}
	row := render.Texts(uses[0].ref.Repository)
	if len(t.contexts) == 0 {
		row = append(row, render.Cell{Text: all(runs)})
	}
	for _, context := range t.contexts {
		here := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return u.context != context })
		row = append(row, render.Cell{Text: distinct(here, runs)})
	}
	row = append(row, render.Texts(all(t.age), all(func(u use) string { return string(u.Tag) }))...)
	for _, newer := range []func(use) string{
		func(u use) string { return u.Patch },
		func(u use) string { return u.Minor },
		func(u use) string { return u.Major },
	} {
		row = append(row, render.Cell{Colour: render.Cyan, Text: all(func(u use) string {
			if u.unchecked {
				return "?"
			}
			if u.Rejected && strings.HasSuffix(u.Next, ":"+newer(u)) {
				return newer(u) + "(rejected)"
			}
			return newer(u)
		})})
	}
	return []render.Row{append(row, render.Texts(
		render.FirstOf(values(uses, t.workload), wide),
		all(func(u use) string { return u.Source }),
		all(func(u use) string { return u.Revision }),
		all(func(u use) string { return u.Compare }),
	)...)}
}

func (t table) age(u use) string {
	if u.Created.IsZero() {
		return "unknown"
	}
	return duration.HumanDuration(max(t.now.Sub(u.Created), 0))
}

func (t table) workload(u use) string {
	if u.Line > 0 {
		return u.place()
	}
	if t.namespaces {
		return u.workload.Namespace + "/" + u.workload.String()
	}
	return u.workload.String()
}

func values(uses []use, text func(use) string) (texts []string) {
	for _, u := range uses {
		if value := text(u); value != "" && !slices.Contains(texts, value) {
			texts = append(texts, value)
		}
	}
	return texts
}

func distinct(uses []use, text func(use) string) string { return strings.Join(values(uses, text), ",") }

// countAs calls an image current only if all that could be newer has been looked at.
func countAs(row Result) string {
	has := func(test func(use) bool) bool { return slices.ContainsFunc(row.Data.uses, test) }
	switch {
	case has(use.behind):
		return "behind"
	case has(func(u use) bool { return u.Rejected }):
		return "rejected"
	case has(func(u use) bool { return u.Next != "" }):
		return "left alone"
	case has(func(u use) bool { return u.unchecked || u.Tag != Same && !u.isBareInFile() }):
		return "unknown"
	case has(func(u use) bool { return u.isBareInFile() && !image.IsNumbered(u.ref.Tag) }):
		return "unknown"
	case has(func(u use) bool { return !image.IsVersion(u.ref.Tag) }):
		return "unmoved"
	default:
		return "current"
	}
}
