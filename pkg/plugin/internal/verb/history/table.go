package history

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// RunsView has a row per run and namespace, the newest first.
func RunsView(now time.Time) render.View[Details] {
	return render.View[Details]{
		Noun: "run",
		Columns: []render.Column{
			{Header: "RUN", Whole: true}, {Header: "AGE"}, {Header: "TIME", Wide: true},
			{Header: "USER", HideOrder: 4},
			{Header: "VERB"}, {Header: "IMAGE", HideOrder: 3}, {Header: "WORKLOAD", HideOrder: 1},
			{Header: "STATE"}, {Header: "REASON", HideOrder: 2},
		},
		Regroup: byRun,
		Rows: func(result Result, wide bool) []render.Row {
			return []render.Row{runRow(result.Data.Runs[0], now, wide)}
		},
		CountAs: countAs,
		Details: func(details Details) any { return details },
		Empty:   sayNoRuns,
	}
}

// MovesView has a row per move of one run.
var MovesView = render.View[Details]{
	Noun: "workload",
	Columns: []render.Column{
		{Header: "WORKLOAD"}, {Header: "CONTAINER", HideOrder: 1}, {Header: "FROM"}, {Header: "TO"}, {Header: "STATE"},
	},
	Regroup: func(results []Result) []Result {
		return slices.DeleteFunc(slices.Clone(results), func(result Result) bool { return len(result.Data.Runs) == 0 })
	},
	Rows: moveRows,
	Caption: func(results []Result) string {
		run := results[0].Data.Runs[0]
		return fmt.Sprintf("Run %s was %s", run.ID, run.entry)
	},
	CountAs: countAs,
	Details: func(details Details) any { return details },
}

func sayNoRuns(workloads int) string {
	if workloads == 0 {
		return ""
	}
	return "No selected workload has a recorded run."
}

// byRun returns a result for each run in a namespace, which holds its moves on all workloads.
func byRun(results []Result) (runs []Result) {
	type key struct {
		context, namespace, id string
		// time tells apart the writes that have no ID.
		time time.Time
	}
	positions := map[key]int{}
	for _, result := range results {
		for _, part := range result.Data.Runs {
			k := key{context: result.Context, namespace: result.Target.Namespace, id: part.ID}
			if part.ID == "" {
				k.time = part.Time
			}
			i, known := positions[k]
			if !known {
				positions[k] = len(runs)
				part.Moves = slices.Clone(part.Moves)
				details := Details{Runs: []Run{part}}
				runs = append(runs, Result{Context: result.Context, Target: result.Target, Data: details})
				continue
			}
			whole := &runs[i].Data.Runs[0]
			whole.add(part.Moves...)
			if part.entry.SortTime.After(whole.entry.SortTime) {
				whole.entry = part.entry
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b Result) int {
		return b.Data.Runs[0].entry.SortTime.Compare(a.Data.Runs[0].entry.SortTime)
	})
	return runs
}

func runRow(run Run, now time.Time, wide bool) render.Row {
	verb := run.Verb
	if run.Rollback {
		verb = "rollback"
	}
	var images, workloads []string
	for _, move := range run.Moves {
		images = append(images, imageName(move.To, wide))
		workloads = append(workloads, move.workload.String())
	}
	age := duration.HumanDuration(max(now.Sub(run.Time), 0))
	row := render.Texts(run.ID, age, run.Time.UTC().Format(time.RFC3339), run.User, verb,
		render.FirstOf(images, wide), render.FirstOf(workloads, wide))
	return append(row, runState(run), render.Cell{Text: run.Reason})
}

// imageName leaves out the registry and the path, and the digest where there is a tag.
func imageName(text string, wide bool) string {
	ref, err := image.Parse(text)
	if err != nil || wide {
		return text
	}
	ref.Repository = path.Base(ref.Repository)
	if ref.Tag != "" {
		ref.Digest = ""
	}
	return ref.String()
}

var stateCells = map[record.State]render.Cell{
	record.Current:    {Text: "current", Colour: render.Green},
	record.Replaced:   {Text: "replaced"},
	record.RolledBack: {Text: "rolled back", Colour: render.Red},
	record.Undone:     {Text: "undone", Colour: render.Yellow},
	mixed:             {Text: "mixed"},
}

// runState counts the moves in each state, if they differ.
func runState(run Run) render.Cell {
	if run.State != mixed {
		return stateCells[run.State]
	}
	counts := map[record.State]int{}
	for _, move := range run.Moves {
		counts[move.State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[state], stateCells[state].Text))
	}
	return render.Cell{Text: strings.Join(parts, ", ")}
}

func countAs(result Result) string { return stateCells[result.Data.Runs[0].State].Text }

func moveRows(result Result, wide bool) (rows []render.Row) {
	for _, run := range result.Data.Runs {
		for _, move := range run.Moves {
			from, to := moves.ImageCells(rollout.Container{Current: move.From, Latest: move.To}, wide)
			row := render.Texts(result.Target.String(), move.Container, from, to)
			rows = append(rows, append(row, stateCells[move.State]))
		}
	}
	return rows
}
