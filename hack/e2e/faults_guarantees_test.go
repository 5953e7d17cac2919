package e2e

import (
	"regexp"

	"github.com/aymanbagabas/go-udiff"
)

// baseline is what a scenario does when nothing fails.
type baseline struct {
	// requests and dryRunRequests are patterns, as trial.requests returns them.
	requests, dryRunRequests []string
	// content is the snapshot's content afterwards.
	content string
}

func (r *trial) runUndisturbed() (b baseline) {
	before := r.snapshot()
	r.run(r.args, "--dry-run=server")
	b.dryRunRequests = r.requests()

	r.w.proxy.Reset()
	got := r.run(r.args)
	if got.code != 0 || got.changes() == 0 {
		r.t.Fatalf("an undisturbed run: %s", got.text)
	}
	b.requests = r.requests()
	after := r.snapshot()
	r.checkReport(got, before, after)
	b.content = after.content(r.namespace)
	return b
}

// testFault holds a dry run and a real run with one fault, and the run after them, to docs/guarantees.md.
func (r *trial) testFault(c faultCase, want baseline) {
	start := r.snapshot()
	r.checkDryRun(c, want, start)

	got := r.run(r.args, r.inject(c)...)
	r.expectFired(1, got)
	after := r.snapshot()
	killed := c.fault == "SIGKILL"
	if !killed {
		r.checkExitCode(c, got, after.content(r.namespace), want.content)
		r.checkReport(got, start, after)
	}

	// A run that must not be repeated is repeated only if it said that it did nothing,
	// or could not say and did nothing.
	couldNotSay := killed || got.inDoubt()
	wrote := after.versions(anyObject) != start.versions(anyObject)
	final := after
	if !r.once || got.changes() == 0 && (!couldNotSay || !wrote) {
		r.w.proxy.Reset()
		again := r.run(r.args)
		if again.code != 0 {
			r.t.Fatalf("the next run failed:\n%s", again.text)
		}
		final = r.snapshot()
		// The other writes of a killed run may still have been on their way when the snapshot was taken.
		if !killed || r.concurrency == 1 {
			r.checkReport(again, after, final)
		}
	}

	content := final.content(r.namespace)
	if got.incomplete() && !c.transient() {
		// What the first run could not see, the second records in a write of its own.
		content = generation.ReplaceAllString(content, "")
		want.content = generation.ReplaceAllString(want.content, "")
	}
	if content != want.content {
		r.t.Fatalf("after:\n%s%s", got.text, udiff.Unified("want", "got", want.content, content))
	}
	if final.versions(isBystander) != start.versions(isBystander) {
		r.t.Fatalf("an object that is not ours, or is in use, was written:\n%s", got.text)
	}
}

var generation = regexp.MustCompile(`"generation": \d+`)

func (r *trial) checkDryRun(c faultCase, want baseline, start snapshot) {
	got := r.run(r.args, append(r.inject(c), "--dry-run=server")...)
	// A dry run leaves out some requests, such as the rehearsal of a plan and the wait for a deletion.
	if c.reachedBy(want.dryRunRequests) {
		r.expectFired(1, got)
	} else {
		r.expectFired(0, got)
	}
	if r.snapshot().versions(anyObject) != start.versions(anyObject) {
		r.t.Fatalf("a dry run wrote:\n%s", got.text)
	}
	for _, item := range got.items {
		if item.Outcome == "changed" {
			r.t.Fatalf("a dry run says that it changed %s:\n%s", item.Target, got.text)
		}
	}
}

func (r *trial) checkExitCode(c faultCase, got result, content, wantContent string) {
	switch {
	case c.fault == "SIGINT":
		if got.code != 130 {
			r.t.Fatalf("exit code %d after an interrupt:\n%s", got.code, got.text)
		}
	case got.code != 0 && got.code != 1:
		r.t.Fatalf("exit code %d:\n%s", got.code, got.text)
	case got.code == 1 && c.transient() && !got.inDoubt():
		r.t.Fatalf("it gave up on a transient fault:\n%s", got.text)
	case got.code == 0 && content != wantContent && (!got.incomplete() || c.transient()):
		r.t.Fatalf("it exited 0 short of the goal:\n%s%s", got.text, udiff.Unified("want", "got", wantContent, content))
	}
}
