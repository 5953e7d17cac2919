package rollout

import (
	"fmt"
	"strconv"
	"strings"
)

// BatchSize says how many workloads of a cluster roll at once. The zero value is all of them.
type BatchSize struct {
	count   int
	percent bool
}

// ParseBatchSize reads a count such as 3, or a share such as 25%.
func ParseBatchSize(text string) (BatchSize, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	count, err := strconv.Atoi(digits)
	if err != nil || count < 1 || percent && count > 100 {
		return BatchSize{}, fmt.Errorf("%q is neither a count of at least 1, nor a share from 1%% to 100%%", text)
	}
	return BatchSize{count: count, percent: percent}, nil
}

// of rounds a share down, as it is a limit, but never to nothing.
func (s BatchSize) of(workloads int) int {
	switch {
	case s.count == 0:
		return max(workloads, 1)
	case s.percent:
		return max(workloads*s.count/100, 1)
	default:
		return s.count
	}
}
