package workload

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// crashLoopRestarts is the number of restarts from which a container is taken never to come up.
const crashLoopRestarts = 3

// Trouble is something that keeps a pod from starting.
type Trouble struct {
	// Container is empty when the trouble is the whole pod's.
	Pod, Container  string
	Reason, Message string
	// Certain is set when waiting cannot help. Other trouble counts only if it lasts.
	Certain bool
}

func (t Trouble) String() string {
	text := "pod " + t.Pod
	if t.Container != "" {
		text += ", container " + t.Container
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", text, t.Reason, t.Message), ": ")
}

// Troubles returns what keeps a pod from starting. A volume's missing ConfigMap or Secret shows only in events.
func Troubles(pod corev1.Pod, events []corev1.Event) []Trouble {
	var troubles []Trouble
	for _, status := range ContainerStatuses(pod) {
		if trouble, found := containerTrouble(status); found {
			trouble.Pod = pod.Name
			trouble.Container = status.Name
			troubles = append(troubles, trouble)
		}
	}
	// Events outlive their cause, so they count only while the pod has got no further.
	starting := pod.Status.Phase == corev1.PodPending && !podCondition(pod, corev1.PodReadyToStartContainers)
	if len(troubles) > 0 || !starting {
		return troubles
	}
	for _, event := range events {
		// The kubelet gives every failed mount one reason, so only its message tells that the source is missing.
		sourceMissing := event.Reason == "FailedMount" && strings.Contains(event.Message, "not found")
		if event.InvolvedObject.UID == pod.UID && sourceMissing {
			return []Trouble{{Pod: pod.Name, Reason: event.Reason, Message: event.Message}}
		}
	}
	return nil
}

func containerTrouble(status corev1.ContainerStatus) (Trouble, bool) {
	crashes := Trouble{Reason: "CrashLoopBackOff", Certain: status.RestartCount >= crashLoopRestarts}
	if ended := status.State.Terminated; ended != nil {
		crashes.Message = fmt.Sprintf("exit code %d (%s) after %d restarts",
			ended.ExitCode, ended.Reason, status.RestartCount)
		return crashes, ended.ExitCode != 0 && status.RestartCount > 1
	}
	waiting := status.State.Waiting
	if waiting == nil {
		return Trouble{}, false
	}
	switch waiting.Reason {
	case "InvalidImageName", "ErrImageNeverPull":
		return Trouble{Reason: waiting.Reason, Message: waiting.Message, Certain: true}, true
	case "ErrImagePull", "ImagePullBackOff", "CreateContainerConfigError", "CreateContainerError":
		return Trouble{Reason: waiting.Reason, Message: waiting.Message}, true
	case "CrashLoopBackOff", "RunContainerError":
		crashes.Reason = waiting.Reason
		crashes.Message = waiting.Message
		return crashes, status.RestartCount > 1
	default:
		return Trouble{}, false
	}
}
