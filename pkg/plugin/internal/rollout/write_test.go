package rollout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

var digest = fakeregistry.Digest

func deployment(t *testing.T, image, annotations string) workload.Workload {
	return read(t, fixture.Object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment,
		metadata: {name: web, annotations: {%s}},
		spec: {template: {spec: {containers: [{name: app, image: %q}]}}}}`, annotations, image)))
}

func read(t fixture.T, object cluster.Object) workload.Workload {
	t.Helper()
	w, err := workload.Read(object, object)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return w
}

func after(t *testing.T, w workload.Workload, changes ...reconcile.Change) workload.Workload {
	return read(t, fixture.Apply(t, []cluster.Object{w.Object}, changes)[0])
}

// written plans and applies a step.
func written(t *testing.T, w workload.Workload, step Step, now time.Time, pods ...corev1.Pod) workload.Workload {
	o := observation{workload: w, memory: record.Of(w), pods: pods, now: now}
	return after(t, w, planWrite(pendingWrite{observation: o, step: step}).Changes...)
}

func ship(t *testing.T, w workload.Workload, to string, now time.Time, pods ...corev1.Pod) workload.Workload {
	containers := []Container{{Name: "app", Current: w.Containers[0].Image, Latest: to, State: Behind}}
	return written(t, w, Step{Action: Write, Resolution: Resolution{Containers: containers}}, now, pods...)
}

func TestARollback(t *testing.T) {
	good, bad := "app:1@"+digest("1"), "app:1@"+digest("2")
	for name, c := range map[string]struct {
		back              image.Earlier
		blamed            bool
		live, want, codes string
	}{
		"a blamed image":  {image.Earlier{Image: good}, true, bad, good, ""},
		"one that is not": {image.Earlier{Image: good}, false, bad, good, ""},
		"a tag":           {image.Earlier{Image: "app:1"}, true, bad, "app:1", "RestoredMovingTag"},
		"a first rollout": {image.Earlier{}, true, bad, bad, "NotRolledBack"},
		"only a pin": {image.Earlier{Image: "app:1", Ran: []string{"app@" + digest("2")}},
			true, bad, bad, "NotRolledBack"},
		"changed since": {image.Earlier{Image: good}, true, "app:2", "app:2", "NotRolledBack"},
	} {
		live, images := deployment(t, c.live, ""), fakeregistry.Repository{"1": digest("2")}
		recorded := rollbackOf(live, []record.Move{{Container: "app", To: bad, Back: c.back, Blamed: c.blamed}})
		step := planRollback(Step{Resolution: Reverse(t.Context(), images, live, record.Of(live), recorded)})
		got, codes := written(t, live, step, time.Now()), fixture.Codes(step.Findings)
		if got.Containers[0].Image != c.want || !slices.Equal(codes, strings.Fields(c.codes)) ||
			record.Of(got).IsRejected("app", bad) != (c.blamed && c.want != c.live) {
			t.Errorf("%s: got %s with %v and %v", name, got.Containers[0].Image, codes, got.GetAnnotations())
		}
	}
}

func pod(image, imageID string, ready bool) corev1.Pod {
	p := corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}}}
	p.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", ImageID: imageID}}
	if ready {
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	return p
}

func TestWhatAWriteRecordsToGoBackTo(t *testing.T) {
	one, two, now := "@"+digest("1"), "@"+digest("2"), time.Now()
	afterBadRelease := ship(t, deployment(t, "app:1"+one, ""), "app:2"+two, now)
	passed := afterBadRelease.Copy()
	write := record.Of(afterBadRelease).Newest()
	write.Verdict = verdict.Passed
	memory, _ := record.Of(afterBadRelease).WithVerdict(write)
	if err := memory.StoreVerdicts(passed); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		w         workload.Workload
		pod       corev1.Pod
		back, ran string
	}{
		"a bare tag": {deployment(t, "app:1", ""), pod("app:1", "app"+one, true), "app:1", "app" + one},
		"through a mirror": {deployment(t, "app:1", ""), pod("m.example/app:1", "m"+one, true), "app:1",
			"m" + one},
		"as Knative runs it": {deployment(t, "app:1", ""), pod("app"+one, "app"+two, true), "app:1", "app" + one},
		"what still serves": {deployment(t, "app:2", ""), pod("m.example/app:1"+one, "", true),
			"app:1" + one, ""},
		"past a failed release":   {afterBadRelease, pod("app:2"+two, "", false), "app:1" + one, ""},
		"nor one that has passed": {read(t, passed), pod("app:2"+two, "", false), "app:2" + two, ""},
		"but not a good one":      {afterBadRelease, pod("app:2"+two, "", true), "app:2" + two, ""},
	} {
		written := ship(t, c.w, "app:3@"+digest("3"), now, c.pod)
		write, _ := record.Of(written).LastWrite()
		if back := write.Moves[0].Back; back.Image != c.back || strings.Join(back.Ran, " ") != c.ran {
			t.Errorf("%s: got %+v", name, back)
		}
	}
}

func TestAWriteIsOnTrialOnlyWhileItCouldBeToBlame(t *testing.T) {
	now, long := time.Now(), 2*reopenWithin
	const (
		rolling  = "status: {conditions: [{type: Progressing, reason: ReplicaSetUpdated}]}"
		complete = "status: {conditions: [{type: Progressing, reason: NewReplicaSetAvailable}]}"
		halfway  = "status: {replicas: 3, updatedReplicas: 2, currentRevision: a, updateRevision: b}"
	)
	for _, c := range []struct {
		age         time.Duration
		kind, later string
		onTrial     bool
	}{
		{time.Minute, "Deployment", complete, true},
		{long, "Deployment", complete, false},
		{long, "Deployment", rolling, true},
		{long, "Deployment", rolling + ", spec: {paused: true}", false},
		{time.Minute, "Deployment", rolling + ", spec: {template: {metadata: {labels: {edited: by-hand}}}}", false},
		{long, "StatefulSet", halfway, true},
		{long, "StatefulSet", strings.Replace(halfway, ": b", ": a", 1), false},
		{long, "StatefulSet", halfway + ", spec: {updateStrategy: {rollingUpdate: {partition: 1}}}", false},
		{long, "StatefulSet", halfway + ", spec: {updateStrategy: {type: OnDelete}}", false},
		{long, "DaemonSet", "status: {desiredNumberScheduled: 3, currentNumberScheduled: 2, updatedNumberScheduled: 2}",
			false},
	} {
		w := ship(t, deployment(t, "app:1", ""), "app:2", now.Add(-c.age))
		w.SetKind(c.kind)
		edit := reconcile.Change{Action: reconcile.Patch, Object: w.Object, Patch: fixture.JSON(t, "{"+c.later+"}")}
		w = after(t, w, edit)
		onTrial := observation{workload: w, memory: record.Of(w), now: now}.writeOnTrial() != nil
		if onTrial != c.onTrial {
			t.Errorf("%+v: onTrial is %t", c, onTrial)
		}
	}
}

func TestTheFirstReleasesChangeCauseCountsWhileAnEarlierImageServes(t *testing.T) {
	w := deployment(t, "app:2", "kubernetes.io/change-cause: 'kubectl deploy rollout-latest: "+
		"init to tool:1; app from app:1 to app:2 (ImageStreamTag shop/app:latest); gone from x to y'")
	o := observation{workload: w, memory: record.Of(w), pods: []corev1.Pod{pod("app:1", "", true)}}
	write := o.writeOnTrial()
	if write == nil || len(write.Moves) != 1 || write.Moves[0].Back.Image != "app:1" {
		t.Errorf("got %+v", write)
	}
	o.pods = []corev1.Pod{pod("app:2", "", true)}
	if write := o.writeOnTrial(); write != nil {
		t.Errorf("with the image serving: got %+v", write)
	}
}
