package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// checkDetails compares the verb's own part of a report item with the objects.
func (c *reportCheck) checkDetails(verb string, item reportItem) {
	// A target that was never planned for has nothing to say.
	if len(item.Details) == 0 && !item.succeeded() && len(item.Changes) == 0 {
		return
	}
	if c.before[item.Target] == nil {
		c.failf(item.Target, "it has details, but did not exist")
		return
	}
	switch verb {
	case "scale":
		c.checkScale(item)
	case "rollout-latest", "release", "promote", "undo":
		c.checkRollout(item)
	case "freeze":
		if item.succeeded() {
			c.expect(item, item.Details, "until", field(c.after[item.Target].Object, "data", "until"))
		}
	case "expose-job":
		c.checkExpose(item)
	case "trigger-status":
		c.checkTrigger(item)
	case "prune-plans":
		c.checkPrune(item)
	default:
		c.failf(item.Target, "checkDetails does not know %s", verb)
	}
}

// expect compares one key of details, which is part of item, with what the cluster shows.
func (c *reportCheck) expect(item reportItem, details map[string]any, key, want string) {
	if got := field(details, key); got != want {
		c.failf(item.Target, "%s is %q, but the cluster shows %q", key, got, want)
	}
}

// expectIfKnown is expect for a key that an item which did not succeed may leave out.
func (c *reportCheck) expectIfKnown(item reportItem, key, want string) {
	if item.Details[key] != nil || item.succeeded() {
		c.expect(item, item.Details, key, want)
	}
}

// patched reports whether the item lists a patch of its target.
func (item reportItem) patched(subresource string) bool {
	return slices.Contains(item.Changes, reportChange{Action: "patch", Object: item.Target, Subresource: subresource})
}

func (c *reportCheck) checkScale(item reportItem) {
	before, after := c.before[item.Target], c.after[item.Target]
	c.expectIfKnown(item, "from", field(before.Object, "spec", "replicas"))
	// After a failure, to is only what was aimed at.
	if item.succeeded() || item.patched("scale") {
		c.expect(item, item.Details, "to", field(after.Object, "spec", "replicas"))
	}
	if !c.inDoubtAbout(item.Target) {
		c.expect(item, item.Details, "parked", after.GetAnnotations()["kubectl-deploy/parked-replicas"])
	}
	autoscaler := ""
	for ref, object := range c.after {
		if ref.Kind == "ScaledObject" && field(object.Object, "spec", "scaleTargetRef", "name") == item.Target.Name {
			autoscaler = "scaledobject/" + ref.Name
		}
	}
	if item.Details["autoscaler"] != nil || item.succeeded() && !c.incomplete() {
		c.expect(item, item.Details, "autoscaler", autoscaler)
	}
}

func (c *reportCheck) checkRollout(item reportItem) {
	before, after := c.before[item.Target].Object, c.after[item.Target].Object
	path := []string{"spec", "template", "spec", "containers"}
	reported := entries(item.Details, "containers")
	for _, container := range reported {
		name := field(container, "name")
		c.expect(item, container, "current", field(entryWith(entries(before, path...), "name", name), "image"))
		if container["latest"] != nil && (item.succeeded() || item.patched("")) {
			c.expect(item, container, "latest", field(entryWith(entries(after, path...), "name", name), "image"))
		}
	}
	if c.inDoubtAbout(item.Target) {
		return
	}
	c.checkRecordedRun(item)
	moved := false
	for i, container := range entries(after, path...) {
		if container["image"] != entries(before, path...)[i]["image"] {
			moved = true
			c.expect(item, entryWith(reported, "name", field(container, "name")), "latest", field(container, "image"))
		}
	}
	if restart := item.Details["restart"] == true; item.patched("") && restart == moved {
		c.failf(item.Target, "restart is %t, and whether an image moved is %t too", restart, moved)
	}
	if item.Details["revision"] != nil || item.patched("") {
		c.expect(item, item.Details, "revision", field(after, "status", "latestVersion"))
	}
}

// checkRecordedRun requires that an item names a run exactly if the workload's history has gained that run.
func (c *reportCheck) checkRecordedRun(item reportItem) {
	newest := lastRunOf(c.after[item.Target])
	if newest == lastRunOf(c.before[item.Target]) {
		newest = ""
	}
	c.expect(item, item.Details, "run", newest)
}

