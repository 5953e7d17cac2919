package check

import (
	"context"
	"slices"
	"time"
)

const (
	// A check that repeats has failed once failureLimit of its last remembered answers have.
	failureLimit = 3
	remembered   = 10
	// passesAfterFailure in a row show that a failure was a stray one.
	passesAfterFailure = 2

	// retryPause follows any answer of a pod that leaves doubt. No pause is longer than longestPause.
	retryPause   = time.Second
	longestPause = 10 * time.Second
)

// series is the measurements of one check, on one pod or on all.
type series struct {
	check Check
	// answers are the outcomes of the last measurements that were not Unknown, the oldest first.
	answers []Outcome
	// last is the newest measurement, which was begun at lastBegun and collected at lastCollected.
	last                     Result
	lastBegun, lastCollected time.Time
	// running, if set, will bring the measurement that was begun at runningSince.
	running      chan Result
	runningSince time.Time
}

func (s *series) start(ctx context.Context, now time.Time, measure func(context.Context) Result) {
	done := make(chan Result, 1)
	s.running, s.runningSince = done, now
	go func() { done <- measure(ctx) }()
}

// collect takes in a measurement that has ended.
func (s *series) collect(now time.Time) {
	select {
	case s.last = <-s.running:
		s.running, s.lastBegun, s.lastCollected = nil, s.runningSince, now
		if s.last.Outcome != Unknown {
			s.answers = append(s.answers, s.last.Outcome)
			s.answers = s.answers[max(len(s.answers)-remembered, 0):]
		}
	default:
	}
}

// abandon waits for a measurement that has been told to end, and does not count it.
func (s *series) abandon() (last Result, wasRunning bool) {
	if s.running == nil {
		return Result{}, false
	}
	last, s.running = <-s.running, nil
	return last, true
}

func (s *series) failures() (count int) {
	for _, outcome := range s.answers {
		if outcome == Failed {
			count++
		}
	}
	return count
}

func (s *series) hasFailed() bool {
	return s.last.Outcome == Failed && (!s.check.Kind.Repeats() || s.failures() >= failureLimit)
}

// isClear reports whether the last measurement has passed, and no failure is so recent as to leave doubt.
func (s *series) isClear() bool {
	recent := s.answers[max(len(s.answers)-passesAfterFailure, 0):]
	return s.last.Outcome == Passed && !slices.Contains(recent, Failed)
}

// isDue is given the moment since which the pods have had their soak, which is zero while they have not.
func (s *series) isDue(now, soakedSince time.Time, interval time.Duration) bool {
	rested := func(pause time.Duration) bool { return s.last.Outcome == "" || now.Sub(s.lastCollected) >= pause }
	switch {
	case s.running != nil, s.hasFailed():
		return false
	case !s.check.Kind.Repeats():
		return !soakedSince.IsZero() && s.last.Outcome != Passed && rested(longestPause)
	case s.isClear():
		return rested(interval) || s.lastBegun.Before(soakedSince)
	case s.check.Kind == KindHTTP:
		return rested(retryPause)
	default:
		return rested(interval) // A query that is repeated at once reads the same samples.
	}
}

// standing passes a check that repeats only by a measurement from the end of the soak.
func (s *series) standing(soakedSince time.Time) Result {
	switch {
	case s.hasFailed():
		return s.last
	case s.last.Outcome == "" && s.running == nil:
		return s.check.result().because(Unknown, "it runs once the pods have had their soak")
	case s.last.Outcome == "":
		return s.check.result().because(Unknown, "it is running")
	case s.last.Outcome == Failed:
		return s.last.because(Unknown, "it is tried again, as %s", s.last.Message)
	case s.last.Outcome == Unknown:
		return s.last
	case !s.isClear():
		return s.last.because(Unknown, "it is tried again, as it has just failed")
	case soakedSince.IsZero(), s.check.Kind.Repeats() && s.lastBegun.Before(soakedSince):
		return s.last.because(Unknown, "it passes, and is repeated until the soak has ended")
	default:
		return s.last
	}
}
