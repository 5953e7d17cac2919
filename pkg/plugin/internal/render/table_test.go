package render

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

func TestColumnsAlignByWhatIsSeen(t *testing.T) {
	var out strings.Builder
	lines := [][]string{{"NAME", "RESULT"}, {"日本語", "a b"}, {painter(true).paint(Red, "x"), "c"}}
	const want = "NAME     RESULT\n日本語   a b\n\x1b[31mx\x1b[0m        c\n"
	if err := writeAligned(&out, lines, nil); err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestColumnsKeepTheirMinimumWidths(t *testing.T) {
	var out strings.Builder
	lines := [][]string{{painter(true).paint(Red, "日"), "wider", "c"}}
	const want = "\x1b[31m日\x1b[0m      wider   c\n"
	if err := writeAligned(&out, lines, []int{5, 2, 9}); err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestSpareColumnsGoInTurn(t *testing.T) {
	columns := []Column{{Header: "A"}, {Header: "B", HideOrder: 2}, {Header: "C", HideOrder: 1}}
	lines := [][]string{{"A", "B", "C"}, {"aaaa", "bb", "c"}}
	for width, want := range map[int]string{13: "aaaa bb c", 12: "aaaa bb", 8: "aaaa c", 2: "aaaa"} {
		if got := strings.Join(without(lines, columnsToDrop(lines, columns, width))[1], " "); got != want {
			t.Errorf("in %d columns: got %q, want %q", width, got, want)
		}
	}
}

func TestAnyTableFitsEightyColumns(t *testing.T) {
	texts := rapid.Custom(func(t *rapid.T) string {
		// Left to itself, rapid draws mostly short texts, which fit anyway.
		length := 69 - rapid.IntRange(0, 69).Draw(t, "shorter by")
		return "x" + rapid.StringOfN(rapid.RuneFrom([]rune("ab-/ @日")), length, length, -1).Draw(t, "text")
	})
	cells := rapid.OneOf(texts, rapid.StringMatching("x[ab/ @日-]{0,20}"))
	rapid.Check(t, func(t *rapid.T) {
		columns, lines := make([]Column, rapid.IntRange(1, 9).Draw(t, "columns")), make([][]string, 4)
		for i := range columns {
			columns[i] = Column{
				Header:    fmt.Sprint("H", i),
				HideOrder: rapid.SampledFrom([]int{0, i}).Draw(t, "hide order"),
				Whole:     rapid.Bool().Draw(t, "whole"),
			}
			lines[0] = append(lines[0], columns[i].Header)
			for row := 1; row < len(lines); row++ {
				lines[row] = append(lines[row], painter(row == 1).paint(Red, cells.Draw(t, "cell")))
			}
		}
		if fitted := fit(lines, columns, 80).apply(lines); tableWidth(fitted) > 80 {
			t.Fatalf("%q takes %d columns", fitted, tableWidth(fitted))
		}
	})
}

func TestShorten(t *testing.T) {
	for cell, want := range map[string]string{
		"deployment/shop-frontend-eu":     "depl…ntend-eu",
		"1.4.1@95ebabec32be":              "1.4.1@95ebab…",
		"\x1b[31mfailed: unsigned\x1b[0m": "\x1b[31mfailed: unsi…\x1b[0m",
		"fits":                            "fits",
	} {
		if got := shorten(cell, 13); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEscape(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"é \x1b[2J\r\n\t\u009b\u202e\xff", `é \x1b[2J\r\n\t\u009b\u202e` + "\ufffd"},
		{"plain ~", "plain ~"},
		{"a\x1f", `a\x1f`},
		{"a\x7f", `a\x7f`},
	} {
		if got := Escape(c.text); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func BenchmarkTable(b *testing.B) {
	for b.Loop() {
		lines := make([][]string, 10_000)
		for i := range lines {
			lines[i] = []string{
				fmt.Sprint("deployment/web-", i),
				"app",
				"1@0123456789ab",
				"1@0123456789ab",
				"registry/digest",
				"up to date",
			}
		}
		if err := writeAligned(io.Discard, lines, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func TestANarrowColumnStaysWhereOnlyAWideOneMustGo(t *testing.T) {
	columns := []Column{{Header: "RUN"}, {Header: "USER", HideOrder: 1}, {Header: "REASON", HideOrder: 2}}
	lines := [][]string{{"RUN", "USER", "REASON"}, {"k7x2m9qd", "ci", strings.Repeat("x", 90)}}
	if hidden := strings.Join(columnsToDrop(lines, columns, 80), " "); hidden != "REASON" {
		t.Errorf("hidden are %q", hidden)
	}
}
