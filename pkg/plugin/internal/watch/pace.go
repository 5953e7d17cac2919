package watch

import (
	"sync"
	"time"
)

const (
	// freeWrites is how many writes to one target may follow each other without a pause.
	freeWrites = 8
	firstPause = 5 * time.Second
	// calm is how long, beyond twice its pause, a target must need no write for its count to start over.
	calm = time.Minute
)

// pace slows the writes to a target that something else keeps changing back. The zero value is ready to use.
type pace struct {
	mu      sync.Mutex
	streaks map[key]streak
}

// streak is a run of writes with no calm between them.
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

func (p *pace) wrote(target key, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.streaks == nil {
		p.streaks = map[key]streak{}
	}
	s := p.streaks[target]
	if now.Sub(s.last) > 2*s.pause()+calm {
		s.writes = 0
	}
	p.streaks[target] = streak{writes: s.writes + 1, last: now}
}

// delay returns how long the next write has to wait.
func (p *pace) delay(target key, now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.streaks[target]
	return max(s.last.Add(s.pause()).Sub(now), 0)
}

func (p *pace) forget(target key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.streaks, target)
}
