package rollout

import "testing"

func TestSize(t *testing.T) {
	for _, c := range []struct {
		text            string
		workloads, want int
	}{{"3", 10, 3}, {"25%", 10, 2}, {"25%", 3, 1}, {"100%", 7, 7}, {"1%", 1000, 10}} {
		if size, err := ParseBatchSize(c.text); err != nil || size.of(c.workloads) != c.want {
			t.Errorf("%s of %d: got %d (%v), want %d", c.text, c.workloads, size.of(c.workloads), err, c.want)
		}
	}
	for _, text := range []string{"0", "-1", "0%", "101%", "%", "1.5", "2%%", "half"} {
		if _, err := ParseBatchSize(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
