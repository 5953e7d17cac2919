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
