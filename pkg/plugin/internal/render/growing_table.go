package render

import (
	"slices"
	"time"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"k8s.io/cli-runtime/pkg/printers"
)

// growingTable prints rows as they come. Those that are printed cannot be moved,
// so when a column has to widen, the headers come again and the rows below line up with them.
type growingTable struct {
	printer *Printer
	columns []Column
	// widest has the widest cell that each column has had, which is all that a layout depends on.
	widest []string
	layout layout
	widths []int
}

// add prints lines, which start with the headers unless there are to be none.
func (t *growingTable) add(lines [][]string, now time.Time) error {
	p := t.printer
	if p.NoHeaders {
		t.widths = growWidths(t.widths, lines)
		return writeAligned(p.Out, lines, t.widths)
	}
	lines = t.withTime(lines, now)
	sample := [][]string{lines[0], t.widen(lines)}
	layout := p.layOut(sample, t.columns)
	widths := growWidths(nil, layout.apply(sample))
	lines = layout.apply(lines)
	if t.widths != nil && slices.Equal(layout.hidden, t.layout.hidden) &&
		slices.Equal(allButLast(widths), allButLast(t.widths)) {
		lines = lines[1:]
	} else if !slices.Equal(layout.hidden, t.layout.hidden) || (layout.limits == nil) != (t.layout.limits == nil) {
		p.mentionLosses(layout)
	}
	t.layout, t.widths = layout, widths
	return writeAligned(p.Out, lines, widths)
}

// allButLast leaves out the column whose width moves no other.
func allButLast(widths []int) []int { return widths[:len(widths)-1] }

func (t *growingTable) widen(lines [][]string) []string {
	if t.widest == nil {
		t.widest = make([]string, len(lines[0]))
	}
	for _, line := range lines {
		for i, cell := range line {
			if twwidth.Width(cell) > twwidth.Width(t.widest[i]) {
				t.widest[i] = cell
			}
		}
	}
	return t.widest
}

// withTime starts a terminal's rows with the time of day. In a pipe, a row must still start
// with its object and end with its result for the scripts that match on those, so the time goes between.
func (t *growingTable) withTime(lines [][]string, now time.Time) [][]string {
	position, stamp := 0, now.Format(time.TimeOnly)
	if !printers.IsTerminal(t.printer.Out) {
		position, stamp = len(lines[0])-1, now.UTC().Format(time.RFC3339)
		if i := slices.IndexFunc(t.columns, func(column Column) bool { return column.AfterTime }); i >= 0 {
			position = slices.Index(lines[0], t.columns[i].Header)
		}
	}
	timed := [][]string{slices.Insert(lines[0], position, "TIME")}
	for _, line := range lines[1:] {
		timed = append(timed, slices.Insert(line, position, stamp))
	}
	return timed
}
