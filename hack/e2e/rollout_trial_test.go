package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// rolloutTrial is a rolloutScenario whose workloads are up on the earlier image, while their tag names the newer.
// It has a workspace of its own, so that trials can run side by side.
type rolloutTrial struct {
	*trial
	broken         bool
	earlier, newer string
	// refusesWrite says that a write is refused for good, after which --atomic takes back a good image too.
	refusesWrite bool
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
		staged:      strings.ReplaceAll(s.firstWave, "$EARLIER", r.earlier),
		args:        cmp.Or(s.verb, "rollout-latest") + " " + s.targets + " " + rolloutFlags,
		concurrency: 1,
	})
	if s.firstWave != "" {
		r.addContexts()
	}
	must(t, poll(func() error { return r.observe().upOn(r.earlier) }))
	return r
}

// addContexts names the trial's two namespaces staging and prod. Both go through its one proxy.
func (r *rolloutTrial) addContexts() {
	file := filepath.Join(r.w.home, "kubeconfig")
	kubeconfig, err := clientcmd.LoadFromFile(file)
	must(r.t, err)
	for name, namespace := range map[string]string{"staging": r.staging, "prod": r.namespace} {
		kubeconfig.Contexts[name] = kubeconfig.Contexts[kubeconfig.CurrentContext].DeepCopy()
		kubeconfig.Contexts[name].Namespace = namespace
	}
	must(r.t, clientcmd.WriteToFile(*kubeconfig, file))
}

// rolloutState is a trial's workloads and their pods at one moment.
type rolloutState struct{ workloads, pods snapshot }

func (r *rolloutTrial) observe() rolloutState {
	state := rolloutState{workloads: snapshot{}, pods: snapshot{}}
	for _, namespace := range []string{r.namespace, r.staging} {
		if namespace != "" {
			in := &trial{t: r.t, w: r.w, namespace: namespace}
			workloads := in.snapshotOf("deployments.v1.apps", "statefulsets.v1.apps", "cronjobs.v1.batch")
			maps.Copy(state.workloads, workloads)
			maps.Copy(state.pods, in.snapshotOf("pods.v1."))
		}
	}
	return state
}

// withPods counts the workloads that have a pod, and so get a verdict.
func (s rolloutState) withPods() (count int) {
	for ref := range s.workloads {
		if ref.Kind != "CronJob" {
			count++
		}
	}
	return count
}

// upOn returns an error unless every template has the image, and each workload's one pod is ready on it.
func (s rolloutState) upOn(image string) error {
	for ref, workload := range s.workloads {
		if imageOf(workload) != image {
			return fmt.Errorf("%s has %s, not %s", ref, imageOf(workload), image)
		}
		status, _, _ := unstructured.NestedMap(workload.Object, "status")
		observed, _, _ := unstructured.NestedInt64(status, "observedGeneration")
		// Storing a verdict gives a Deployment one more generation, which a busy controller may not have seen yet.
		if ref.Kind == "Deployment" && newestRun(workload)["verdict"] != nil {
			observed++
		}
		if ref.Kind != "CronJob" && (observed < workload.GetGeneration() || field(status, "availableReplicas") != "1") {
			return fmt.Errorf("%s is not available: %v", ref, status)
		}
	}
	pods := s.livePods()
	if len(pods) != s.withPods() {
		return fmt.Errorf("there are %d pods", len(pods))
	}
	for _, pod := range pods {
		ready := field(entryWith(entries(pod.Object, "status", "conditions"), "type", "Ready"), "status")
		if imageOf(pod) != image || ready != "True" {
			return fmt.Errorf("%s runs %s, and Ready is %q", refOf(pod), imageOf(pod), ready)
		}
	}
	return nil
}

// recordedRuns returns the entries of a workload's history, the newest first.
func recordedRuns(workload *unstructured.Unstructured) []map[string]any {
	var history struct{ Runs []map[string]any }
	_ = json.Unmarshal([]byte(workload.GetAnnotations()["kubectl-deploy/history"]), &history) // There may be none.
	return history.Runs
}

func newestRun(workload *unstructured.Unstructured) map[string]any {
	return append(recordedRuns(workload), nil)[0]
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
