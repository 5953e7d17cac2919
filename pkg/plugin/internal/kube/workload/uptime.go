package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// crashLoopRestarts is the number of restarts from which one look takes a container never to stay up.
	crashLoopRestarts = 3
	// stableAfter is how long a container that has restarted must run for one look to trust it.
	stableAfter = time.Minute
)

// UpSince returns since when, by its node's clock, a pod has been ready with no restart.
func UpSince(pod corev1.Pod) (since time.Time, up bool) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			since, up = condition.LastTransitionTime.Time, condition.Status == corev1.ConditionTrue
		}
	}
	// A container that its liveness probe kills can be back before the pod has stopped being ready.
	for _, status := range ContainerStatuses(pod) {
		if running := status.State.Running; running != nil && running.StartedAt.After(since) {
			since = running.StartedAt.Time
		}
	}
	return since, up
}

// Restarts counts the restarts of all a pod's containers.
func Restarts(pod corev1.Pod) (restarts int32) {
	for _, status := range ContainerStatuses(pod) {
		restarts += status.RestartCount
	}
	return restarts
}

// Stable reports whether a pod is ready, and not merely between two crashes.
func Stable(pod corev1.Pod, now time.Time) bool {
	since, up := UpSince(pod)
	return up && (Restarts(pod) == 0 || now.Sub(since) >= stableAfter)
}

// InCrashLoop reports whether one look shows a container to be restarting over and over.
func InCrashLoop(pod corev1.Pod, status corev1.ContainerStatus, now time.Time) bool {
	if status.RestartCount < crashLoopRestarts || Stable(pod, now) {
		return false
	}
	if problem, down := containerProblem(pod, status); down && problem.Kind == Crashing {
		return true
	}
	// A container that runs again after a long run has had a mishap, and is in no loop.
	exit, running := status.LastTerminationState.Terminated, status.State.Running
	return exit != nil && exit.FinishedAt.Sub(exit.StartedAt.Time) < stableAfter &&
		running != nil && now.Sub(running.StartedAt.Time) < stableAfter
}
