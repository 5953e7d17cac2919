package rollout

import (
	"fmt"
	"strings"
	"testing"
)

func TestSize(t *testing.T) {
	for _, c := range []struct {
		text            string
		workloads, want int
	}{{"3", 10, 3}, {"25%", 10, 2}, {"25%", 3, 1}, {"100%", 7, 7}, {"1%", 1000, 10}} {
		if size, err := ParseShare(c.text); err != nil || size.of(c.workloads) != c.want {
			t.Errorf("%s of %d: got %d (%v), want %d", c.text, c.workloads, size.of(c.workloads), err, c.want)
		}
	}
	for _, text := range []string{"0", "-1", "0%", "101%", "%", "1.5", "2%%", "half"} {
		if _, err := ParseShare(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzParseShare(f *testing.F) {
	for _, text := range []string{"3", " 25% ", "100%", "101%", "0", "+07", "2%%", "9223372036854775808"} {
		f.Add(text, uint16(10))
	}
	f.Fuzz(func(t *testing.T, text string, workloads uint16) {
		size, err := ParseShare(text)
		if (err != nil) != (size == Share{}) {
			t.Fatalf("%q gave %+v, %v", text, size, err)
		}
		if err != nil {
			return
		}
		plain := fmt.Sprint(size.count)
		if size.percent {
			plain += "%"
		}
		if strings.TrimLeft(strings.TrimSpace(text), "+0") != plain {
			t.Errorf("%q was read as %s", text, plain)
		}
		if got := size.of(int(workloads)); got < 1 || size.percent && got > max(int(workloads), 1) {
			t.Errorf("%s of %d is %d", plain, workloads, got)
		}
	})
}
