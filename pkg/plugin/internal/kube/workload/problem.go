package workload

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// ProblemKind says how a problem is to be judged.
type ProblemKind int

// The kinds, from the most telling to the least.
const (
	// Crashing is a container that has ended, or could not be started, and that the kubelet starts again.
	Crashing ProblemKind = iota
	// InvalidImage is an image that no retry can fetch.
	InvalidImage
	// PullFailing is a failed pull, which the kubelet tries again.
	PullFailing
	// Misconfigured is a container or volume that waits for something to be put right, such as a missing Secret.
	Misconfigured
	Unschedulable
	// NotReady is a container that runs, and has not passed its probes.
	NotReady
	// Disrupted is a pod that its node or the scheduler has ended, through no fault of its own.
	Disrupted
	Starting
)

// Problem is something that keeps a pod from being ready.
type Problem struct {
	Kind ProblemKind
	Pod  cluster.Ref
	// PodUID tells the pod from an earlier one of its name, as a StatefulSet has.
	PodUID types.UID
	// Container and Image are empty when the problem is the whole pod's.
	Container, Image string
	Reason, Message  string
	Restarts         int32
	// LastExit is how the container last ended. Running says that it has been started again since.
	LastExit *corev1.ContainerStateTerminated
	Running  bool
	// FirstProbe is when a container that is NotReady is first asked whether it is.
	FirstProbe time.Time
}

func (p Problem) String() string {
	text := "pod " + p.Pod.Name
	if p.Container != "" {
		text += ", container " + p.Container
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", text, p.Reason, p.Message), ": ")
}

// Problems returns what keeps pods from being ready, the most telling first.
// A volume's missing ConfigMap or Secret shows only in events.
func Problems(pods []corev1.Pod, events []corev1.Event) (problems []Problem) {
	for _, pod := range NotTerminating(pods) {
		if !PodReady(pod) {
			problems = append(problems, podProblems(pod, events)...)
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Kind, b.Kind) })
	return problems
}

func podProblems(pod corev1.Pod, events []corev1.Event) (problems []Problem) {
	for _, status := range ContainerStatuses(pod) {
		if problem, found := containerProblem(pod, status); found {
			problems = append(problems, problem)
		}
	}
	if len(problems) > 0 {
		return problems
	}
	problem := Problem{Kind: Starting, Pod: podRef(pod), PodUID: pod.UID, Reason: "Starting"}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return []Problem{
				{Kind: Unschedulable, Pod: podRef(pod), PodUID: pod.UID, Reason: condition.Reason,
					Message: condition.Message},
			}
		}
		// A readiness gate can hold back a pod whose containers are all ready.
		if condition.Type == corev1.PodReady && podCondition(pod, corev1.ContainersReady) {
			problem.Reason, problem.Message = cmp.Or(condition.Reason, "NotReady"), condition.Message
		}
	}
	for _, event := range events {
		if event.InvolvedObject.UID == pod.UID && AwaitsVolumes(pod) && missingSource.MatchString(event.Message) {
			return []Problem{
				{Kind: Misconfigured, Pod: podRef(pod), PodUID: pod.UID, Reason: event.Reason, Message: event.Message},
			}
		}
	}
	return []Problem{problem}
}

// missingSource reads a FailedMount event. The kubelet gives one reason for every failed mount, and most pass.
var missingSource = regexp.MustCompile(`\b(configmap|secret) "[^"]+" not found`)

// AwaitsVolumes reports whether a pod has got no further than its mounts. Events about them outlive their cause.
func AwaitsVolumes(pod corev1.Pod) bool {
	return len(pod.Spec.Volumes) > 0 && pod.Status.Phase == corev1.PodPending &&
		!podCondition(pod, corev1.PodReadyToStartContainers)
}

func podRef(pod corev1.Pod) cluster.Ref { return cluster.Pods.Ref(pod.Namespace, pod.Name) }

// waitingReasons are the kubelet's reasons for a container that is not just on its way.
var waitingReasons = map[string]ProblemKind{
	"CrashLoopBackOff":           Crashing,
	"RunContainerError":          Crashing,
	"PostStartHookError":         Crashing,
	"InvalidImageName":           InvalidImage,
	"ErrImageNeverPull":          InvalidImage,
	"ErrImagePull":               PullFailing,
	"ImagePullBackOff":           PullFailing,
	"RegistryUnavailable":        PullFailing,
	"SignatureValidationFailed":  PullFailing,
	"ImageInspectError":          Misconfigured,
	"CreateContainerConfigError": Misconfigured,
	"CreateContainerError":       Misconfigured,
}

