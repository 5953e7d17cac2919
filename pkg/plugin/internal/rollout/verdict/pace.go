package verdict

import "time"

// pace knows how fast a rollout's pods have been coming up, by our own clock.
type pace struct {
	// most is the highest count of new pods that were up. One that comes and goes is no progress.
	most               int
	lastGain, lastLook time.Time
	longestGap         time.Duration
}

func (p *pace) observe(up int, now time.Time) {
	p.lastLook = now
	switch {
	case p.lastGain.IsZero():
		p.most, p.lastGain = up, now
	case up > p.most:
		p.longestGap = max(p.longestGap, now.Sub(p.lastGain))
		p.most, p.lastGain = up, now
	}
}

// advancing reports whether the next pod is not yet overdue, going by those before it.
func (p *pace) advancing() bool { return p.lastLook.Sub(p.lastGain) < 2*p.longestGap }
