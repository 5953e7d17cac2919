package render

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestColumnsAlignByWhatIsSeen(t *testing.T) {
	var out strings.Builder
	lines := [][]string{{"NAME", "RESULT"}, {"日本語", "a b"}, {painter(true).paint(Red, "x"), "c"}}
	if err := writeAligned(&out, lines); err != nil || out.String() != "NAME     RESULT\n日本語   a b\n\x1b[31mx\x1b[0m        c\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestSpareColumnsGoInTurn(t *testing.T) {
	columns := []Column{{Header: "A"}, {Header: "B", Spare: 2}, {Header: "C", Spare: 1}}
	lines := [][]string{{"A", "B", "C"}, {"aaaa", "bb", "c"}}
	for width, want := range map[int]string{13: "aaaa bb c", 12: "aaaa bb", 8: "aaaa", 2: "aaaa"} {
		if got := strings.Join(without(lines, overflow(lines, columns, width))[1], " "); got != want {
			t.Errorf("in %d columns: got %q, want %q", width, got, want)
		}
	}
}

func TestEscape(t *testing.T) {
	if got, want := Escape("é \x1b[2J\r\n\t\u009b\u202e\xff"), `é \x1b[2J\r\n\t\u009b\u202e`+"\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkTable(b *testing.B) {
	for b.Loop() {
		lines := make([][]string, 10_000)
		for i := range lines {
			lines[i] = []string{fmt.Sprint("deployment/web-", i), "app", "1@0123456789ab", "1@0123456789ab", "registry/digest", "up to date"}
		}
		if err := writeAligned(io.Discard, lines); err != nil {
			b.Fatal(err)
		}
	}
}
