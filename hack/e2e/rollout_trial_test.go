package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// rolloutTrial is a rolloutScenario whose workloads are up on the earlier image, while their tag names the newer.
// It has a workspace of its own, so that trials can run side by side.
type rolloutTrial struct {
	*trial
	broken         bool
	earlier, newer string
}

func newRolloutTrial(t *testing.T, box *sandbox.Sandbox, s rolloutScenario) *rolloutTrial {
	w := faultWorkspace(t, box)
	pushImage := func(content string, options ...string) string {
		image, err := registry.NewImage(content, options...)
		must(t, err)
		digest, err := w.registry.Push("app:1", image)
		must(t, err)
		return w.registry.Host + "/app:1@" + digest
	}
	r := &rolloutTrial{broken: s.broken, earlier: pushImage("earlier")}
	if s.broken {
		r.newer = pushImage("newer", "broken")
	} else {
		r.newer = pushImage("newer")
	}
	r.trial = newTrial(t, w, scenario{
		objects:     strings.ReplaceAll(s.objects, "$EARLIER", r.earlier),
		args:        cmp.Or(s.verb, "rollout-latest") + " " + s.targets + " " + rolloutFlags,
		concurrency: 1,
	})
	must(t, poll(func() error { return r.observe().upOn(r.earlier) }))
	return r
}

// rolloutState is a trial's workloads and their pods at one moment.
type rolloutState struct{ workloads, pods snapshot }

func (r *rolloutTrial) observe() rolloutState {
	return rolloutState{
		workloads: r.snapshotOf("deployments.v1.apps", "statefulsets.v1.apps", "cronjobs.v1.batch"),
		pods:      r.snapshotOf("pods.v1."),
	}
}

// upOn returns an error unless every template has the image, and the scenario's one pod is ready on it.
func (s rolloutState) upOn(image string) error {
	for ref, workload := range s.workloads {
		if imageOf(workload) != image {
			return fmt.Errorf("%s has %s, not %s", ref, imageOf(workload), image)
		}
		status, _, _ := unstructured.NestedMap(workload.Object, "status")
		seen := field(status, "observedGeneration") == fmt.Sprint(workload.GetGeneration())
		if ref.Kind != "CronJob" && (!seen || field(status, "availableReplicas") != "1") {
			return fmt.Errorf("%s is not available: %v", ref, status)
		}
	}
	pods := s.livePods()
	if len(pods) != 1 {
		return fmt.Errorf("there are %d pods", len(pods))
	}
	ready := field(entryWith(entries(pods[0].Object, "status", "conditions"), "type", "Ready"), "status")
	if imageOf(pods[0]) != image || ready != "True" {
		return fmt.Errorf("%s runs %s, and Ready is %q", refOf(pods[0]), imageOf(pods[0]), ready)
	}
	return nil
}

// livePods returns those that are not being deleted.
func (s rolloutState) livePods() (pods []*unstructured.Unstructured) {
	for _, pod := range s.pods {
		if pod.GetDeletionTimestamp() == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (s rolloutState) hasPodOn(image string) bool {
	for _, pod := range s.livePods() {
		if imageOf(pod) == image {
			return true
		}
	}
	return false
}

// imageOf returns the image of the one container of a pod or a workload.
func imageOf(object *unstructured.Unstructured) string {
	path := []string{"spec", "template", "spec", "containers"}
	switch object.GetKind() {
	case "Pod":
		path = []string{"spec", "containers"}
	case "CronJob":
		path = append([]string{"spec", "jobTemplate"}, path...)
	}
	return field(entries(object.Object, path...)[0], "image")
}

func rejectedIn(workload *unstructured.Unstructured) string {
	return workload.GetAnnotations()["rejected.kubectl-deploy/app"]
}
