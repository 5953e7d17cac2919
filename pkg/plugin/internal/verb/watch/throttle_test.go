package watch

import (
	"slices"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestThrottleSlowsAFightAndForgetsIt(t *testing.T) {
	var p throttle
	var delays []float64
	now := time.Unix(0, 0)
	for range 16 {
		delay := p.delay(key{}, now)
		delays, now = append(delays, delay.Seconds()), now.Add(delay)
		p.wrote(key{}, now)
	}
	if want := []float64{0, 0, 0, 0, 0, 0, 0, 0, 5, 10, 20, 40, 80, 160, 300, 300}; !slices.Equal(delays, want) {
		t.Errorf("waited %v seconds, want %v", delays, want)
	}
	now = now.Add(12 * time.Minute)
	p.wrote(key{}, now)
	if p.delay(key{}, now) != 0 {
		t.Error("a write after twelve quiet minutes still counts as part of the fight")
	}
}

func TestThrottleLeavesSteadyReleasesAlone(t *testing.T) {
	var p throttle
	for i := range 100 {
		now := time.Unix(int64(i)*90, 0)
		p.wrote(key{}, now)
		if p.delay(key{}, now) != 0 {
			t.Fatalf("release %d is held back", i)
		}
	}
}

func TestAWriteThatWasTakenBackIsHeldForLongerEachTime(t *testing.T) {
	var held throttle
	now := time.Now()
	for _, want := range []time.Duration{1, 2, 4, 8, 8} {
		held.hold(key{}, "app:2", now, time.Minute)
		if got := held.heldFor(key{}, "app:2", now); got != want*time.Minute {
			t.Errorf("held for %s, want %d minutes", got, want)
		}
	}
	another := key{ref: cluster.Ref{Name: "another"}}
	held.wrote(another, now)
	if held.heldFor(key{}, "app:2", now) == 0 || held.heldFor(another, "app:2", now) != 0 {
		t.Error("the hold is not for its own target alone")
	}
	held.wrote(key{}, now)
	if got := held.heldFor(key{}, "app:2", now); got != 0 {
		t.Errorf("held for %s after a write that stood", got)
	}
}

func TestAHoldIsForTheImageThatFailed(t *testing.T) {
	var held throttle
	now := time.Now()
	for range 4 {
		held.hold(key{}, "app:2", now, time.Minute)
	}
	if got := held.heldFor(key{}, "app:3", now); got != 0 {
		t.Errorf("a fix waits for %s", got)
	}
	held.hold(key{}, "app:3", now, time.Minute)
	if got := held.heldFor(key{}, "app:3", now); got != time.Minute {
		t.Errorf("after its first failure, it waits for %s", got)
	}
}
