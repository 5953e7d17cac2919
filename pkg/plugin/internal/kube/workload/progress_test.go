package workload

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func object(t *testing.T, kind cluster.Type, spec, status string) cluster.Object {
	return fixture.Object(t, fmt.Sprintf(`
apiVersion: %s
kind: %s
metadata: {name: web, generation: 2}
spec: {%s}
status: {%s}`, kind.Resource.GroupVersion(), kind.Kind, spec, status))
}

const deadline = `conditions: [
  {type: Progressing, reason: ProgressDeadlineExceeded, lastUpdateTime: '2026-01-01T00:00:00Z'}]`

func TestRolloutProgress(t *testing.T) {
	widgets := cluster.NewType("example.com/v1", "Widget", "widgets")
	for _, c := range []struct {
		kind         cluster.Type
		spec, status string
		want         State
	}{
		{
			cluster.Deployments,
			"",
			"observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1",
			Pending,
		},
		{
			cluster.Deployments,
			"",
			"observedGeneration: 2, replicas: 2, updatedReplicas: 1, availableReplicas: 1",
			Pending,
		},
		{cluster.Deployments, "", "observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1", Done},
		{cluster.Deployments, "", "observedGeneration: 2, " + deadline, Failed},
		{cluster.Deployments, "replicas: 0", "observedGeneration: 2", Done},
		{
			cluster.StatefulSets,
			"replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}",
			"observedGeneration: 2, updatedReplicas: 1, availableReplicas: 1",
			Pending,
		},
		{
			cluster.StatefulSets,
			"replicas: 2, updateStrategy: {rollingUpdate: {partition: 5}}",
			"observedGeneration: 2",
			Passive,
		},
		{
			cluster.DaemonSets,
			"",
			"observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1",
			Pending,
		},
		{cluster.ArgoRollouts, "", "observedGeneration: '1', phase: Degraded", Pending},
		{cluster.ArgoRollouts, "", "observedGeneration: '2', phase: Degraded", Failed},
		{
			cluster.ArgoRollouts,
			"strategy: {canary: {steps: [{pause: {duration: 1m}}]}}",
			"observedGeneration: '2', phase: Paused",
			Pending,
		},
		{
			cluster.ArgoRollouts,
			"strategy: {canary: {steps: [{pause: {}}]}}",
			"observedGeneration: '2', phase: Paused",
			Passive,
		},
		{cluster.KnativeServices, "", "", Pending},
		{widgets, "", "observedGeneration: 2, conditions: [{type: Ready, status: 'False'}]", Pending},
		{widgets, "", "conditions: [{type: Ready, status: 'True', observedGeneration: 2}]", Done},
		{widgets, "", "conditions: [{type: Ready, status: 'True'}]", Passive},
	} {
		if got := RolloutProgress(object(t, c.kind, c.spec, c.status), cluster.Object{}); got.State != c.want {
			t.Errorf("%s {%s} {%s}: got %+v, want %s", c.kind.Kind, c.spec, c.status, got, c.want)
		}
	}
}

func TestAnEarlierDeadlineIsNotThisRollouts(t *testing.T) {
	written := object(t, cluster.Deployments, "", "observedGeneration: 1, "+deadline)
	live := object(t, cluster.Deployments, "", "observedGeneration: 2, "+deadline)
	if got := RolloutProgress(live, written); got.State != Pending {
		t.Errorf("got %+v", got)
	}
}

func TestOwnPodsLeavesOutACanarys(t *testing.T) {
	pod := func(owner, phase string) cluster.Object {
		return fixture.Object(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata:
  name: %[1]s-pod
  labels: {pod-template-hash: abc}
  ownerReferences: [{kind: ReplicaSet, name: %[1]s-abc, controller: true}]
status: {phase: %[2]s}`, owner, phase))
	}
	selected := []cluster.Object{pod("web-canary", "Running"), pod("web", "Failed"), pod("web", "Running")}
	pods, err := OwnPods(object(t, cluster.Deployments, "", ""), selected)
	if err != nil || len(pods) != 1 || pods[0].Name != "web-pod" || pods[0].Status.Phase != corev1.PodRunning {
		t.Errorf("got %v, %v", pods, err)
	}
}
