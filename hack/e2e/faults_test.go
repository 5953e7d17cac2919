package e2e

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

var (
	allFaults = flag.Bool("all-faults", false, "break every request with every fault, not only a sample")
	givenSeed = flag.String("fault-seed", os.Getenv("FAULT_SEED"), "what picks the sample, in place of the commit")
)

// sampleSize is how many fault cases of each scenario an ordinary run tries.
const sampleSize = 4

// TestFaults runs without controllers, so that every difference in the cluster is the plugin's doing.
func TestFaults(t *testing.T) {
	t.Parallel()
	seed := faultSeed()
	t.Logf("repeat these trials with -fault-seed=%s", seed)
	box := startSandbox(t, sandbox.Options{NoControllers: true})
	must(t, box.Load(t.Context(), "", brokenAggregatedAPI))
	for _, s := range scenarios {
		s.concurrency = 1
		t.Run(s.name, func(t *testing.T) { testScenario(t, box, s, seed) })
		if s.bulk {
			concurrent := s
			concurrent.concurrency = 4
			t.Run(s.name+" concurrently", func(t *testing.T) { testScenario(t, box, concurrent, seed) })
		}
	}
	t.Run("history", func(t *testing.T) { testHistoryFaults(t, faultWorkspace(t, box), seed) })
	t.Run("wait", func(t *testing.T) { testWaitFaults(t, faultWorkspace(t, box), seed) })
	t.Run("an expired continue token", func(t *testing.T) {
		t.Parallel()
		testExpiredContinueToken(t, faultWorkspace(t, box))
	})
}

// brokenAggregatedAPI is an API whose Service does not exist, as a removed metrics server leaves behind.
const brokenAggregatedAPI = `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.broken.example.com}
spec:
  group: broken.example.com
  version: v1
  groupPriorityMinimum: 1
  versionPriority: 1
  service: {namespace: default, name: absent}
`

// faultSeed is the commit unless one is given, so that each commit tries another sample and can repeat it.
func faultSeed() string {
	if *givenSeed != "" {
		return *givenSeed
	}
	commit, err := exec.Command("git", "rev-parse", "HEAD").Output()
	if err != nil {
		return "no-commit"
	}
	return strings.TrimSpace(string(commit))
}

// randomFor returns a generator that depends only on the seed and the test's name, whichever other tests run.
func randomFor(t *testing.T, seed string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed + t.Name()))))
}

// sampleOf shuffles cases, and returns the first few.
func sampleOf(cases []faultCase, size int, random *rand.Rand) []faultCase {
	random.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:size]
}

func faultWorkspace(t *testing.T, box *sandbox.Sandbox) *workspace {
	w, err := newWorkspace(box, t.TempDir())
	must(t, err)
	t.Cleanup(w.close)
	w.pushedForTrials, err = w.registry.Push("app:1", registry.Image{})
	must(t, err)
	return w
}

func testScenario(t *testing.T, box *sandbox.Sandbox, s scenario, seed string) {
	t.Parallel()
	w := faultWorkspace(t, box)
	// The first run meets the broken API with a cold discovery cache, and warms that.
	newTrial(t, w, s).runUndisturbed()
	baseline := newTrial(t, w, s).runUndisturbed()

	cases := faultCasesFor(baseline.requests)
	rounds := 10
	if !*allFaults {
		cases = sampleOf(cases, sampleSize, randomFor(t, seed))
		rounds = 1
	}
	for _, c := range cases {
		t.Run(c.String(), func(t *testing.T) { newTrial(t, w, s).testFault(c, baseline) })
	}
	for range rounds {
		t.Run("competing writer", func(t *testing.T) {
			newTrial(t, w, s).testCompetingEdits(randomFor(t, seed), baseline)
		})
	}
	for _, name := range s.rescaled {
		t.Run("competing scale of "+name, func(t *testing.T) { newTrial(t, w, s).testCompetingScale(name) })
	}
}

func testExpiredContinueToken(t *testing.T, w *workspace) {
	const beyondOnePage = 510
	const pool = "{apiVersion: sandbox.example.com/v1, kind: Pool, metadata: {name: p%d}, spec: {size: {wanted: 1}}}"
	var pools strings.Builder
	for i := range beyondOnePage {
		fmt.Fprintf(&pools, "---\n"+pool+"\n", i)
	}
	r := newTrial(t, w, scenario{objects: pools.String(), concurrency: 1})
	r.inject(faultCase{fault: "410", pattern: "continue="})
	got := r.run("scale pools --all --replicas=2 --dry-run")
	r.expectFired(1, got)
	if got.code != 0 || got.changes() != beyondOnePage {
		t.Errorf("exit code %d with %d changes", got.code, got.changes())
	}
	if pages := strings.Count(strings.Join(r.requests(), " "), "/pools("); pages != 4 {
		t.Errorf("%d pages were asked for, not both twice", pages)
	}
}
