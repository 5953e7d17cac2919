package workload

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestOnlyAPodsOwnLimitMakesAnEvictionACrash(t *testing.T) {
	evicted := func(message string) corev1.PodStatus { return corev1.PodStatus{Reason: "Evicted", Message: message} }
	disrupted := func(reason string) corev1.PodStatus {
		condition := corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason}
		return corev1.PodStatus{Conditions: []corev1.PodCondition{condition}}
	}
	for name, c := range map[string]struct {
		status corev1.PodStatus
		want   ProblemKind
	}{
		"a container's limit": {evicted(`Container app exceeded its local ephemeral storage limit "1Mi". `), Crashing},
		"the pod's limit":     {evicted("Pod ephemeral local storage usage exceeds the total limit"), Crashing},
		"a volume's limit":    {evicted(`Usage of EmptyDir volume "cache" exceeds the limit "1Mi". `), Crashing},
		"node pressure":       {evicted("The node was low on resource: ephemeral-storage."), Disrupted},
		"a node's shutdown":   {corev1.PodStatus{Reason: "Terminated"}, Disrupted},
		"a drain":             {disrupted("EvictionByEvictionAPI"), Disrupted},
		"preemption":          {disrupted("PreemptionByScheduler"), Disrupted},
	} {
		if got, found := Eviction(corev1.Pod{Status: c.status}); !found || got.Kind != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got, found := Eviction(corev1.Pod{}); found {
		t.Errorf("a pod that was only deleted: got %+v", got)
	}
}
