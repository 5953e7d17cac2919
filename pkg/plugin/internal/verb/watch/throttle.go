package watch

import (
	"sync"
	"time"
)

const (
	// freeWrites is how many writes to one target may follow each other without a pause.
	freeWrites = 8
	firstPause = 5 * time.Second
	// quietPeriod is how long, beyond twice its pause, a target must need no write for its count to start over.
	quietPeriod = time.Minute
)

// throttle slows the writes to a target that something else keeps changing back. The zero value is ready to use.
type throttle struct {
	mu      sync.Mutex
	streaks map[key]streak
	holds   map[key]hold
}

// streak is a run of writes with no quiet period between them.
type streak struct {
	writes int
	last   time.Time
}

func (s streak) pause() time.Duration {
	if s.writes < freeWrites {
		return 0
	}
	return min(firstPause<<min(s.writes-freeWrites, 10), maxBackOff)
}

func (t *throttle) wrote(target key, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.streaks == nil {
		t.streaks = map[key]streak{}
	}
	delete(t.holds, target)
	s := t.streaks[target]
	if now.Sub(s.last) > 2*s.pause()+quietPeriod {
		s.writes = 0
	}
	t.streaks[target] = streak{writes: s.writes + 1, last: now}
}

// delay returns how long the next write has to wait.
func (t *throttle) delay(target key, now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.streaks[target]
	return max(s.last.Add(s.pause()).Sub(now), 0)
}

func (t *throttle) forget(target key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.streaks, target)
	delete(t.holds, target)
}

// hold keeps a write that was taken back from being made again at once, which would take the target down for good.
// It is for one goal, so a fix does not wait.
type hold struct {
	goal  string
	times int
	until time.Time
}

// maxDoublings lets a hold grow to eight intervals.
const maxDoublings = 3

func (t *throttle) hold(target key, goal string, now time.Time, interval time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holds == nil {
		t.holds = map[key]hold{}
	}
	times := 0
	if earlier := t.holds[target]; earlier.goal == goal {
		times = earlier.times
	}
	t.holds[target] = hold{goal: goal, times: times + 1, until: now.Add(interval << min(times, maxDoublings))}
}

func (t *throttle) heldFor(target key, goal string, now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held := t.holds[target]; held.goal == goal {
		return max(held.until.Sub(now), 0)
	}
	return 0
}
