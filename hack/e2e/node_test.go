package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
)

func TestNodeServesLogs(t *testing.T) {
	t.Parallel()
	pod := simulate(t, "talks", simulation{image: []string{`log=one\n\x1b[1mtwo\nthree`}})
	pod.awaitStatus("ready=true")
	pod.expectLog(corev1.PodLogOptions{}, logAnswer{http.StatusOK, "one\n\x1b[1mtwo\nthree\n"})
	pod.expectLog(corev1.PodLogOptions{TailLines: ptr.To[int64](0)}, logAnswer{http.StatusOK, ""})
	limited := corev1.PodLogOptions{TailLines: ptr.To[int64](2), LimitBytes: ptr.To[int64](9)}
	pod.expectLog(limited, logAnswer{http.StatusOK, "\x1b[1mtwo\nt"})

	config := fullSandbox(t).Config()
	config.Impersonate.UserName = "stranger"
	answer := pod.readLog(kubernetes.NewForConfigOrDie(config), corev1.PodLogOptions{})
	if answer.Code != http.StatusForbidden {
		t.Errorf("a user without a role got %#v", answer)
	}
}

func TestNodeBeyondRecordings(t *testing.T) {
	cases := map[string]struct {
		simulation
		want string
	}{
		"absent-tag": {simulation{spec: "containers: [{name: app, image: IMAGE-absent}]"}, "1-absent: not found"},
		"other-node": {
			simulation{spec: "{nodeSelector: {disk: ssd}, containers: [{name: app, image: IMAGE}]}"},
			"False Unschedulable",
		},
		"sidecar": {
			simulation{spec: "{containers: [{name: app, image: IMAGE}], " +
				"initContainers: [{name: once, image: IMAGE}, {name: side, image: IMAGE, restartPolicy: Always}]}"},
			" Ready:True",
		},
		"broken": {simulation{image: []string{"broken"}}, "restarts=5"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			simulate(t, name, c.simulation).awaitStatus(c.want)
		})
	}
}

// awaitStatus waits until the description of the pod's state holds a text.
func (p simulatedPod) awaitStatus(text string) {
	p.t.Helper()
	p.eventually(func() error {
		pod, err := p.client.CoreV1().Pods(p.Namespace).Get(p.t.Context(), p.Name, metav1.GetOptions{})
		if err == nil && !strings.Contains(stateOf(pod).String(), text) {
			return fmt.Errorf("want %q in\n%s", text, stateOf(pod))
		}
		return err
	})
}
