package e2e

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// result is what one run of the plugin said.
type result struct {
	code  int
	text  string
	items []reportItem
}

type reportItem struct {
	Target   objectRef
	Outcome  string
	Changes  []reportChange
	Findings []struct {
		Code   string
		Object objectRef
	}
	Details map[string]any
}

type reportChange struct {
	Action      string
	Object      objectRef
	Subresource string
}

func (item reportItem) succeeded() bool {
	return item.Outcome == "changed" || item.Outcome == "unchanged"
}

// changes counts those that the report lists, Events aside.
func (got result) changes() (count int) {
	for _, item := range got.items {
		for _, change := range item.Changes {
			if change.Object.Kind != "Event" {
				count++
			}
		}
	}
	return count
}

// objectsWith returns the objects of the findings that have one of codes.
func (got result) objectsWith(codes ...string) (objects []objectRef) {
	for _, item := range got.items {
		for _, finding := range item.Findings {
			if slices.Contains(codes, finding.Code) {
				objects = append(objects, finding.Object)
			}
		}
	}
	return objects
}

// inDoubt reports whether the run says that it cannot tell whether some write happened.
func (got result) inDoubt() bool { return len(got.objectsWith("OutcomeUnknown")) > 0 }

// inDoubtAbout is inDoubt for the writes to one object.
func (got result) inDoubtAbout(ref objectRef) bool {
	return slices.Contains(got.objectsWith("OutcomeUnknown"), ref)
}

// incomplete reports whether the run says that there is something it could not check or record.
func (got result) incomplete() bool {
	return len(got.objectsWith("NotChecked", "CausesNotRecorded")) > 0
}

// reportCheck compares a report with the cluster before and after the run.
type reportCheck struct {
	result
	before, after snapshot
	problems      []string
}

func (r *trial) checkReport(got result, before, after snapshot) {
	r.t.Helper()
	c := &reportCheck{result: got, before: before, after: after}
	c.checkChanges()
	for _, item := range got.items {
		c.checkDetails(strings.Fields(r.args)[0], item)
	}
	if len(c.problems) > 0 {
		r.t.Fatalf("the report does not match the cluster:\n%s\n%s", strings.Join(c.problems, "\n"), got.text)
	}
}

func (c *reportCheck) failf(ref objectRef, format string, args ...any) {
	c.problems = append(c.problems, ref.String()+": "+fmt.Sprintf(format, args...))
}

// checkChanges requires that each listed change happened, and that nothing else did unless the report is in doubt.
func (c *reportCheck) checkChanges() {
	listed := map[objectRef][]string{}
	all := maps.Clone(c.before)
	maps.Copy(all, c.after)
	for _, item := range c.items {
		if item.Outcome != "failed" && (item.Outcome == "changed") != (len(item.Changes) > 0) {
			c.failf(item.Target, "it is %s, with %d changes", item.Outcome, len(item.Changes))
		}
		for _, change := range item.Changes {
			write := strings.TrimSpace(change.Action + " " + change.Subresource)
			listed[change.Object] = append(listed[change.Object], write)
			all[change.Object] = nil
		}
	}
	for _, ref := range all.sortedRefs() {
		happened := writesBetween(c.before[ref], c.after[ref])
		for _, write := range listed[ref] {
			if !slices.Contains(happened, write) {
				c.failf(ref, "%q is listed, but the cluster shows %q", write, happened)
			}
		}
		for _, write := range happened {
			if !slices.Contains(listed[ref], write) && !c.mayBeUnlisted(ref, write) {
				c.failf(ref, "%q happened, but the report lists %q", write, listed[ref])
			}
		}
	}
}

// mayBeUnlisted reports whether a finding says that a write was tried without a known result.
func (c *reportCheck) mayBeUnlisted(ref objectRef, write string) bool {
	switch {
	case c.inDoubtAbout(ref):
		return true
	case ref.Kind == "Event":
		return len(c.objectsWith("EventNotRecorded")) > 0
	default:
		return write == "patch status" && slices.Contains(c.objectsWith("CausesNotRecorded"), ref)
	}
}

// writesBetween returns the writes, as "ACTION [SUBRESOURCE]", that lead from one state of an object to another.
func writesBetween(before, after *unstructured.Unstructured) (writes []string) {
	switch {
	case before == nil && after == nil:
		return nil
	case before == nil:
		return []string{"create"}
	case after == nil:
		return []string{"delete"}
	case before.GetUID() != after.GetUID():
		return []string{"delete", "create"}
	}
	old, current := splitByWrite(before), splitByWrite(after)
	for _, write := range slices.Sorted(maps.Keys(old)) {
		if !reflect.DeepEqual(old[write], current[write]) {
			writes = append(writes, write)
		}
	}
	return writes
}

// splitByWrite divides an object into the parts that each kind of patch can change.
func splitByWrite(object *unstructured.Unstructured) map[string]any {
	rest := object.DeepCopy()
	rest.SetManagedFields(nil)
	rest.SetResourceVersion("")
	rest.SetGeneration(0)
	replicas := field(rest.Object, "spec", "replicas")
	unstructured.RemoveNestedField(rest.Object, "spec", "replicas")
	// A DeploymentConfig's latestVersion is written with the object itself, though it is in the status.
	version := field(rest.Object, "status", "latestVersion")
	unstructured.RemoveNestedField(rest.Object, "status", "latestVersion")
	status, _, _ := unstructured.NestedMap(rest.Object, "status")
	if len(status) == 0 {
		status = nil
	}
	delete(rest.Object, "status")
	return map[string]any{"patch": []any{rest.Object, version}, "patch scale": replicas, "patch status": status}
}
