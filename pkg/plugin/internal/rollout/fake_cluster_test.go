package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// behaviour is how the pods of an image live. It is the last part of the image's tag.
type behaviour string

const (
	healthy behaviour = "healthy"
	slow    behaviour = "slow"
	broken  behaviour = "broken"
	// crashesLate outlasts the soak, but not a slow pod's start.
	crashesLate behaviour = "late"
)

const (
	fakeSoak     = time.Second
	startsAfter  = 250 * time.Millisecond
	slowStart    = 3 * time.Second
	crashesAfter = 2 * time.Second
)

func behaviourOf(name string) behaviour {
	ref, _ := image.Parse(name)
	return behaviour(ref.Tag[strings.Index(ref.Tag, "-")+1:])
}

func (b behaviour) bad() bool { return b == broken || b == crashesLate }

// fakeWorkload is a CronJob, or a Deployment whose one pod is replaced the moment that its template changes.
type fakeWorkload struct {
	object cluster.Object
	// since is when it got its image.
	since time.Time
	// start is the least time that its node takes to start any image.
	start time.Duration
	// cannotRun is an image that is broken here, whatever it is elsewhere.
	cannotRun string
}

func (w *fakeWorkload) image() string {
	read, _ := workload.Read(w.object, w.object)
	return read.Containers[0].Image
}

// podState returns when the pod came up, if it is up, and how often it has restarted.
func (w *fakeWorkload) podState() (upSince time.Time, restarts int32) {
	kind, start := behaviourOf(w.image()), max(w.start, startsAfter)
	if w.image() == w.cannotRun {
		kind = broken
	} else if kind == slow {
		start = max(start, slowStart)
	}
	switch age := time.Since(w.since) - start; {
	case age < 0:
		return time.Time{}, 0
	case kind == broken:
		return time.Time{}, 1 + int32(min(age/startsAfter, 5))
	case kind == crashesLate && age >= crashesAfter:
		return time.Time{}, 1 + int32(min((age-crashesAfter)/startsAfter, 5))
	default:
		return w.since.Add(start), 0
	}
}

func (w *fakeWorkload) withStatus() cluster.Object {
	object := w.object.Copy()
	if !object.Is(cluster.Deployments) {
		return object
	}
	status := map[string]any{
		"observedGeneration": object.GetGeneration(),
		"replicas":           int64(1),
		"updatedReplicas":    int64(1),
	}
	if up, _ := w.podState(); !up.IsZero() {
		status["availableReplicas"] = int64(1)
	}
	if behaviourOf(w.image()) == broken {
		status["conditions"] = []any{map[string]any{"type": "Progressing", "reason": "ReplicaSetUpdated"}}
	}
	object.Object["status"] = status
	return object
}

func (w *fakeWorkload) pod() cluster.Object {
	name, hash := w.object.GetName(), fmt.Sprint(w.since.UnixNano())
	up, restarts := w.podState()
	state, ready := map[string]any{}, "False"
	if restarts > 0 {
		state["waiting"] = map[string]any{"reason": "CrashLoopBackOff"}
	} else if !up.IsZero() {
		state["running"], ready = map[string]any{}, "True"
	}
	// The API's times have whole seconds, and one that is rounded down would shorten the soak.
	since := up.Add(time.Second - 1).UTC().Format(time.RFC3339)
	pod := cluster.Pods.Stub("shop", name+"-"+hash)
	pod.SetUID(types.UID(name + hash))
	pod.SetLabels(map[string]string{"app": name, "pod-template-hash": hash})
	pod.SetOwnerReferences([]metav1.OwnerReference{{Name: name + "-" + hash, Controller: new(true)}})
	pod.Object["spec"] = map[string]any{"containers": []any{map[string]any{"name": "app", "image": w.image()}}}
	pod.Object["status"] = map[string]any{
		"conditions":        []any{map[string]any{"type": "Ready", "status": ready, "lastTransitionTime": since}},
		"containerStatuses": []any{map[string]any{"name": "app", "restartCount": int64(restarts), "state": state}},
	}
	return pod
}

// fakeCluster holds workloads in memory. One lock serves all the clusters of a test.
type fakeCluster struct {
	mu        *sync.Mutex
	name      string
	workloads []*fakeWorkload
}

