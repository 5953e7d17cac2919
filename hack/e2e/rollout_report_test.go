package e2e

import (
	"slices"
	"strings"
)

// checkRolloutReport compares a report with the workloads and pods before and after the run.
func (r *rolloutTrial) checkRolloutReport(run rolloutRun) {
	r.t.Helper()
	c := &reportCheck{result: run.result, before: run.before.workloads, after: run.after.workloads}
	for _, ref := range c.after.sortedRefs() {
		// A workload that the report leaves out must be one that nothing happened to.
		item := reportItem{Target: ref}
		index := slices.IndexFunc(run.items, func(item reportItem) bool { return item.Target == ref })
		if index >= 0 {
			item = run.items[index]
		}
		if !run.inDoubtAbout(ref) {
			r.checkListedChanges(c, run, item)
			r.checkVerdict(c, run, item)
		}
	}
	if len(c.problems) > 0 {
		r.t.Fatalf("the report does not match the cluster:\n%s\n%s", strings.Join(c.problems, "\n"), run.text)
	}
}

func (r *rolloutTrial) checkListedChanges(c *reportCheck, run rolloutRun, item reportItem) {
	ref := item.Target
	happened := slices.Repeat([]reportChange{{Action: "patch", Object: ref}}, run.writesTo(ref))
	if ref.Kind == "StatefulSet" {
		pod := objectRef{APIVersion: "v1", Kind: "Pod", Namespace: ref.Namespace, Name: ref.Name + "-0"}
		// The controller never replaces a broken pod, so if one has gone, the plugin deleted it.
		hadBrokenPod := run.before.hasPodOn(r.newer) || r.rolledBack(run, ref)
		if r.broken && hadBrokenPod && !run.after.hasPodOn(r.newer) && !run.inDoubtAbout(pod) {
			happened = append(happened, reportChange{Action: "delete", Object: pod})
		}
	}
	if !slices.Equal(item.Changes, happened) {
		c.failf(ref, "the report lists %v, but the cluster shows %v", item.Changes, happened)
	}
}

func (r *rolloutTrial) checkVerdict(c *reportCheck, run rolloutRun, item reportItem) {
	ref := item.Target
	container := entryWith(entries(item.Details, "containers"), "name", "app")
	blamed := container["blamed"] == true
	if blamed && !r.broken {
		c.failf(ref, "a good image is blamed")
	}
	if !r.rolledBack(run, ref) {
		c.expect(item, item.Details, "rolledBack", "")
		c.expect(item, container, "restored", "")
		if rejectedIn(c.after[ref]) != rejectedIn(c.before[ref]) {
			c.failf(ref, "what it rejects has changed without a rollback")
		}
		return
	}
	c.expect(item, item.Details, "rolledBack", "true")
	c.expect(item, container, "restored", imageOf(c.after[ref]))
	if blamed != (rejectedIn(c.after[ref]) == r.newer) {
		c.failf(ref, "blamed is %t, but it rejects %q", blamed, rejectedIn(c.after[ref]))
	}
}
