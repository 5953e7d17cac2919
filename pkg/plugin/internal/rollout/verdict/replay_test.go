package verdict

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// recording is the life of one pod, in the form of hack/recorded/kubelet.
type recording struct {
	Timeline []sample
	Events   []corev1.Event
	Logs     map[string]struct {
		Code int
		Text string
	} `json:"logsAtTheEnd"`
}

type sample struct {
	// At is in seconds from the write.
	At     float64
	Status struct {
		Phase                                    corev1.PodPhase
		InitContainerStatuses, ContainerStatuses []corev1.ContainerStatus
		// Conditions holds "STATUS [REASON]" for each type.
		Conditions map[corev1.PodConditionType]string
	}
}

// replay stands in for a cluster with a Deployment of one pod, which lives as a recording says.
type replay struct {
	cluster.Reader
	recording
	t       *testing.T
	started time.Time
	// nodeClock is how far the pod's timestamps are off.
	nodeClock time.Duration
	// stallsAt, if set, is when the first watches stop bringing changes.
	stallsAt time.Duration
	// parsed saves reading the same YAML at each of a replay's thousand looks.
	parsed *concurrent.Memo[string, cluster.Object]
}

func (r *replay) object(text string) cluster.Object {
	object, _ := r.parsed.Do(text, func() (cluster.Object, error) { return fixture.Object(r.t, text), nil })
	return object.Copy()
}

// stalling is a replay as its watches show it.
type stalling struct{ *replay }

func (s stalling) Restart() { s.stallsAt = 0 }

func (s stalling) List(ctx context.Context, query cluster.Query) ([]cluster.Object, error) {
	frozen := *s.replay
	if s.stallsAt > 0 {
		frozen.Timeline = slices.DeleteFunc(slices.Clone(s.Timeline), func(later sample) bool {
			return later.At > s.stallsAt.Seconds()
		})
	}
	return frozen.List(ctx, query)
}

const (
	newImage    = "registry.example/app:1"
	podTemplate = `{metadata: {labels: {app: web%s}}, spec: {volumes: [{name: data}],
		initContainers: [{name: migrate, image: "` + newImage + `"}],
		containers: [{name: app, image: "` + newImage + `"}, {name: sidecar, image: proxy}]}}`
)

func (r *replay) current() (sample, bool) {
	next := slices.IndexFunc(r.Timeline, func(s sample) bool { return s.At > time.Since(r.started).Seconds() })
	if next < 0 {
		next = len(r.Timeline)
	}
	return r.Timeline[max(next-1, 0)], next > 0
}

