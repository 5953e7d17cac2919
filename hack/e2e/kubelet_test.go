package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/node"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// simulation is how to have the sandbox's node run a pod.
type simulation struct {
	// image holds the options of push.
	image []string
	// spec is the pod's, with IMAGE for the image. The default has one container.
	spec string
	// pausesAt holds a container that would go on restarting in one state, so that its logs can be read there.
	pausesAt string
}

// simulations holds one for each recording, by its name.
var simulations = map[string]simulation{
	"healthy":         {},
	"exits-at-once":   {image: []string{"exits-at-once"}, pausesAt: "3 terminated"},
	"exits-after-8s":  {image: []string{"exits-after=800ms"}, pausesAt: "3 CrashLoopBackOff"},
	"liveness-kills":  {image: []string{"liveness-kills"}, pausesAt: "5 CrashLoopBackOff"},
	"out-of-memory":   {image: []string{"out-of-memory"}, pausesAt: "3 terminated"},
	"no-such-program": {image: []string{"no-such-program"}, pausesAt: "3 RunContainerError"},
	"never-ready":     {image: []string{"unready"}},
	"wrong-platform":  {image: []string{"wrong-platform"}},
	"exits-with-probe": {
		image:    []string{"broken", "exit-code=3", "log=FATAL: DATABASE_URL is not set"},
		pausesAt: "2 CrashLoopBackOff",
	},
	"two-restarts-then-fine": {image: []string{"exits-at-once", "crashes=2", "exit-code=1", "log="}},
	"init-exits": {
		image:    []string{"exits-at-once"},
		spec:     "{initContainers: [{name: migrate, image: IMAGE}], containers: [{name: app, image: IMAGE}]}",
		pausesAt: "4 terminated",
	},
	// The registry was down when this was recorded.
	"unknown-tag": {spec: "containers: [{name: app, image: 'registry.example/unknown-tag:1'}]"},
	"missing-configmap-key": {
		spec: "containers: [{name: app, image: IMAGE, " +
			"env: [{name: A, valueFrom: {configMapKeyRef: {name: gone, key: a}}}]}]",
	},
	"missing-secret-volume": {
		spec: "{containers: [{name: app, image: IMAGE}], volumes: [{name: s, secret: {secretName: gone}}]}",
	},
	"unschedulable": {spec: "containers: [{name: app, image: IMAGE, resources: {requests: {cpu: 100}}}]"},
}

func TestNodeMatchesRecordings(t *testing.T) {
	files, err := os.ReadDir(kubeletRecordings)
	must(t, err)
	if len(files) != len(simulations) {
		t.Errorf("%d recordings, but %d simulations", len(files), len(simulations))
	}
	for name, simulation := range simulations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recording := readKubeletRecording(t, name)
			pod := simulate(t, name, simulation)
			pod.followTimeline(recording)
			pod.eventually(func() error { return pod.compareEvents(recording.Events) })
			container := pod.firstContainer()
			pod.expectLog(corev1.PodLogOptions{Container: container}, recording.LogsAtTheEnd.Current)
			previous := corev1.PodLogOptions{Container: container, Previous: true}
			pod.expectLog(previous, recording.LogsAtTheEnd.Previous)
		})
	}
}

// simulatedPod is a pod on the sandbox's node, as it was created.
type simulatedPod struct {
	*corev1.Pod
	t      *testing.T
	client kubernetes.Interface
}

func simulate(t *testing.T, name string, s simulation) simulatedPod {
	w, err := newWorkspace(fullSandbox(t), t.TempDir())
	must(t, err)
	t.Cleanup(w.close)
	image, err := registry.NewImage(name, s.image...)
	must(t, err)
	_, err = w.registry.Push(name+":1", image)
	must(t, err)

	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{node.PausesAt: s.pausesAt}},
	}
	if s.spec == "" {
		s.spec = "containers: [{name: app, image: IMAGE}]"
	}
	spec := strings.ReplaceAll(s.spec, "IMAGE", w.registry.Host+"/"+name+":1")
	must(t, yaml.UnmarshalStrict([]byte(spec), &pod.Spec))
	pod, err = w.box.Client.CoreV1().Pods(w.namespace).Create(t.Context(), pod, metav1.CreateOptions{})
	must(t, err)
	return simulatedPod{Pod: pod, t: t, client: w.box.Client}
}

