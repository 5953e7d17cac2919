package render

import (
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"k8s.io/cli-runtime/pkg/printers"
)

// layout is how a table is made to fit a terminal.
type layout struct {
	hidden []string
	// abbreviates says that kinds and digests get their short forms.
	abbreviates bool
	// limits, if set, has the most that each of the remaining columns may take.
	limits []int
}

// layOut fits a table that a person reads on a terminal. lines start with the headers.
func (p *Printer) layOut(lines [][]string, columns []Column) layout {
	if p.Wide || p.NoHeaders || !printers.IsTerminal(p.Out) {
		return layout{}
	}
	return fit(lines, columns, Width(p.Out))
}

// fit first leaves out spare columns, then abbreviates, and then cuts the widest cells short.
func fit(lines [][]string, columns []Column, width int) layout {
	l := layout{hidden: columnsToDrop(lines, columns, width)}
	l.abbreviates = tableWidth(l.apply(lines)) > width
	if rest := l.apply(lines); tableWidth(rest) > width {
		l.limits = narrowed(rest, columns, width)
	}
	return l
}

func (l layout) apply(lines [][]string) [][]string {
	lines = without(lines, l.hidden)
	if l.limits == nil && !l.abbreviates {
		return lines
	}
	cut := make([][]string, len(lines))
	for row, line := range lines {
		for column, cell := range line {
			cell = abbreviate(cell)
			if l.limits != nil {
				cell = shorten(cell, l.limits[column])
			}
			cut[row] = append(cut[row], cell)
		}
	}
	return cut
}

func (p *Printer) mentionLosses(l layout) {
	switch {
	case len(l.hidden) > 0:
		p.Line("(no room for %s; -o wide shows everything)", strings.Join(l.hidden, ", "))
	case l.limits != nil:
		p.Line("(some cells are cut short; -o wide shows everything)")
	}
}

// columnsToDrop gives up spare columns until the table is no wider than width, or none is left.
func columnsToDrop(lines [][]string, columns []Column, width int) (hidden []string) {
	spares := slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return c.HideOrder == 0 || c.Wide })
	slices.SortFunc(spares, func(a, b Column) int { return a.HideOrder - b.HideOrder })
	for _, spare := range spares {
		if tableWidth(without(lines, hidden)) > width {
			hidden = append(hidden, spare.Header)
		}
	}
	// Giving up a wide column may have made room for a narrow one that went before it.
	for i := len(hidden) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(hidden), i, i+1); tableWidth(without(lines, fewer)) <= width {
			hidden = fewer
		}
	}
	return hidden
}

// without returns lines, which start with the headers, less the hidden columns.
func without(lines [][]string, hidden []string) [][]string {
	if len(hidden) == 0 {
		return lines
	}
	rest := make([][]string, len(lines))
	for row, line := range lines {
		for column, cell := range line {
			if !slices.Contains(hidden, lines[0][column]) {
				rest[row] = append(rest[row], cell)
			}
		}
	}
	return rest
}

func tableWidth(lines [][]string) int {
	total := -columnGap
	for _, width := range growWidths(nil, lines) {
		total += width + columnGap
	}
	return total
}

// growWidths returns the widths of columns that hold lines as well.
func growWidths(widths []int, lines [][]string) []int {
	for _, line := range lines {
		if widths == nil {
			widths = make([]int, len(line))
		}
		for i, cell := range line {
			widths[i] = max(widths[i], twwidth.Width(cell))
		}
	}
	return widths
}
