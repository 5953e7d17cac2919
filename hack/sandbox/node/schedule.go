package node

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

const noNodeAvailable = "0/1 nodes are available: 1 %s. no new claims to deallocate, " +
	"preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."

// schedule binds the pod to the node, or marks it as unschedulable.
func (w *podWorker) schedule(ctx context.Context) error {
	obstacle := whyUnschedulable(w.pod)
	if obstacle == "" {
		return w.bind(ctx)
	}
	isMark := func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }
	if slices.ContainsFunc(w.pod.Status.Conditions, isMark) {
		return nil
	}
	message := fmt.Sprintf(noNodeAvailable, obstacle)
	w.recordScheduling(ctx, "Scheduling", event{corev1.EventTypeWarning, wholePod, "FailedScheduling", message})
	setCondition(w.pod, corev1.PodScheduled, false, corev1.PodReasonUnschedulable, message)
	return w.writeStatus(ctx)
}

func (w *podWorker) bind(ctx context.Context) error {
	node := w.chooseNode()
	err := w.client.CoreV1().Pods(w.pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: w.pod.Name},
		Target:     corev1.ObjectReference{Name: node},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	message := fmt.Sprintf("Successfully assigned %s/%s to %s", w.pod.Namespace, w.pod.Name, node)
	w.recordScheduling(ctx, "Binding", event{corev1.EventTypeNormal, wholePod, "Scheduled", message})
	return nil
}

// chooseNode gives a DaemonSet's pod its own node, and deals out pods with spread constraints in turn.
func (w *podWorker) chooseNode() string {
	if owner := metav1.GetControllerOf(w.pod); owner != nil && owner.Kind == "DaemonSet" {
		terms := w.pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
		return terms[0].MatchFields[0].Values[0]
	}
	if len(w.pod.Spec.TopologySpreadConstraints) == 0 {
		return Name
	}
	names := sets.New(Name)
	nodes, _ := w.nodes.List(labels.Everything())
	for _, node := range nodes {
		if !w.isLost(node.Name) && !node.Spec.Unschedulable {
			names.Insert(node.Name)
		}
	}
	return sets.List(names)[int(w.spread.Add(1)-1)%names.Len()]
}

// whyUnschedulable returns the scheduler's words for why a pod does not fit, or nothing. Other pods take up no room.
func whyUnschedulable(pod *corev1.Pod) string {
	if !labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(labels.Set(nodeLabels)) {
		return "node(s) didn't match Pod's node affinity/selector"
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		var requested resource.Quantity
		for _, spec := range pod.Spec.Containers {
			requested.Add(spec.Resources.Requests[name])
		}
		if requested.Cmp(allocatable[name]) > 0 {
			return "Insufficient " + string(name)
		}
	}
	return ""
}
