package node

import (
	"fmt"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// addressPool hands out pod addresses. Only the Network knows them.
type addressPool struct{ last atomic.Uint32 }

func (a *addressPool) next() string {
	n := a.last.Add(1)
	return fmt.Sprintf("10.244.%d.%d", n/250%250, n%250+1)
}

// accept gives a pod the first status that a kubelet reports.
func accept(pod *corev1.Pod) {
	reason := "ContainerCreating"
	if len(pod.Spec.InitContainers) > 0 {
		reason = "PodInitializing"
	}
	pod.Status.StartTime = ptr.To(nodeTime(pod))
	pod.Status.InitContainerStatuses = allWaiting(pod.Spec.InitContainers, reason)
	pod.Status.ContainerStatuses = allWaiting(pod.Spec.Containers, reason)
}

func allWaiting(containers []corev1.Container, reason string) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for _, spec := range containers {
		statuses = append(statuses, corev1.ContainerStatus{
			Name:    spec.Name,
			Image:   spec.Image,
			State:   waiting(reason, ""),
			Started: ptr.To(false),
		})
	}
	return statuses
}

// summarize derives a pod's phase and conditions from its containers.
func summarize(pod *corev1.Pod) {
	initialized := true
	created := true
	var unready []string
	for _, c := range containersOf(pod) {
		initialized = initialized && !c.holdsUpOthers()
		created = created && c.status.ImageID != ""
		if !c.status.Ready && !c.runsOnce() {
			unready = append(unready, c.spec.Name)
		}
	}
	status := &pod.Status
	if created {
		status.Phase = corev1.PodRunning
	}
	message := fmt.Sprintf("containers with unready status: %v", unready)
	setCondition(pod, corev1.PodReadyToStartContainers, status.PodIP != "", "", "")
	setCondition(pod, corev1.PodInitialized, initialized, "ContainersNotInitialized", "")
	setCondition(pod, corev1.ContainersReady, len(unready) == 0, "ContainersNotReady", message)
	if gate, closed := closedGate(pod); closed && len(unready) == 0 {
		message = fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate)
		setCondition(pod, corev1.PodReady, false, "ReadinessGatesNotReady", message)
		return
	}
	setCondition(pod, corev1.PodReady, len(unready) == 0, "ContainersNotReady", message)
}

// closedGate returns the first readiness gate that nobody has set.
func closedGate(pod *corev1.Pod) (corev1.PodConditionType, bool) {
	for _, gate := range pod.Spec.ReadinessGates {
		isSet := func(c corev1.PodCondition) bool {
			return c.Type == gate.ConditionType && c.Status == corev1.ConditionTrue
		}
		if !slices.ContainsFunc(pod.Status.Conditions, isSet) {
			return gate.ConditionType, true
		}
	}
	return "", false
}

// finish ends every container of a pod for good.
func finish(pod *corev1.Pod, exitCode int32) {
	reason := "Completed"
	pod.Status.Phase = corev1.PodSucceeded
	if exitCode != 0 {
		reason = "Error"
		pod.Status.Phase = corev1.PodFailed
	}
	for i := range pod.Status.ContainerStatuses {
		terminate(pod, &pod.Status.ContainerStatuses[i], exitCode, reason)
	}
	setCondition(pod, corev1.ContainersReady, false, "", "")
	setCondition(pod, corev1.PodReady, false, "", "")
}

func terminate(pod *corev1.Pod, status *corev1.ContainerStatus, exitCode int32, reason string) {
	status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode:    exitCode,
		Reason:      reason,
		StartedAt:   ptr.Deref(status.State.Running, corev1.ContainerStateRunning{}).StartedAt,
		FinishedAt:  nodeTime(pod),
		ContainerID: status.ContainerID,
	}}
	status.Started = ptr.To(false)
	status.Ready = false
}

// setState gives a container its next state. If it had terminated, that becomes its last state.
func setState(status *corev1.ContainerStatus, next corev1.ContainerState) {
	if status.State.Terminated != nil {
		status.LastTerminationState = status.State
	}
	status.State = next
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

// stateName returns "running", "terminated", or the reason for waiting.
func stateName(state corev1.ContainerState) string {
	switch {
	case state.Running != nil:
		return "running"
	case state.Terminated != nil:
		return "terminated"
	default:
		return ptr.Deref(state.Waiting, corev1.ContainerStateWaiting{}).Reason
	}
}

// setCondition sets a condition. The reason and the message say why it does not hold, and are dropped if it does.
func setCondition(pod *corev1.Pod, kind corev1.PodConditionType, holds bool, reason, message string) {
	status := &pod.Status
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: nodeTime(pod)}
	if !holds {
		condition.Status = corev1.ConditionFalse
		condition.Reason = reason
		condition.Message = message
	}
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		status.Conditions = append(status.Conditions, condition)
		return
	}
	if status.Conditions[i].Status == condition.Status {
		condition.LastTransitionTime = status.Conditions[i].LastTransitionTime
	}
	status.Conditions[i] = condition
}
