package render

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// Column is one column of a verb's table.
type Column struct {
	Header string
	// Names marks the column that names the target, where that may not be the first.
	Names bool
	// Wide columns appear only with -o wide.
	Wide bool
	// HideOrder, if set, is the column's turn to be left out when the table is wider than the terminal.
	HideOrder int
	// Whole columns are the last to be cut short when leaving others out is not enough. So is the last column.
	Whole bool
	// AfterWrite, if set, is the header on a terminal once something has been written.
	AfterWrite string
	// AfterTime marks the column before which --watch puts the time in a pipe. By default that is the last.
	AfterTime bool
}

// Cell is one value in a table. Its text is escaped when it is printed.
type Cell struct {
	Text   string
	Colour Colour
}

// Row has one cell per column, wide ones included.
type Row []Cell

// Texts returns a row of plain cells.
func Texts(texts ...string) Row {
	row := make(Row, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

var outcomeColours = map[reconcile.Outcome]Colour{
	reconcile.Changed: Green,
	reconcile.Planned: Cyan,
	reconcile.Failed:  Red,
	reconcile.Skipped: Yellow,
}

// OutcomeCell returns text in the colour of an outcome.
func OutcomeCell(outcome reconcile.Outcome, text string) Cell {
	return Cell{Text: text, Colour: outcomeColours[outcome]}
}

// UnwrittenCell is the result of a target that failed before any change was known to be made.
func UnwrittenCell(findings []reconcile.Finding) Cell {
	if reconcile.InDoubt(findings) {
		return OutcomeCell(reconcile.Failed, "unknown")
	}
	return OutcomeCell(reconcile.Failed, "not written")
}

// View is how a verb's results look.
type View[D any] struct {
	// Noun is what the summary counts, in the singular.
	Noun    string
	Columns []Column
	Rows    func(result reconcile.Result[D], wide bool) []Row
	// Tree, if set, adds a tree under the table for each result that has branches.
	Tree func(result reconcile.Result[D]) []Branch
	// CountAs, if set, names what a result counts as in the summary, in place of its outcome.
	CountAs func(result reconcile.Result[D]) string
	// Details returns the verb's part of a report.
	Details func(data D) any
	// Line, if set, is what the verb's own output format prints for a result.
	Line func(result reconcile.Result[D]) string
	// Page, if set, is what that format prints in place of a Line for each.
	Page func(results []reconcile.Result[D]) string
	// Regroup, if set, returns what the table and the summary show in place of one result per target.
	Regroup func(results []reconcile.Result[D]) []reconcile.Result[D]
	// Merged says that such a row can stand for several contexts and namespaces, which then get no column.
	Merged bool
	// Commands, if set, returns those that would act on the rows. They end the output.
	Commands func(rows []reconcile.Result[D]) []string
	// Diff, if set, returns what --diff prints for a target that changes, in place of the diffs of objects.
	Diff func(result reconcile.Result[D]) string
	// RunID, if set, returns the ID under which a target's changes were recorded, if they were.
	RunID func(data D) string
	// Caption, if set, returns lines to go under the table, or nothing.
	Caption func(results []reconcile.Result[D]) string
	// Hint, if set, returns advice to go under the table, on stderr, or nothing.
	Hint func(results []reconcile.Result[D]) string
	// Unmet, if set, is what --exit-code asks about, in place of pending changes and faults.
	Unmet func(results []reconcile.Result[D]) bool
	// Empty, if set, says that there are no results. It is told how many objects the verb left out,
	// and may return nothing for the usual words.
	Empty func(found int) string
	// QuietAfterWrite says that --watch has no news when a target that it has written turns out unchanged.
	QuietAfterWrite bool
	// Relevant, if set, picks the results that are worth showing to someone who did not ask about their target.
	Relevant func(result reconcile.Result[D]) bool
}

// IsEmpty reports whether results make a table with no row.
func (v View[D]) IsEmpty(results []reconcile.Result[D]) bool {
	return len(results) == 0 || v.Regroup != nil && v.Empty != nil && len(v.Regroup(results)) == 0
}

// Table prints only the table of results, and nothing if there are none.
func Table[D any](p *Printer, view View[D], results []reconcile.Result[D]) error {
	if len(results) == 0 {
		return nil
	}
	if slices.ContainsFunc(results, hasWritten) {
		view.Columns = p.afterWrite(view.Columns)
	}
	lines := tableLines(p, view, results)
	layout := p.layOut(lines, view.Columns)
	if err := writeAligned(p.Out, layout.apply(lines), nil); err != nil {
		return err
	}
	p.mentionLosses(layout)
	return printTrees(p, view, results)
}

func hasWritten[D any](result reconcile.Result[D]) bool {
	return !result.Previewed && len(result.Applied) > 0
}

// afterWrite leaves a pipe's headers as they are, since a script may look for them.
func (p *Printer) afterWrite(columns []Column) []Column {
	if !printers.IsTerminal(p.Out) {
		return columns
	}
	columns = slices.Clone(columns)
	for i, column := range columns {
		columns[i].Header = cmp.Or(column.AfterWrite, column.Header)
	}
	return columns
}

func tableLines[D any](p *Printer, view View[D], results []reconcile.Result[D]) (lines [][]string) {
	if view.Merged {
		plain := *p
		plain.Contexts, plain.Namespaces = false, false
		p = &plain
	}
	if !p.NoHeaders {
		headers := make(Row, len(view.Columns))
		for i, column := range view.Columns {
			headers[i].Text = column.Header
		}
		lines = append(lines, p.line("CONTEXT", "NAMESPACE", view.Columns, headers))
	}
	for _, result := range results {
		for _, row := range rowsOf(view, result, p.Wide) {
			lines = append(lines, p.line(result.Context, result.Target.Namespace, view.Columns, row))
		}
	}
	return lines
}

// rowsOf gives one row to a context that has failed, and to a kind that could not be listed.
func rowsOf[D any](view View[D], result reconcile.Result[D], wide bool) []Row {
	switch {
	case result.IsContextFailure() && view.Merged:
		return failedRow(view.Columns, "["+result.Context+"]", "context failed")
	case result.IsContextFailure():
		return failedRow(view.Columns, "", "context failed")
	case result.IsUnlistedKind():
		return failedRow(view.Columns, result.Target.String(), "cannot be listed")
	default:
		return view.Rows(result, wide)
	}
}

// failedRow has the name in the column of names, and the failure in the last column that is always shown.
func failedRow(columns []Column, name, failure string) []Row {
	row := make(Row, len(columns))
	row[max(slices.IndexFunc(columns, func(column Column) bool { return column.Names }), 0)].Text = name
	for i, column := range slices.Backward(columns) {
		if !column.Wide && column.HideOrder == 0 {
			row[i] = OutcomeCell(reconcile.Failed, failure)
			break
		}
	}
	return []Row{row}
}

func (p *Printer) line(context, namespace string, columns []Column, row Row) []string {
	line := make([]string, 0, len(row)+2)
	if p.Contexts {
		line = append(line, p.cell(Cell{Text: context}))
	}
	if p.Namespaces {
		line = append(line, p.cell(Cell{Text: namespace}))
	}
	for i, cell := range row {
		if p.Wide || !columns[i].Wide {
			line = append(line, p.cell(cell))
		}
	}
	return line
}

func (p *Printer) cell(cell Cell) string {
	if strings.TrimSpace(cell.Text) == "" {
		return "-" // An empty cell would shift the fields that awk sees.
	}
	return p.outPainter.paint(cell.Colour, p.text(cell.Text))
}
