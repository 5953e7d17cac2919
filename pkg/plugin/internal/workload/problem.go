package workload

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// crashLoopRestarts is the number of restarts from which a container is taken never to come up.
const crashLoopRestarts = 3

// Problem is something that keeps a pod from starting.
type Problem struct {
	// Container is empty when the problem is the whole pod's.
	Pod, Container  string
	Reason, Message string
	// Certain is set when waiting cannot help. Other problem counts only if it lasts.
	Certain bool
}

func (p Problem) String() string {
	text := "pod " + p.Pod
	if p.Container != "" {
		text += ", container " + p.Container
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", text, p.Reason, p.Message), ": ")
}

// Problems returns what keeps a pod from starting. A volume's missing ConfigMap or Secret shows only in events.
func Problems(pod corev1.Pod, events []corev1.Event) []Problem {
	var problems []Problem
	for _, status := range ContainerStatuses(pod) {
		if problem, found := containerProblem(status); found {
			problem.Pod = pod.Name
			problem.Container = status.Name
			problems = append(problems, problem)
		}
	}
	// Events outlive their cause, so they count only while the pod has got no further.
	starting := pod.Status.Phase == corev1.PodPending && !podCondition(pod, corev1.PodReadyToStartContainers)
	if len(problems) > 0 || !starting {
		return problems
	}
	for _, event := range events {
		// The kubelet gives every failed mount one reason, so only its message tells that the source is missing.
		sourceMissing := event.Reason == "FailedMount" && strings.Contains(event.Message, "not found")
		if event.InvolvedObject.UID == pod.UID && sourceMissing {
			return []Problem{{Pod: pod.Name, Reason: event.Reason, Message: event.Message}}
		}
	}
	return nil
}

func containerProblem(status corev1.ContainerStatus) (Problem, bool) {
	crashes := Problem{Reason: "CrashLoopBackOff", Certain: status.RestartCount >= crashLoopRestarts}
	if ended := status.State.Terminated; ended != nil {
		crashes.Message = fmt.Sprintf("exit code %d (%s) after %d restarts",
			ended.ExitCode, ended.Reason, status.RestartCount)
		return crashes, ended.ExitCode != 0 && status.RestartCount > 1
	}
	waiting := status.State.Waiting
	if waiting == nil {
		return Problem{}, false
	}
	switch waiting.Reason {
	case "InvalidImageName", "ErrImageNeverPull":
		return Problem{Reason: waiting.Reason, Message: waiting.Message, Certain: true}, true
	case "ErrImagePull", "ImagePullBackOff", "CreateContainerConfigError", "CreateContainerError":
		return Problem{Reason: waiting.Reason, Message: waiting.Message}, true
	case "CrashLoopBackOff", "RunContainerError":
		crashes.Reason = waiting.Reason
		crashes.Message = waiting.Message
		return crashes, status.RestartCount > 1
	default:
		return Problem{}, false
	}
}
