package e2e

import "testing"

// testHistoryFaults requires that history never writes, and never exits 0 with less than the whole answer.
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
		if (got.code == 0 || c.transient()) && (got.code != 0 || got.text != want.text) {
			t.Errorf("%s: exit code %d with:\n%s", c, got.code, got.text)
		}
	}
	if r.snapshot().versions(anyObject) != start.versions(anyObject) {
		t.Error("it wrote")
	}
}
