package render

import (
	"bytes"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const columnGap = 3

// writeAligned prints lines in kubectl's style: left-aligned, three spaces apart, no borders.
// minWidths, if set, has each column's least width, so that rows can line up with earlier ones.
func writeAligned(out io.Writer, lines [][]string, minWidths []int) error {
	var aligned bytes.Buffer
	table := tablewriter.NewTable(&aligned,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: " ", Overwrite: true}),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
	)
	for _, line := range lines {
		cells := make([]string, len(line))
		for i, cell := range line {
			// tablewriter adds the last space of the gap. It has no minimum width, so cells are padded to one.
			padding := columnGap - 1
			if minWidths != nil {
				padding += max(minWidths[i]-twwidth.Width(cell), 0)
			}
			cells[i] = cell + strings.Repeat(" ", padding)
		}
		if err := table.Append(cells); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	var trimmed strings.Builder
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(out, trimmed.String())
	return err
}
