package node

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// maxRestartsShown stops a crash loop from writing status for ever.
const maxRestartsShown = 5

// addressPool hands out pod addresses. They appear only in status: nothing listens on them.
type addressPool struct{ last atomic.Uint32 }

func (a *addressPool) next() string {
	n := a.last.Add(1)
	return fmt.Sprintf("10.244.%d.%d", n/250%250, n%250+1)
}

// start moves each of the pod's containers one step closer to running.
func (k *kubelet) start(ctx context.Context, pod *corev1.Pod) {
	status := &pod.Status
	if status.StartTime == nil {
		status.StartTime = ptr.To(metav1.Now())
	}
	blocked := ""
	mounted := status.PodIP != "" || k.mountVolumes(ctx, pod)
	if !mounted {
		blocked = "ContainerCreating"
	} else if status.PodIP == "" {
		status.PodIP = k.addresses.next()
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
	status.InitContainerStatuses = k.startAll(ctx, pod, pod.Spec.InitContainers, status.InitContainerStatuses, blocked)
	initialised := !slices.ContainsFunc(status.InitContainerStatuses, isWaiting)
	for i, container := range pod.Spec.InitContainers {
		if own := &status.InitContainerStatuses[i]; container.RestartPolicy == nil && own.State.Running != nil {
			own.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}}
		}
	}
	if mounted && !initialised {
		blocked = "PodInitializing"
	}
	status.ContainerStatuses = k.startAll(ctx, pod, pod.Spec.Containers, status.ContainerStatuses, blocked)
	if !slices.ContainsFunc(status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.ImageID == "" }) {
		status.Phase = corev1.PodRunning
	}
	ready := !slices.ContainsFunc(status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return !c.Ready })
	setCondition(status, corev1.PodReadyToStartContainers, mounted)
	setCondition(status, corev1.PodInitialized, initialised)
	setCondition(status, corev1.ContainersReady, ready)
	setCondition(status, corev1.PodReady, ready)
}

func (k *kubelet) startAll(
	ctx context.Context, pod *corev1.Pod, containers []corev1.Container, before []corev1.ContainerStatus,
	blocked string,
) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for i, container := range containers {
		status := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
		if i < len(before) {
			status = before[i]
		}
		switch {
		case status.State.Running != nil || status.State.Terminated != nil:
		case blocked != "":
			status.State = waiting(blocked, "")
		default:
			k.startContainer(ctx, pod, container, &status)
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (k *kubelet) startContainer(
	ctx context.Context, pod *corev1.Pod, container corev1.Container, status *corev1.ContainerStatus,
) {
	reason := ptr.Deref(status.State.Waiting, corev1.ContainerStateWaiting{}).Reason
	pulled, err := k.pull(container.Image)
	if err != nil && (reason == "ErrImagePull" || reason == "ImagePullBackOff") {
		status.State = waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", container.Image))
		return
	}
	if err != nil {
		status.State = waiting("ErrImagePull", "failed to pull and unpack image: "+err.Error())
		return
	}
	if err := k.checkEnvironment(ctx, pod, container); err != nil {
		status.State = waiting("CreateContainerConfigError", err.Error())
		return
	}
	status.ImageID = pulled.ImageID
	if reason == "CrashLoopBackOff" {
		status.RestartCount = min(status.RestartCount+1, maxRestartsShown)
	}
	if status.RestartCount < pulled.Crashes {
		status.State = waiting("CrashLoopBackOff",
			fmt.Sprintf("back-off restarting failed container=%s pod=%s", container.Name, pod.Name))
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}
		return
	}
	status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
	status.Started, status.Ready = ptr.To(true), !pulled.Unready
}

func finish(pod *corev1.Pod, exitCode int32) {
	reason := "Completed"
	pod.Status.Phase = corev1.PodSucceeded
	if exitCode != 0 {
		pod.Status.Phase, reason = corev1.PodFailed, "Error"
	}
	for i := range pod.Status.ContainerStatuses {
		status := &pod.Status.ContainerStatuses[i]
		status.State = corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: exitCode, Reason: reason, FinishedAt: metav1.Now()},
		}
		status.Started, status.Ready = ptr.To(false), false
	}
	setCondition(&pod.Status, corev1.ContainersReady, false)
	setCondition(&pod.Status, corev1.PodReady, false)
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func isWaiting(status corev1.ContainerStatus) bool { return status.State.Waiting != nil }

func backingOff(status corev1.PodStatus) bool {
	return slices.ContainsFunc(status.ContainerStatuses, isWaiting)
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if holds {
		condition.Status = corev1.ConditionTrue
	}
	switch i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); {
	case i < 0:
		status.Conditions = append(status.Conditions, condition)
	case status.Conditions[i].Status != condition.Status:
		status.Conditions[i] = condition
	}
}
