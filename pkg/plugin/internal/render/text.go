// Package render shows results: as tables, objects, a report, diffs and live progress.
package render

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/cli-runtime/pkg/printers"
)

// Escape makes text from a cluster or registry safe for one line of a terminal or a CI log.
// Control and direction-changing characters, newlines too, are spelt out, and so is what a runner takes for a command.
func Escape(text string) string {
	text = escapeControls(text)
	if strings.Contains(text, "##") {
		text = runnerCommands.Replace(text)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, ":", `\x3a`, 1)
	}
	return text
}

// GitHub's and Azure's runners obey these anywhere in a line. GitHub's also obeys :: at the start of one.
var (
	runnerCommands       = strings.NewReplacer("##[", `#\x23[`, "##vso[", `#\x23vso[`)
	runnerCommandsInJSON = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`)
)

func escapeControls(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	var escaped strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		if unicode.IsGraphic(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return escaped.String()
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// EscapeLines is Escape for text whose line breaks are our own.
func EscapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

var longDigest = regexp.MustCompile(`(sha(?:256|512):[0-9a-f]{12})[0-9a-f]{52,}`)

// ShortenDigests cuts every digest in text to twelve digits.
func ShortenDigests(text string) string {
	if !strings.Contains(text, "sha") {
		return text // Most cells have no digest, and the regexp would copy them.
	}
	return longDigest.ReplaceAllString(text, "$1")
}

// Count returns "1 workload" or "2 workloads".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// FirstOf names the first of the distinct names, and counts the rest. It has no space, so that it stays one field.
func FirstOf(names []string, wide bool) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if wide || len(names) <= 1 {
		return strings.Join(names, ",")
	}
	return fmt.Sprintf("%s,+%d", names[0], len(names)-1)
}

// Colour is an ANSI text colour.
type Colour string

// The colours in use.
const (
	Plain  Colour = ""
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
	bold   Colour = "1"
)

// painter colours text, if its stream is a terminal that wants colour.
type painter bool

func painterFor(stream io.Writer) painter { return painter(printers.AllowsColorOutput(stream)) }

func (p painter) paint(colour Colour, text string) string {
	if !p || colour == Plain {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}
