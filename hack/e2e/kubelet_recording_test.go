package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

var kubeletRecordings = filepath.Join("..", "recorded", "kubelet")

// kubeletRecording is what a real kubelet reported of one pod.
type kubeletRecording struct {
	Timeline     []struct{ Status podState }
	Events       []corev1.Event
	LogsAtTheEnd struct{ Current, Previous logAnswer }
}

type logAnswer struct {
	Code int
	Text string
}

// podState is the part of a pod's status that was recorded.
type podState struct {
	Phase                                    corev1.PodPhase
	InitContainerStatuses, ContainerStatuses []corev1.ContainerStatus
	// Conditions holds "STATUS" or "STATUS REASON" by type.
	Conditions map[corev1.PodConditionType]string
}

func readKubeletRecording(t *testing.T, name string) kubeletRecording {
	text, err := os.ReadFile(filepath.Join(kubeletRecordings, name+".yaml"))
	must(t, err)
	var recording kubeletRecording
	must(t, yaml.Unmarshal(text, &recording))
	return recording
}

func stateOf(pod *corev1.Pod) podState {
	state := podState{
		Phase:                 pod.Status.Phase,
		InitContainerStatuses: pod.Status.InitContainerStatuses,
		ContainerStatuses:     pod.Status.ContainerStatuses,
		Conditions:            map[corev1.PodConditionType]string{},
	}
	for _, condition := range pod.Status.Conditions {
		state.Conditions[condition.Type] = strings.TrimSpace(fmt.Sprint(condition.Status, " ", condition.Reason))
	}
	return state
}

func (s podState) containers() []corev1.ContainerStatus {
	return slices.Concat(s.InitContainerStatuses, s.ContainerStatuses)
}

// mayBeMissed reports whether a recording can lack the state: the recorder began
// late, or the container exited before the kubelet had seen it run.
func (s podState) mayBeMissed() bool {
	containers := s.containers()
	return len(containers) == 0 || containers[0].State.Running != nil && containers[0].RestartCount > 0
}

// String leaves out what differs from run to run, such as times and IDs, but says whether it is there.
func (s podState) String() string {
	text := fmt.Sprint(s.Phase, " ", s.Conditions)
	for _, c := range s.containers() {
		text += fmt.Sprintf("\n  %s: ready=%t started=%t restarts=%d imageID=%t\n    state: %s\n    last:  %s",
			c.Name, c.Ready, *c.Started, c.RestartCount, c.ImageID != "",
			describeState(c.State), describeState(c.LastTerminationState))
	}
	return generalize(text)
}

func describeState(state corev1.ContainerState) string {
	switch {
	case state.Running != nil:
		return fmt.Sprintf("running startedAt=%t", !state.Running.StartedAt.IsZero())
	case state.Waiting != nil:
		return fmt.Sprint("waiting ", state.Waiting.Reason, " ", state.Waiting.Message)
	case state.Terminated != nil:
		ended := state.Terminated
		return fmt.Sprintf("terminated %d %s startedAt=%t finishedAt=%t %s %s", ended.ExitCode, ended.Reason,
			!ended.StartedAt.IsZero(), !ended.FinishedAt.IsZero(), ended.ContainerID, ended.Message)
	default:
		return "none"
	}
}

// particulars are the parts of a message that depend on the cluster or the clock.
var particulars = map[string]*regexp.Regexp{
	"REGISTRY":     regexp.MustCompile(`registry\.example|127\.0\.0\.1:\d+`),
	"NAMESPACE":    regexp.MustCompile(`default|test-[a-z0-9]{5}`),
	"to NODE":      regexp.MustCompile(`to (localhost|sandbox)$`),
	"(UID)":        regexp.MustCompile(`\([0-9a-f-]{36}\)`),
	"CONTAINER":    regexp.MustCompile(`containerd://[0-9a-f]{64}`),
	"POD":          regexp.MustCompile(`10\.244\.\d+\.\d+:8080(/\w+)?`),
	"back-off FOR": regexp.MustCompile(`back-off \d\w+`),
	"in TIME":      regexp.MustCompile(`in \S+ \(\S+ including waiting\)`),
	"SIZE":         regexp.MustCompile(`\d+ bytes`),
}

func generalize(text string) string {
	for placeholder, pattern := range particulars {
		text = pattern.ReplaceAllLiteralString(text, placeholder)
	}
	return text
}
