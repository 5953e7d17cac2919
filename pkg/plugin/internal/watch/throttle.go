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
}