func containerProblem(pod corev1.Pod, status corev1.ContainerStatus) (Problem, bool) {
	problem := aboutContainer(pod, status)
	switch state := status.State; {
	case state.Terminated != nil:
		finishedInit := state.Terminated.ExitCode == 0 && runsToCompletion(pod, status.Name)
		return Crash(pod, status), !finishedInit
	case state.Running != nil:
		problem.Kind, problem.Reason, problem.Message = NotReady, "NotReady", "it runs, but is not ready"
		switch container, _ := ContainerOf(pod, status.Name); {
		case runsToCompletion(pod, status.Name):
			problem.Kind, problem.Reason, problem.Message = Starting, "Initializing", "it is still running"
		case container.StartupProbe != nil && !ptr.Deref(status.Started, true):
			problem.Kind, problem.Reason, problem.Message = Starting, "Starting", "its startup probe has not passed yet"
		case container.ReadinessProbe != nil:
			delay := time.Duration(container.ReadinessProbe.InitialDelaySeconds) * time.Second
			problem.FirstProbe = state.Running.StartedAt.Add(delay)
		}
		return problem, !status.Ready
	case state.Waiting != nil:
		kind, known := waitingReasons[state.Waiting.Reason]
		if known && kind == Crashing && problem.LastExit != nil {
			return Crash(pod, status), true
		}
		problem.Kind, problem.Reason, problem.Message = kind, state.Waiting.Reason, state.Waiting.Message
		return problem, known
	default:
		return Problem{}, false
	}
}

func aboutContainer(pod corev1.Pod, status corev1.ContainerStatus) Problem {
	container, _ := ContainerOf(pod, status.Name)
	return Problem{
		Pod:       podRef(pod),
		PodUID:    pod.UID,
		Container: status.Name,
		Image:     container.Image,
		Restarts:  status.RestartCount,
		LastExit:  cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated),
		Running:   status.State.Running != nil,
	}
}

// runsToCompletion picks the init containers that are not sidecars.
func runsToCompletion(pod corev1.Pod, name string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == name && c.RestartPolicy == nil
	})
}

// Crash describes a container that has ended at least once, whatever it is doing now.
func Crash(pod corev1.Pod, status corev1.ContainerStatus) Problem {
	problem := aboutContainer(pod, status)
	problem.Kind, problem.Reason = Crashing, "CrashLoopBackOff"
	ending := describeExit(problem.LastExit)
	switch status.RestartCount {
	case 0:
		problem.Reason, problem.Message = "Terminated", ending
	case 1:
		problem.Message = "back-off after 1 restart; " + ending
	default:
		problem.Message = fmt.Sprintf("back-off after %d restarts; %s", status.RestartCount, ending)
	}
	return problem
}

func describeExit(exit *corev1.ContainerStateTerminated) string {
	switch {
	case exit == nil:
		return "its status does not say how it ended"
	case exit.Reason == "OOMKilled":
		return fmt.Sprintf("it ran out of memory (OOMKilled, exit code %d)", exit.ExitCode)
	case exit.Reason == "StartError", exit.Reason == "ContainerCannotRun":
		return fmt.Sprintf("it could not be started (exit code %d): %s", exit.ExitCode, exit.Message)
	default:
		return fmt.Sprintf("it ended with exit code %d", exit.ExitCode)
	}
}

// WhyNotReady says, after a semicolon, why an object's pods are not all ready. It is empty if nothing is known.
func WhyNotReady(object cluster.Object, problems []Problem) string {
	if failure := Condition(object, "ReplicaFailure"); failure.Message != "" {
		return "; " + failure.Message
	}
	if len(problems) > 0 && (problems[0].Kind != Starting || problems[0].Message != "") {
		return "; " + problems[0].String()
	}
	return ""
}

// Obstacle returns the reason of what WhyNotReady tells of, unless that is only how pods start.
func Obstacle(object cluster.Object, problems []Problem) string {
	if failure := Condition(object, "ReplicaFailure"); failure.Message != "" {
		return "ReplicaFailure"
	}
	if len(problems) > 0 && problems[0].Kind != Starting && problems[0].Kind != NotReady {
		return problems[0].Reason
	}
	return ""
}

// StillTerminating names, after a semicolon, a pod that has yet to go. It is empty if there is none.
func StillTerminating(pods []corev1.Pod) string {
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			text := fmt.Sprintf("; pod %s is still terminating on node %s", pod.Name, pod.Spec.NodeName)
			return strings.TrimSuffix(text, " on node ")
		}
	}
	return ""
}
