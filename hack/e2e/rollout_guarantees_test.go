package e2e

import (
	"fmt"
	"slices"
	"strings"
)

// rolloutRun is what one run said, with the cluster before and after it.
type rolloutRun struct {
	result
	before, after rolloutState
}

// writesTo counts the run's writes of an image to a workload. Each adds an entry to its history.
func (run rolloutRun) writesTo(ref objectRef) int {
	return len(recordedRuns(run.after.workloads[ref])) - len(recordedRuns(run.before.workloads[ref]))
}

// observeRun runs the scenario's command, and holds it to what no fault excuses.
func (r *rolloutTrial) observeRun(flags ...string) rolloutRun {
	run := rolloutRun{before: r.observe()}
	run.result = r.run(r.args, flags...)
	run.after = r.observe()
	for ref, workload := range run.after.workloads {
		onNewer := imageOf(workload) == r.newer
		switch {
		case r.broken && run.code == 0 && (onNewer || run.writesTo(ref) > 0):
			r.t.Fatalf("it exited 0 for a broken image in %s:\n%s", ref, run.text)
		case !r.broken && rejectedIn(workload) != "":
			r.t.Fatalf("a good image was rejected in %s:\n%s", ref, run.text)
		case r.broken && onNewer && newestRun(workload)["verdict"] == "passed",
			!r.broken && newestRun(workload)["verdict"] == "failed":
			r.t.Fatalf("%s has stored the wrong verdict: %v\n%s", ref, newestRun(workload), run.text)
		case !r.broken && r.rolledBack(run, ref) && !r.refusesWrite:
			r.t.Fatalf("a good image was rolled back in %s:\n%s", ref, run.text)
		}
	}
	return run
}

// rolledBack reports whether the cluster shows that a run took a workload back.
func (r *rolloutTrial) rolledBack(run rolloutRun, ref objectRef) bool {
	return run.writesTo(ref) > 0 && imageOf(run.after.workloads[ref]) == r.earlier
}

// atGoal returns an error unless a good image is up, or a broken one is rejected and the earlier one is up.
func (r *rolloutTrial) atGoal(state rolloutState) error {
	if !r.broken {
		return state.upOn(r.newer)
	}
	for ref, workload := range state.workloads {
		// One whose write was refused has never had the image.
		if rejectedIn(workload) != r.newer && (len(recordedRuns(workload)) > 0 || ref.Kind != "CronJob") {
			return fmt.Errorf("%s has %s, and rejects %q", ref, imageOf(workload), rejectedIn(workload))
		}
	}
	return state.upOn(r.earlier)
}

// runUndisturbed requires that a run without faults reaches the goal, from wherever the trial stands.
func (r *rolloutTrial) runUndisturbed() rolloutRun {
	r.w.proxy.Reset()
	run := r.observeRun()
	err := r.atGoal(run.after)
	if err != nil {
		r.t.Fatalf("an undisturbed run ended short of the goal: %v\n%s", err, run.text)
	}
	for ref, workload := range run.after.workloads {
		if ref.Kind != "CronJob" && !r.broken && newestRun(workload)["verdict"] != "passed" {
			r.t.Fatalf("an undisturbed run has not stored that %s passed:\n%s", ref, run.text)
		}
	}
	// A broken image is a failure of the run that has to take it back, and of any that is told to ship it.
	wantCode := 0
	if r.broken && strings.HasPrefix(r.args, "release") {
		wantCode = 1
	}
	for ref := range run.after.workloads {
		if r.rolledBack(run, ref) {
			wantCode = 1
		}
	}
	if run.code != wantCode {
		r.t.Fatalf("an undisturbed run exited %d, not %d:\n%s", run.code, wantCode, run.text)
	}
	r.checkRolloutReport(run)
	return run
}

// testFault holds a run with one fault, and the run after it, to docs/guarantees.md.
func (r *rolloutTrial) testFault(c faultCase) {
	r.refusesWrite = c.fault == "403" && c.atWrite() && strings.Contains(r.args, "--atomic")
	run := r.observeRun(r.inject(c)...)
	r.refusesWrite = false
	r.expectFired(1, run.result)
	if c.fault != "SIGKILL" {
		r.checkEnding(c, run)
		r.checkRolloutReport(run)
	}
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("before that, the run with the fault exited %d:\n%s", run.code, run.text)
		}
	})
	r.runUndisturbed()
}

func (r *rolloutTrial) checkEnding(c faultCase, run rolloutRun) {
	short := r.atGoal(run.after)
	switch {
	case c.fault == "SIGINT":
		if run.code != 130 {
			r.t.Fatalf("exit code %d after an interrupt:\n%s", run.code, run.text)
		}
	case run.code != 0 && run.code != 1:
		r.t.Fatalf("exit code %d:\n%s", run.code, run.text)
	case run.code == 0 && short != nil:
		r.t.Fatalf("it exited 0 short of the goal: %v\n%s", short, run.text)
	case c.transient() && !run.inDoubt() && (short != nil || run.code == 1 && !r.broken):
		r.t.Fatalf("it gave up on a transient fault: %v\n%s", short, run.text)
	}
	if run.code != 0 {
		r.checkOwed(run)
	}
}

// checkOwed requires that a run which ended early says whether it leaves a rollback to be made or finished.
func (r *rolloutTrial) checkOwed(run rolloutRun) {
	owed := run.objectsWith("RollbackOwed")
	for ref, workload := range run.after.workloads {
		if run.inDoubtAbout(ref) {
			continue
		}
		onNewer := imageOf(workload) == r.newer
		// A CronJob follows the workload beside it. A warning about that will do, and if that was
		// never written, there is no verdict to follow.
		excused := ref.Kind == "CronJob" && (len(owed) > 0 || run.changes() == run.writesTo(ref))
		passed := slices.ContainsFunc(run.items, func(item reportItem) bool {
			return item.Target == ref && item.Details["verdict"] == "passed"
		})
		blocked := ref.Kind == "StatefulSet" && !onNewer && run.after.hasPodOn(r.newer)
		switch {
		case onNewer && !slices.Contains(owed, ref) && !excused && !passed:
			r.t.Fatalf("%s is left on the newer image, but no rollback is said to be owed:\n%s", ref, run.text)
		case !onNewer && slices.Contains(owed, ref):
			r.t.Fatalf("%s has the earlier image, but a rollback is said to be owed:\n%s", ref, run.text)
		case blocked && !slices.Contains(run.objectsWith("RollbackUnfinished"), ref):
			r.t.Fatalf("%s still has its broken pod, but its rollback is not called unfinished:\n%s", ref, run.text)
		}
	}
}