func (c *fakeCluster) add(t fixture.T, kind, image string) *fakeWorkload {
	name := fmt.Sprint("w", len(c.workloads))
	template := fmt.Sprintf("{metadata: {labels: {app: %s}}, spec: {containers: [{name: app, image: %q}]}}",
		name, image)
	group, spec := "apps", fmt.Sprintf("{selector: {matchLabels: {app: %s}}, template: %s}", name, template)
	if kind == "CronJob" {
		group, spec = "batch", fmt.Sprintf("{jobTemplate: {spec: {template: %s}}}", template)
	}
	w := &fakeWorkload{since: time.Now().Add(-time.Hour)}
	w.object = fixture.Object(t, fmt.Sprintf(`{apiVersion: %s/v1, kind: %s, spec: %s,
		metadata: {name: %s, namespace: shop, uid: %[4]s, generation: 1, resourceVersion: "1"}}`,
		group, kind, spec, name))
	c.workloads = append(c.workloads, w)
	return w
}

// store makes changed the workload's next version.
func (w *fakeWorkload) store(changed cluster.Object) {
	version, _ := strconv.Atoi(w.object.GetResourceVersion())
	changed.SetResourceVersion(strconv.Itoa(version + 1))
	changed.SetGeneration(w.object.GetGeneration() + 1)
	if !workload.SameTemplate(w.object, changed) {
		w.since = time.Now()
	}
	w.object = changed
}

// fakeClient is one run's way to a cluster.
type fakeClient struct {
	reconcile.Writer
	*fakeCluster
	// linkErr returns the error of any request at this moment.
	linkErr func() error
	// onWrite sees each write that the guards let through. It can refuse it, or lose its reply.
	onWrite func(w *fakeWorkload, after cluster.Object) (refused, lost error)
}

func (c fakeClient) List(ctx context.Context, query cluster.Query) (found []cluster.Object, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := cmp.Or(ctx.Err(), c.linkErr()); err != nil {
		return nil, err
	}
	if query.Resource == cluster.ReplicaSets.Resource {
		return nil, apierrors.NewForbidden(query.Resource.GroupResource(), "", errors.New("pods go by their template"))
	}
	for _, w := range c.workloads {
		switch {
		case query.Resource == w.object.Resource && query.Matches(w.object):
			found = append(found, w.withStatus())
		case query.Resource == cluster.Pods.Resource && query.Labels.Matches(labels.Set{"app": w.object.GetName()}):
			found = append(found, w.pod())
		}
	}
	return found, nil
}

func (c fakeClient) Refresh(ctx context.Context, object cluster.Object) (cluster.Object, error) {
	found, err := c.List(ctx, object.Query())
	if err != nil {
		return cluster.Object{}, err
	}
	return found[0], nil
}

func (c fakeClient) Reread(ctx context.Context, targets []cluster.Target) (live []cluster.Target) {
	for _, target := range targets {
		object, err := c.Refresh(ctx, target.Object)
		live = append(live, cluster.Target{Object: cmp.Or(object, target.Object), Err: err})
	}
	return live
}

func (c fakeClient) Patch(
	_ context.Context, object cluster.Object, _ string, patch []byte, options cluster.WriteOptions,
) (cluster.Object, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.linkErr(); err != nil {
		return cluster.Object{}, err
	}
	isTarget := func(w *fakeWorkload) bool { return w.object.Ref() == object.Ref() }
	w := c.workloads[slices.IndexFunc(c.workloads, isTarget)]
	after, err := reconcile.Change{Action: reconcile.Patch, Object: w.object, Patch: patch}.Preview()
	if err == nil && after.GetResourceVersion() != w.object.GetResourceVersion() {
		err = apierrors.NewConflict(object.Resource.GroupResource(), object.GetName(), errors.New("it has changed"))
	}
	if err != nil || options.DryRun {
		return after, err
	}
	refused, lost := c.onWrite(w, after)
	if refused == nil {
		w.store(after)
	}
	return w.withStatus(), cmp.Or(refused, lost)
}

func (c fakeClient) NewReader(*cluster.Scope) cluster.Reader           { return fakeReader{client: c} }
func (c fakeClient) Watch(context.Context, *cluster.Scope) wait.Source { return c }
func (fakeClient) Restart()                                            {}

// Subscribe tells of a change at every moment at which a pod could have one. A link that is down tells of none.
func (c fakeClient) Subscribe(query cluster.Query, onChange func(_, _ cluster.Object)) func() {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for query.Resource == cluster.Pods.Resource && cluster.Sleep(ctx, startsAfter) {
			c.mu.Lock()
			err := c.linkErr()
			c.mu.Unlock()
			if err == nil {
				onChange(cluster.Object{}, cluster.Object{})
			}
		}
	}()
	return cancel
}

type fakeReader struct {
	cluster.Reader
	client fakeClient
}

func (r fakeReader) List(ctx context.Context, query cluster.Query) ([]cluster.Object, error) {
	return r.client.List(ctx, query)
}

func (fakeReader) User(context.Context) string { return "dana" }
