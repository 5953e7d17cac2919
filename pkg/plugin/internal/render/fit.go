package render

import (
	"slices"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// fit leaves out spare columns until a table with headers is no wider than width. If that cannot be done, it keeps them all.
func fit(lines [][]string, columns []Column, width int) (fitted [][]string, hidden []string) {
	spares := slices.DeleteFunc(slices.Clone(columns), func(column Column) bool { return column.Spare == 0 })
	slices.SortFunc(spares, func(a, b Column) int { return a.Spare - b.Spare })
	for fitted = lines; tableWidth(fitted) > width; spares = spares[1:] {
		if len(spares) == 0 {
			return lines, nil
		}
		fitted, hidden = withoutColumn(fitted, slices.Index(fitted[0], spares[0].Header)), append(hidden, spares[0].Header)
	}
	return fitted, hidden
}

func withoutColumn(lines [][]string, column int) (rest [][]string) {
	for _, line := range lines {
		rest = append(rest, slices.Concat(line[:column], line[column+1:]))
	}
	return rest
}

func tableWidth(lines [][]string) int {
	total := -columnGap
	for _, width := range widen(nil, lines) {
		total += width + columnGap
	}
	return total
}

// widen returns the widths of columns that hold lines as well.
func widen(widths []int, lines [][]string) []int {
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
