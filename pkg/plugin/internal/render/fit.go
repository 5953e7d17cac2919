package render

import (
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"k8s.io/cli-runtime/pkg/printers"
)

// toHide names the columns that a terminal has no room for. lines start with the headers.
func (p *Printer) toHide(lines [][]string, columns []Column) []string {
	if p.Wide || p.NoHeaders || !printers.IsTerminal(p.Out) {
		return nil
	}
	return columnsToDrop(lines, columns, Width(p.Out))
}

func (p *Printer) mentionHidden(hidden []string) {
	if len(hidden) > 0 {
		p.Line("(no room for %s; -o wide shows everything)", strings.Join(hidden, ", "))
	}
}

// columnsToDrop gives up spare columns until the table is no wider than width, or none is left.
func columnsToDrop(lines [][]string, columns []Column, width int) (hidden []string) {
	spares := slices.DeleteFunc(slices.Clone(columns), func(column Column) bool { return column.HideOrder == 0 })
	slices.SortFunc(spares, func(a, b Column) int { return a.HideOrder - b.HideOrder })
	for _, spare := range spares {
		if tableWidth(without(lines, hidden)) > width {
			hidden = append(hidden, spare.Header)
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
