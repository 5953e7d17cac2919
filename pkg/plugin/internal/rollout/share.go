package rollout

import (
	"fmt"
	"strconv"
	"strings"
)

// Share is a count or a percentage, of workloads or of pods.
type Share struct {
	count   int
	percent bool
}

// ParseShare reads a count such as 3, or a share such as 25%.
func ParseShare(text string) (Share, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	count, err := strconv.Atoi(digits)
	if err != nil || count < 1 || percent && count > 100 {
		return Share{}, fmt.Errorf("%q is neither a count of at least 1, nor a share from 1%% to 100%%", text)
	}
	return Share{count: count, percent: percent}, nil
}

// IsSet tells a Share from the zero value.
func (s Share) IsSet() bool { return s.count > 0 }

// atLeast rounds up.
func (s Share) atLeast(whole int) int {
	if s.percent {
		return (whole*s.count + 99) / 100
	}
	return s.count
}

// of rounds down, as for a limit, but never to nothing. The zero Share is the whole.
func (s Share) of(workloads int) int {
	switch {
	case s.count == 0:
		return max(workloads, 1)
	case s.percent:
		return max(workloads*s.count/100, 1)
	default:
		return s.count
	}
}