func lastRunOf(workload *unstructured.Unstructured) string {
	var history struct{ Runs []struct{ ID string } }
	_ = json.Unmarshal([]byte(workload.GetAnnotations()["kubectl-deploy/history"]), &history) // It may have none.
	if len(history.Runs) == 0 {
		return ""
	}
	return history.Runs[0].ID
}

func (c *reportCheck) checkExpose(item reportItem) {
	described := map[objectRef]bool{}
	for _, port := range entries(item.Details, "ports") {
		ref := objectRef{
			APIVersion: field(port, "object", "apiVersion"),
			Kind:       field(port, "object", "kind"),
			Namespace:  field(port, "object", "namespace"),
			Name:       field(port, "object", "name"),
		}
		described[ref] = true
		switch {
		case c.inDoubtAbout(ref):
		case c.after[ref] == nil:
			c.failf(ref, "it is among the ports, but does not exist")
		case ref.Kind == "Service":
			c.checkServicePort(item, port, ref)
		default:
			c.checkIngressPort(item, port, ref)
		}
	}
	if !item.succeeded() || c.incomplete() {
		return
	}
	for ref, object := range c.after {
		if metav1.IsControlledBy(object, c.before[item.Target]) && !described[ref] {
			c.failf(ref, "it exposes the target, but is not among the ports")
		}
	}
}

func (c *reportCheck) checkServicePort(item reportItem, port map[string]any, ref objectRef) {
	service := c.after[ref].Object
	declared := entryWith(entries(service, "spec", "ports"), "port", field(port, "port"))
	for _, key := range []string{"port", "name", "protocol", "nodePort"} {
		c.expect(item, port, key, field(declared, key))
	}
	c.expect(item, port, "service", ref.Name)
	if field(service, "spec", "clusterIP") == "None" {
		c.expect(item, port, "type", "Headless")
	} else {
		c.expect(item, port, "type", field(service, "spec", "type"))
	}
}

func (c *reportCheck) checkIngressPort(item reportItem, port map[string]any, ref objectRef) {
	_, host, _ := strings.Cut(field(port, "address"), "://")
	paths := entries(entryWith(entries(c.after[ref].Object, "spec", "rules"), "host", host), "http", "paths")
	if len(paths) == 0 {
		c.failf(ref, "it has no rule for %q", host)
		return
	}
	c.expect(item, port, "service", field(paths[0], "backend", "service", "name"))
	c.expect(item, port, "port", field(paths[0], "backend", "service", "port", "number"))
}

func (c *reportCheck) checkTrigger(item reportItem) {
	before, after := c.before[item.Target].Object, c.after[item.Target].Object
	ready := func(trigger map[string]any) string {
		return field(entryWith(entries(trigger, "status", "conditions"), "type", "Ready"), "status")
	}
	c.expectIfKnown(item, "broker", field(before, "spec", "broker"))
	c.expectIfKnown(item, "storedReady", ready(before))
	if item.succeeded() {
		c.expect(item, item.Details, "computedReady", ready(after))
		c.expect(item, item.Details, "subscriberUri", field(after, "status", "subscriberUri"))
	}
}

func (c *reportCheck) checkPrune(item reportItem) {
	before := c.before[item.Target].Object
	nameKey, refKey := "plan", "servicePlanRef"
	if item.Target.Kind == "ServiceClass" {
		nameKey, refKey = "class", "serviceClassRef"
	}
	c.expect(item, item.Details, nameKey, field(before, "spec", "externalName"))
	c.expect(item, item.Details, "broker", field(before, "spec", "serviceBrokerName"))
	if item.Details["kept"] != nil && c.after[item.Target] == nil {
		c.failf(item.Target, "it is said to be kept, but is gone")
	}
	if item.Details["instances"] == nil && !item.succeeded() {
		return
	}
	holders := 0
	for ref, object := range c.before {
		if ref.Kind == "ServiceInstance" && field(object.Object, "spec", refKey, "name") == item.Target.Name {
			holders++
			c.expect(item, entryWith(entries(item.Details, "holders"), "name", ref.Name), "name", ref.Name)
		}
	}
	c.expect(item, item.Details, "instances", fmt.Sprint(holders))
}
