package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

const (
	ellipsis = "…"
	// A name of readableWidth can still be told from others. Below leastWidth, wrapping would read better.
	readableWidth = 20
	leastWidth    = 5
)

// narrowed returns widths that add up to a table of width, by taking from whichever column is the widest.
func narrowed(lines [][]string, columns []Column, width int) []int {
	widths := growWidths(nil, lines)
	excess := tableWidth(lines) - width
	isWhole := func(i int) bool {
		return i == len(widths)-1 ||
			slices.ContainsFunc(columns, func(c Column) bool { return c.Whole && c.Header == lines[0][i] })
	}
	shrink := func(floor int, spared func(int) bool) {
		for ; excess > 0; excess-- {
			widest := -1
			for i, w := range widths {
				if w > floor && !spared(i) && (widest < 0 || w > widths[widest]) {
					widest = i
				}
			}
			if widest < 0 {
				return
			}
			widths[widest]--
		}
	}
	none := func(int) bool { return false }
	shrink(readableWidth, isWhole)
	shrink(readableWidth, none)
	shrink(leastWidth, isWhole)
	shrink(leastWidth, none)
	return widths
}

// shortKinds are kubectl's own, so a name can still be typed as it is shown.
var shortKinds = map[string]string{
	"deployment": "deploy", "statefulset": "sts", "daemonset": "ds", "cronjob": "cj", "deploymentconfig": "dc",
}

var versionWithDigest = regexp.MustCompile(`^(\S*@[0-9a-f]{7})[0-9a-f]{5}$`)

// abbreviate shortens a workload's kind, and a version's digest, in ways that lose nothing of use.
func abbreviate(cell string) string {
	if kind, name, isNamed := strings.Cut(cell, "/"); isNamed && shortKinds[kind] != "" {
		return shortKinds[kind] + "/" + name
	}
	return versionWithDigest.ReplaceAllString(cell, "$1")
}

// painted matches a cell in colour. No other cell has an escape character in it.
var painted = regexp.MustCompile(`^(\x1b\[\d+m)(.*)(\x1b\[0m)$`)

// shorten keeps the start of a sentence or a version, and both ends of a name, as names often differ at their end.
func shorten(cell string, limit int) string {
	if twwidth.Width(cell) <= limit {
		return cell
	}
	if parts := painted.FindStringSubmatch(cell); parts != nil {
		return parts[1] + shorten(parts[2], limit) + parts[3]
	}
	room, letters := limit-twwidth.Width(ellipsis), []rune(cell)
	if strings.ContainsAny(cell, " @") {
		return string(firstWithin(letters, room)) + ellipsis
	}
	start := string(firstWithin(letters, room/3))
	slices.Reverse(letters)
	end := firstWithin(letters, room-twwidth.Width(start))
	slices.Reverse(end)
	return start + ellipsis + string(end)
}

func firstWithin(letters []rune, room int) []rune {
	for i, letter := range letters {
		room -= twwidth.Width(string(letter))
		if room < 0 {
			return letters[:i]
		}
	}
	return letters
}
