package workload

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	// crashLoopRestarts is the number of restarts from which one look takes a container never to stay up.
	crashLoopRestarts = 3
	// stableAfter is how long a container that has restarted must run for one look to trust it.
	stableAfter = time.Minute
)

// nodeBehind returns how far the clock of a pod's node is behind the API server's.
// The node cannot have taken the pod on before the server had created and scheduled it.
func nodeBehind(pod corev1.Pod) time.Duration {
	if pod.Status.StartTime == nil {
		return 0
	}
	assigned := pod.CreationTimestamp.Time
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.LastTransitionTime.After(assigned) {
			assigned = condition.LastTransitionTime.Time
		}
	}
	return max(assigned.Sub(pod.Status.StartTime.Time), 0)
}

// shiftTimes moves the times that say for how long a pod has been up.
func shiftTimes(pod *corev1.Pod, by time.Duration) {
	if by == 0 {
		return
	}
	if started := pod.Status.StartTime; started != nil {
		started.Time = started.Add(by)
	}
	for i := range pod.Status.Conditions {
		since := &pod.Status.Conditions[i].LastTransitionTime
		since.Time = since.Add(by)
	}
	for _, status := range ContainerStatuses(*pod) {
		if running := status.State.Running; running != nil {
			running.StartedAt.Time = running.StartedAt.Add(by)
		}
	}
}

// UpSince returns since when a pod has been ready with no restart.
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

// RecentCrash returns a container that has crashed, and has not been up for much longer since than it lasted then.
// Such a container may only not have reached its next crash yet.
func RecentCrash(pods []corev1.Pod, now time.Time) (Problem, bool) {
	const muchLonger, longEnough = 5, time.Hour
	for _, pod := range pods {
		for _, status := range ContainerStatuses(pod) {
			exit, running := status.LastTerminationState.Terminated, status.State.Running
			if exit == nil || running == nil {
				continue
			}
			lasted, up := min(exit.FinishedAt.Sub(exit.StartedAt.Time), longEnough), now.Sub(running.StartedAt.Time)
			if up < min(muchLonger*lasted, longEnough) {
				crash := aboutContainer(pod, status)
				crash.Reason = "Restarted"
				crash.Message = fmt.Sprintf("its restart number %d was %s ago, after it had run for %s; %s",
					status.RestartCount, max(up, 0).Round(time.Second), lasted, describeExit(exit))
				return crash, true
			}
		}
	}
	return Problem{}, false
}

// Age returns how long ago a pod was started. It takes the times of AllOwnPods, which are on our own clock.
func Age(pod corev1.Pod, now time.Time) time.Duration {
	return now.Sub(ptr.Deref(pod.Status.StartTime, pod.CreationTimestamp).Time)
}
