package e2e

import (
	"strings"
	"testing"
)

// testHistoryFaults requires that history never writes, and never exits 0 with less than the whole answer,
// unless it says what a role keeps from it.
func testHistoryFaults(t *testing.T, w *workspace, seed string) {
	t.Parallel()
	r := newTrial(t, w, scenario{objects: twoDeployments, prepare: "release $APP:1", concurrency: 1})
	start, want := r.snapshot(), r.run("history")
	if want.code != 0 || len(want.items) != 2 {
		t.Fatalf("an undisturbed run: %s", want.text)
	}
	cases := faultCasesFor(r.requests())
	if !*allFaults {
		cases = sampleOf(cases, sampleSize, randomFor(t, seed))
	}
	for _, c := range cases {
		got := r.run("history", r.inject(c)...)
		r.expectFired(1, got)
		if c.fault == "403" && got.incomplete() {
			continue
		}
		if (got.code == 0 || c.transient()) && (got.code != 0 || got.text != want.text) {
			t.Errorf("%s: exit code %d with:\n%s", c, got.code, got.text)
		}
	}
	if r.snapshot().versions(anyObject) != start.versions(anyObject) {
		t.Error("it wrote")
	}
}

// testWaitFaults requires that wait never writes, never passes a workload that is not up, and never fails one that is.
func testWaitFaults(t *testing.T, w *workspace, seed string) {
	t.Parallel()
	const args = "wait --all --soak=0 --timeout=1s"
	down := strings.Replace(stagedDeployment, "availableReplicas: 1", "availableReplicas: 0", 1)
	down = strings.Replace(down, `status: "True"`, `status: "False"`, 1)
	for objects, wantCode := range map[string]int{stagedDeployment: 0, down: 1} {
		r := newTrial(t, w, scenario{objects: objects, concurrency: 1})
		start, want := r.snapshot(), r.run(args)
		if want.code != wantCode || len(want.items) != 1 {
			t.Fatalf("an undisturbed run: %s", want.text)
		}
		cases := faultCasesFor(r.requests())
		if !*allFaults {
			cases = sampleOf(cases, sampleSize, randomFor(t, seed))
		}
		for _, c := range cases {
			got := r.run(args, r.inject(c)...)
			if wantCode != 0 && got.code == 0 || wantCode == 0 && strings.Contains(got.text, `"verdict": "failed"`) {
				t.Errorf("%s: exit code %d with:\n%s", c, got.code, got.text)
			}
		}
		if r.snapshot().versions(anyObject) != start.versions(anyObject) {
			t.Error("it wrote")
		}
	}
}
