package node

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// TaskArgument has a container of a pod that is never restarted end by itself, with its image's exit code or 0.
// It runs for a moment, or for as long as --task=DURATION says.
const TaskArgument = "--task"

// taskLength reports false for a container that runs on.
func (w *podWorker) taskLength(c container) (time.Duration, bool) {
	i := slices.IndexFunc(c.spec.Args, func(arg string) bool { return strings.HasPrefix(arg, TaskArgument) })
	if i < 0 || c.isInit || w.pod.Spec.RestartPolicy != corev1.RestartPolicyNever {
		return 0, false
	}
	length, _ := time.ParseDuration(strings.TrimPrefix(c.spec.Args[i], TaskArgument+"="))
	return max(length, backOff), true
}

// endTask ends the pod too, unless another of its containers runs on.
func (w *podWorker) endTask(c container) time.Duration {
	exitCode, reason := w.behaviourOf(c.status).ExitCode, "Completed"
	if exitCode != 0 {
		reason = "Error"
	}
	terminate(w.pod, c.status, exitCode, reason)
	phase := corev1.PodSucceeded
	for _, status := range w.pod.Status.ContainerStatuses {
		if status.State.Terminated == nil {
			return settled
		}
		if status.State.Terminated.ExitCode != 0 {
			phase = corev1.PodFailed
		}
	}
	w.pod.Status.Phase = phase
	setCondition(w.pod, corev1.ContainersReady, false, "", "")
	setCondition(w.pod, corev1.PodReady, false, "", "")
	return settled
}
