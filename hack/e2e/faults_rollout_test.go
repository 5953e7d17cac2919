package e2e

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
)

// rolloutSampleSize is how many fault cases of each rollout scenario an ordinary run tries.
const rolloutSampleSize = 2

// To a read, a lost reply is the same as a cut.
var (
	rolloutReadFaults  = []string{"403", "429", "500", "hang", "cut", "SIGINT", "SIGKILL"}
	rolloutWriteFaults = slices.Concat(rolloutReadFaults, []string{"lost:cut", "lost:504"})
)

// TestFaultsInRollouts breaks the requests of waits and rollbacks, with the controllers and the node running.
func TestFaultsInRollouts(t *testing.T) {
	t.Parallel()
	seed := faultSeed()
	t.Logf("repeat these trials with -fault-seed=%s", seed)
	box := fullSandbox(t)
	for _, s := range rolloutScenarios {
		t.Run(s.name, func(t *testing.T) { testRolloutScenario(t, box, s, seed) })
	}
}

func testRolloutScenario(t *testing.T, box *sandbox.Sandbox, s rolloutScenario, seed string) {
	t.Parallel()
	requests := undisturbedRequests(t, box, s)
	for _, part := range s.focus {
		if !strings.Contains(strings.Join(requests, "\n"), part) {
			t.Fatalf("no request has %q, among:\n%s", part, strings.Join(requests, "\n"))
		}
	}
	random := randomFor(t, seed)
	cases := s.faultCases(requests, random)
	if !*allFaults {
		cases = sampleOf(cases, rolloutSampleSize, random)
	}
	for _, c := range cases {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			newRolloutTrial(t, box, s).testFault(c)
		})
	}
}

// undisturbedRequests returns the requests that every run of a scenario sends, as patterns.
func undisturbedRequests(t *testing.T, box *sandbox.Sandbox, s rolloutScenario) []string {
	const attempts = 5
	for range attempts {
		r := newRolloutTrial(t, box, s)
		got := r.runUndisturbed()
		// A write that conflicts with a controller's adds requests, which another run need not send.
		verdicts := got.after.withPods()
		if s.firstWave != "" && !s.broken {
			verdicts++ // The first wave stores its verdict, and later that the whole run has passed.
		}
		if len(r.w.pluginRequests(proxy.Request.Writes)) == got.changes()+verdicts {
			return r.dependableRequests()
		}
	}
	t.Fatalf("each of %d undisturbed runs sent more writes than its changes and verdicts", attempts)
	return nil
}

// dependableRequests is trial.requests with watches told from lists. It has only the first of each watch and
// log read: the watch after a last look may be cancelled before it is sent, and one read of a log may be enough.
func (r *rolloutTrial) dependableRequests() (patterns []string) {
	for _, line := range r.w.pluginRequests(proxy.Request.FromPlugin) {
		isWatch := strings.HasSuffix(line, "watch=true")
		pattern := r.pathPattern(line) + `\?.*timeout=\w+$`
		if isWatch {
			pattern = r.pathPattern(line) + `\?.*watch=true$`
		}
		onlyFirst := isWatch || strings.Contains(line, "/log?")
		if !onlyFirst || !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	return patterns
}

// faultCases pairs each request in the scenario's focus with every fault,
// and each other request with an interrupt and one more.
func (s rolloutScenario) faultCases(requests []string, random *rand.Rand) (cases []faultCase) {
	for ofRequest := range slices.Chunk(faultCasesFor(requests), len(faultNames)) {
		faults := rolloutReadFaults
		if ofRequest[0].atWrite() {
			faults = rolloutWriteFaults
		}
		ofRequest = slices.DeleteFunc(ofRequest, func(c faultCase) bool { return !slices.Contains(faults, c.fault) })
		inFocus := slices.ContainsFunc(s.focus, func(part string) bool {
			return strings.Contains(ofRequest[0].pattern, part)
		})
		if inFocus {
			cases = append(cases, ofRequest...)
			continue
		}
		interrupt := slices.IndexFunc(ofRequest, func(c faultCase) bool { return c.fault == "SIGINT" })
		cases = append(cases, ofRequest[interrupt])
		cases = append(cases, sampleOf(slices.Delete(ofRequest, interrupt, interrupt+1), 1, random)...)
	}
	return cases
}
