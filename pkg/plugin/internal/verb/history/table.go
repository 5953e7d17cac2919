package history

import (
	"fmt"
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
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// ChangesView has a row for each run, and for each change by another tool, in a namespace. The newest is first.
func ChangesView(now time.Time) render.View[Details] {
	return render.View[Details]{
		Noun: "change",
		Columns: []render.Column{
			{Header: "RUN", Whole: true}, {Header: "AGE"}, {Header: "TIME", Wide: true},
			{Header: "USER", HideOrder: 2}, {Header: "BY"}, {Header: "CHANGE", Whole: true}, {Header: "WORKLOAD"},
			{Header: "STATE"}, {Header: "VERDICT", HideOrder: 3}, {Header: "REASON", HideOrder: 1},
		},
		Regroup: byEvent,
		Rows: func(result Result, wide bool) []render.Row {
			return []render.Row{result.Data.event.row(now, wide)}
		},
		CountAs: func(result Result) string { return result.Data.event.state().summary() },
		Details: func(details Details) any { return details },
		Empty:   sayNoChanges,
	}
}

// MovesView has a row per move of one run.
var MovesView = render.View[Details]{
	Noun: "workload",
	Columns: []render.Column{
		{Header: "WORKLOAD"}, {Header: "CONTAINER", HideOrder: 1}, {Header: "FROM"}, {Header: "TO"}, {Header: "STATE"},
		{Header: "VERDICT", HideOrder: 2},
	},
	Regroup: func(results []Result) []Result {
		return slices.DeleteFunc(slices.Clone(results), func(result Result) bool { return len(result.Data.Runs) == 0 })
	},
	Rows: moveRows,
	Caption: func(results []Result) string {
		run := results[0].Data.Runs[0]
		return fmt.Sprintf("Run %s was %s", run.ID, run.entry)
	},
	CountAs: func(result Result) string { return result.Data.Runs[0].stateText() },
	Details: func(details Details) any { return details },
}

func sayNoChanges(workloads int) string {
	if workloads == 0 {
		return ""
	}
	return "No selected workload was changed in that time."
}

func (e *event) row(now time.Time, wide bool) render.Row {
	var age, moment string
	if !e.time.IsZero() {
		age, moment = duration.HumanDuration(max(now.Sub(e.time), 0)), e.time.UTC().Format(time.RFC3339)
	}
	var workloads []string
	for _, ref := range e.workloads {
		workloads = append(workloads, ref.String())
	}
	var run Run
	if len(e.runs) > 0 {
		run = e.runs[0]
	}
	row := render.Texts(run.ID, age, moment, run.User, e.by, e.what(wide), render.FirstOf(workloads, wide))
	return append(row, e.state().cell(), e.verdictCell(), render.Cell{Text: run.Reason})
}

// what has no space, so that it stays one field.
func (e *event) what(wide bool) string {
	var images []string
	for _, run := range e.runs {
		for _, move := range run.Moves {
			images = append(images, imageName(move.To, wide))
		}
	}
	if len(images) > 0 {
		return render.FirstOf(images, wide)
	}
	return changeWords(e.changes[0], wide)
}

func imageName(text string, wide bool) string {
	if wide {
		return text
	}
	return image.ShortName(text)
}

func changeWords(change timeline.Change, wide bool) string {
	const most = 2
	var words []string
	for _, difference := range change.Differences {
		if word := difference.Word(wide); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	switch {
	case change.Created:
		return "created"
	case len(words) == 0:
		return "unknown"
	case len(words) > most && !wide:
		words = append(words[:most], fmt.Sprint("+", len(words)-most))
	}
	return strings.Join(words, ",")
}

var stateCells = map[record.State]render.Cell{
	record.Current:    {Text: "current", Colour: render.Green},
	record.Replaced:   {Text: "replaced"},
	record.RolledBack: {Text: "rolled back", Colour: render.Red},
	record.Undone:     {Text: "undone", Colour: render.Yellow},
	mixed:             {Text: "mixed"},
	neverShipped:      {Text: "never shipped", Colour: render.Red},
}

// neverShipped is what a table calls the moves of a failed canary, which the record has as rolled back.
const neverShipped record.State = "neverShipped"

func (r Run) shown(state record.State) record.State {
	if r.Canary {
		return neverShipped
	}
	return state
}

func (r Run) stateText() string { return stateCells[r.shown(r.State)].Text }

// stateCounts has the number of an event's moves, or changes, in each state.
type stateCounts map[record.State]int

func (e *event) state() stateCounts {
	counts := stateCounts{}
	for _, run := range e.runs {
		for _, move := range run.Moves {
			counts[run.shown(move.State)]++
		}
	}
	for _, change := range e.changes {
		if change.Current {
			counts[record.Current]++
		} else {
			counts[record.Replaced]++
		}
	}
	return counts
}

func (c stateCounts) cell() render.Cell {
	states := slices.Sorted(maps.Keys(c))
	if len(states) == 1 {
		return stateCells[states[0]]
	}
	var parts []string
	for _, state := range states {
		parts = append(parts, fmt.Sprintf("%d %s", c[state], stateCells[state].Text))
	}
	return render.Cell{Text: strings.Join(parts, ", ")}
}

func (c stateCounts) summary() string {
	if len(c) > 1 {
		return stateCells[mixed].Text
	}
	return c.cell().Text
}

var verdictCells = map[verdict.Verdict]render.Cell{
	verdict.Passed:  {Text: "passed", Colour: render.Green},
	verdict.Failed:  {Text: "failed", Colour: render.Red},
	verdict.Unknown: {Text: "unknown", Colour: render.Yellow},
}

// verdictCell shows the worst verdict of a run. It says passed only if all that could have a verdict have passed.
func (e *event) verdictCell() render.Cell {
	counts := map[verdict.Verdict]int{}
	for i, run := range e.runs {
		if e.workloads[i].Kind != cluster.CronJobs.Kind {
			counts[run.Verdict]++
		}
	}
	switch passed, unjudged := counts[verdict.Passed], counts[""]; {
	case counts[verdict.Failed] > 0:
		return verdictCells[verdict.Failed]
	case counts[verdict.Unknown] > 0:
		return verdictCells[verdict.Unknown]
	case slices.ContainsFunc(e.runs, func(run Run) bool { return len(run.SkippedChecks) > 0 }):
		return render.Cell{Text: "checks skipped", Colour: render.Yellow}
	case passed == 0:
		return render.Cell{}
	case unjudged > 0:
		return render.Cell{Text: fmt.Sprintf("%d/%d passed", passed, passed+unjudged)}
	default:
		return verdictCells[verdict.Passed]
	}
}

func moveRows(result Result, wide bool) (rows []render.Row) {
	for _, run := range result.Data.Runs {
		for _, move := range run.Moves {
			from, to := moves.ImageCells(rollout.Container{Current: move.From, Latest: move.To}, wide)
			row := render.Texts(result.Target.String(), move.Container, from, to)
			rows = append(rows, append(row, stateCells[run.shown(move.State)], verdictCells[run.Verdict]))
		}
	}
	return rows
}
