package scale

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Step is a relative change of a count, within bounds.
type Step struct {
	amount  int64
	percent bool
	// Min and Max stop a step; they never turn it round.
	Min, Max int32
}

var stepForm = regexp.MustCompile(`^([+-]?[0-9]+)(%?)$`)

// ParseStep reads +2, -1, +50% or -25%. The step it returns is unbounded.
func ParseStep(text string) (Step, error) {
	parts := stepForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Step{}, fmt.Errorf("%q is not a whole step such as +2, -1, +50%% or -25%%", text)
	}
	amount, err := strconv.ParseInt(parts[1], 10, 32)
	if err != nil {
		return Step{}, fmt.Errorf("%q does not fit in 32 bits", text)
	}
	return Step{amount: amount, percent: parts[2] != "", Max: math.MaxInt32}, nil
}

// apply returns the new count, and what it would be without bounds. A percentage
// is rounded away from zero, so that it moves any count but zero by at least one.
func (s Step) apply(from int32) (to int32, unbounded int64) {
	change := s.amount
	if s.percent {
		hundredths := int64(from) * s.amount
		if hundredths < 0 {
			change = (hundredths - 99) / 100
		} else {
			change = (hundredths + 99) / 100
		}
	}
	unbounded = int64(from) + change
	bounded := min(max(unbounded, int64(s.Min)), int64(s.Max))
	if moved := bounded - int64(from); s.amount == 0 || moved > 0 != (s.amount > 0) {
		return from, unbounded
	}
	return int32(bounded), unbounded
}