// firstContainer returns the name of the container that starts first.
func (p simulatedPod) firstContainer() string {
	return slices.Concat(p.Spec.InitContainers, p.Spec.Containers)[0].Name
}

// followTimeline watches every status that the pod has had, until it has passed through those of the recording.
func (p simulatedPod) followTimeline(recording kubeletRecording) {
	ctx, cancel := context.WithTimeout(p.t.Context(), waitTimeout)
	defer cancel()
	since := metav1.ListOptions{ResourceVersion: p.ResourceVersion}
	changes, err := p.client.CoreV1().Pods(p.Namespace).Watch(ctx, since)
	must(p.t, err)
	defer changes.Stop()

	got := stateOf(p.Pod)
	for i, step := range recording.Timeline {
		want := step.Status.String()
		// The state that matched the step before may be left behind too.
		for mayLeave := i > 0; got.String() != want; mayLeave = false {
			if !mayLeave && !got.mayBeMissed() {
				p.t.Fatalf("state %d is\n%s\nwant\n%s", i, got, want)
			}
			change := <-changes.ResultChan()
			pod, isPod := change.Object.(*corev1.Pod)
			if !isPod {
				p.t.Fatalf("the pod stayed at\n%s\nwant\n%s", got, want)
			}
			got = stateOf(pod)
		}
	}
}

// compareEvents checks that the pod has the recorded events and no others, and that those that recurred do so here.
func (p simulatedPod) compareEvents(recorded []corev1.Event) error {
	list, err := p.client.CoreV1().Events(p.Namespace).List(p.t.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, event := range list.Items {
		about := event.InvolvedObject
		if about.UID != p.UID || about.FieldPath != p.fieldPathFor(event.Reason) {
			return fmt.Errorf("the event %s is about %+v", event.Reason, about)
		}
	}
	got := eventCounts(list.Items)
	want := eventCounts(recorded)
	lines := func(counts map[string]int32) string {
		return "\n" + strings.Join(slices.Sorted(maps.Keys(counts)), "\n") + "\n"
	}
	if err := differs(lines(got), lines(want)); err != nil {
		return err
	}
	for event, count := range want {
		if min(got[event], 2) != min(count, 2) {
			return fmt.Errorf("%s has the count %d, and %d in the recording", event, got[event], count)
		}
	}
	return nil
}

func (p simulatedPod) fieldPathFor(reason string) string {
	switch {
	case reason == "Scheduled" || reason == "FailedScheduling" || reason == "FailedMount":
		return ""
	case len(p.Spec.InitContainers) > 0:
		return "spec.initContainers{migrate}"
	default:
		return "spec.containers{app}"
	}
}

func eventCounts(events []corev1.Event) map[string]int32 {
	counts := map[string]int32{}
	for _, event := range events {
		counts[event.Type+" "+event.Reason+": "+generalize(event.Message)] += event.Count
	}
	return counts
}

func (p simulatedPod) readLog(client kubernetes.Interface, options corev1.PodLogOptions) logAnswer {
	var answer logAnswer
	result := client.CoreV1().Pods(p.Namespace).GetLogs(p.Name, &options).Do(p.t.Context())
	body, _ := result.StatusCode(&answer.Code).Raw()
	answer.Text = string(body)
	var refusal *apierrors.StatusError
	if errors.As(result.Error(), &refusal) {
		answer.Text = refusal.ErrStatus.Message
	}
	return answer
}

func (p simulatedPod) expectLog(options corev1.PodLogOptions, want logAnswer) {
	p.t.Helper()
	got := p.readLog(p.client, options)
	if got.Code != want.Code || generalize(got.Text) != generalize(want.Text) {
		p.t.Errorf("the log with previous=%t is %#v, want %#v", options.Previous, got, want)
	}
}

func (p simulatedPod) eventually(check func() error) {
	p.t.Helper()
	var last error
	passes := func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}
	if wait.PollUntilContextTimeout(p.t.Context(), 100*time.Millisecond, waitTimeout, true, passes) != nil {
		p.t.Fatal(last)
	}
}
