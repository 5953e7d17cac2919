package node

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// isLost picks a node that a test has marked as not ready. Nothing happens to its pods, not even their deletion.
func (k *kubelet) isLost(name string) bool {
	node, err := k.nodes.Get(name)
	return err == nil && !slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	})
}

// markNotReady does what the node lifecycle controller does to a lost node's pod, and leaves its containers alone.
func markNotReady(pod *corev1.Pod) {
	for i, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			pod.Status.Conditions[i].Status = corev1.ConditionFalse
			pod.Status.Conditions[i].LastTransitionTime = metav1.Now()
		}
	}
}