func (r *replay) deployment() cluster.Object {
	available := 0
	if now, exists := r.current(); exists && now.Status.Conditions[corev1.PodReady] == "True" {
		available = 1
	}
	return r.object(fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment,
		metadata: {name: web, namespace: shop, uid: web, generation: 2},
		spec: {selector: {matchLabels: {app: web}}, template: %s},
		status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: %d}}`,
		fmt.Sprintf(podTemplate, ""), available))
}

func (r *replay) pods() []cluster.Object {
	now, exists := r.current()
	if !exists {
		return nil
	}
	pod := r.object(`{apiVersion: v1, kind: Pod, metadata: {name: web-new-1, namespace: shop, uid: pod,
		labels: {app: web, pod-template-hash: new}, ownerReferences: [{name: web-new, controller: true}]}}`)
	spec, _ := cluster.Decode[corev1.PodSpec](r.deployment(), "spec", "template", "spec")
	pod.Set(spec, "spec")
	// The recordings' own times are not on the test's clock, so each state is dated from its sample.
	since := metav1.NewTime(r.started.Add(r.nodeClock + time.Duration(now.At*float64(time.Second))))
	status := (&corev1.PodStatus{
		Phase:                 now.Status.Phase,
		InitContainerStatuses: now.Status.InitContainerStatuses,
		ContainerStatuses:     now.Status.ContainerStatuses,
	}).DeepCopy()
	for _, container := range status.ContainerStatuses {
		if container.State.Running != nil {
			container.State.Running.StartedAt = since
		}
	}
	for kind, text := range now.Status.Conditions {
		holds, reason, _ := strings.Cut(text, " ")
		status.Conditions = append(status.Conditions, corev1.PodCondition{
			Type: kind, Status: corev1.ConditionStatus(holds), Reason: reason, LastTransitionTime: since,
		})
	}
	pod.Set(status, "status")
	return []cluster.Object{pod}
}

// events leaves out the failed pulls while the wait lasts, as the recordings hold only their final count.
func (r *replay) events(query cluster.Query) (objects []cluster.Object) {
	for _, event := range r.Events {
		collecting := query.Fields["involvedObject.kind"] == "Pod" && event.Type == query.Fields["type"]
		if collecting || query.Fields["reason"] == "FailedMount" && event.Reason == "FailedMount" {
			object := cluster.Events.Stub("shop", "event")
			for field, value := range map[string]any{
				"reason":  event.Reason,
				"message": event.Message,
				"count":   event.Count,
			} {
				object.Set(value, field)
			}
			object.Set("pod", "involvedObject", "uid")
			objects = append(objects, object)
		}
	}
	return objects
}

func (r *replay) List(_ context.Context, query cluster.Query) ([]cluster.Object, error) {
	switch query.Resource {
	case cluster.Deployments.Resource:
		return []cluster.Object{r.deployment()}, nil
	case cluster.ReplicaSets.Resource:
		return []cluster.Object{r.object(fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet,
			metadata: {name: web-new, ownerReferences: [{uid: web, controller: true}]}, spec: {template: %s}}`,
			fmt.Sprintf(podTemplate, ", pod-template-hash: new")))}, nil
	case cluster.Pods.Resource:
		return r.pods(), nil
	default:
		return r.events(query), nil
	}
}

func (r *replay) Log(_ context.Context, request cluster.LogRequest) (string, error) {
	reply := r.Logs["current"]
	if request.Previous {
		reply = r.Logs["previous"]
	}
	if reply.Code >= 400 {
		return "", errors.New(reply.Text)
	}
	return reply.Text, nil
}

func (*replay) Subscribe(cluster.Query, func(_, _ cluster.Object)) func() { return func() {} }
func (*replay) Update(cluster.Ref, workload.Progress, time.Duration)      {}
func (*replay) Done(cluster.Ref)                                          {}

const replayTimeout = 4 * time.Minute

// judged is how a replay ended.
type judged struct {
	state workload.State
	// seconds is when, in whole seconds from the write.
	seconds int
	blamed  bool
}

// run judges, on a fake clock, a write that changed every container but the sidecar.
func (r *replay) run(t *testing.T, limits Limits, imageMissing bool) (got judged, result outcome) {
	synctest.Test(t, func(t *testing.T) {
		r.t, r.started, r.parsed = t, time.Now(), &concurrent.Memo[string, cluster.Object]{}
		judge := New(Rollout{
			Workload:    read(t, r.deployment()),
			JustWritten: true,
			Changed:     sets.New("migrate", "app"),
			Standard:    EveryPod,
		}, limits)
		waiter := wait.Waiter{Source: stalling{replay: r}, Timeout: replayTimeout, Reporter: r}
		waiter.NewReader = func(*cluster.Scope) cluster.Reader { return r }
		result.Judgement = judge.Conclude(waiter.Until(t.Context(), judge.Condition(r.started)))
		got = judged{state: result.State, seconds: int(time.Since(r.started).Seconds())}
		if result.Verdict == Failed {
			problems := slices.Concat(result.Suspects, result.Problems)
			result.Evidence = evidence.Collect(t.Context(), r, result.Object, problems, 20)
			got.blamed = len(result.Blame(result.Evidence, func(string) bool { return imageMissing })) > 0
		}
	})
	return got, result
}

type outcome struct {
	Judgement
	Evidence []reconcile.Evidence
}

func read(t *testing.T, object cluster.Object) workload.Workload {
	t.Helper()
	w, err := workload.Read(object, object)
	if err != nil {
		t.Fatal(err)
	}
	return w
}
