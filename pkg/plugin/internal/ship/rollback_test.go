package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

func digest(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }

// repository stands in for a registry. It maps tags to digests; those that start with "untagged" are not listed.
type repository map[string]string

// indexes gives the one child of each digest that is an index.
var indexes = map[string]string{digest("a"): digest("c"), digest("b"): digest("d")}

func (r repository) Manifest(_ context.Context, ref image.Reference) (registry.Manifest, error) {
	if _, down := r["down"]; down {
		return registry.Manifest{}, errors.New("connection refused")
	}
	wanted := cmp.Or(ref.Digest, r[ref.Tag])
	for _, held := range r {
		if wanted != "" && (held == wanted || indexes[held] == wanted) {
			return registry.Manifest{Digest: wanted, Index: indexes[wanted] != ""}, nil
		}
	}
	return registry.Manifest{}, &registry.Error{Code: code.UnknownTag}
}

func (repository) Children(_ context.Context, ref image.Reference) ([]string, error) {
	return []string{indexes[ref.Digest]}, nil
}

func (r repository) Tags(context.Context, image.Reference) ([]string, error) {
	untagged := func(tag string) bool { return strings.HasPrefix(tag, "untagged") }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), untagged), nil
}

func TestWhatARollbackWrites(t *testing.T) {
	one, two, index, newIndex, platform := digest("1"), digest("2"), digest("a"), digest("b"), digest("c")
	const spelt, moving = "app:1", code.RestoredMovingTag
	for name, c := range map[string]struct {
		ran    string
		images repository
		want   string
		caveat code.Code
	}{
		"the tag has not moved":         {"app@" + one, repository{"1": one}, spelt, ""},
		"nor has that of an index":      {"app@" + platform, repository{"1": index}, spelt, ""},
		"the tag has moved":             {"app@" + one, repository{"1": two, "untagged": one}, spelt + "@" + one, ""},
		"the tag is gone":               {"app@" + one, repository{"untagged": one}, spelt + "@" + one, ""},
		"a mirror's name for it":        {"mirror/app@" + one, repository{"1": two, "0": one}, spelt + "@" + one, ""},
		"another repository's digest":   {"other@" + one, repository{"1": two}, spelt, moving},
		"a digest that has been purged": {"app@" + one, repository{"1": two}, spelt, moving},
		"one platform of an index": {"app@" + platform, repository{"1": newIndex, "0": index}, spelt + "@" + index,
			""},
		"whose index has no tag": {
			"app@" + platform, repository{"1": newIndex, "untagged": index},
			spelt + "@" + platform, code.RestoredOnePlatform,
		},
		"no registry, and the node's word": {"docker.io/library/app@" + one, repository{"down": ""}, spelt + "@" + one,
			""},
		"no registry, and another name": {"other@" + one, repository{"down": ""}, spelt, moving},
		"no pod said":                   {"", repository{"1": two}, spelt, moving},
	} {
		got := restore(t.Context(), c.images, earlierImage{Image: spelt, Ran: strings.Fields(c.ran)})
		if got.image != c.want || got.caveat != c.caveat {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func deployment(t *testing.T, image, annotations string) workload.Workload {
	return read(t, fixture.Object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment,
		metadata: {name: web, annotations: {%s}},
		spec: {template: {spec: {containers: [{name: app, image: %q}]}}}}`, annotations, image)))
}

func after(t *testing.T, w workload.Workload, p Plan) workload.Workload {
	return read(t, fixture.Apply(t, []cluster.Object{w.Object}, p.Changes)[0])
}

func TestPlanRollback(t *testing.T) {
	good, bad := "app:1@"+digest("1"), "app:1@"+digest("2")
	for name, c := range map[string]struct {
		back              restored
		blamed            bool
		live, want, codes string
	}{
		"a blamed image":  {restored{image: good}, true, bad, good, "RolledBack"},
		"one that is not": {restored{image: good}, false, bad, good, "RolledBack ImageNotBlamed"},
		"a tag": {restored{
			image:  "app:1",
			caveat: code.RestoredMovingTag,
		}, true, bad, "app:1", "RestoredMovingTag RolledBack"},
		"a first rollout": {restored{}, true, bad, bad, "NotRolledBack"},
		"only a pin":      {restored{image: "app:1", digest: digest("2")}, true, bad, bad, "NotRolledBack"},
		"changed since":   {restored{image: good}, true, "app:2", "app:2", "NotRolledBack"},
	} {
		live := deployment(t, c.live, "")
		p := planRollback(rollback{
			failed:     deployment(t, bad, ""),
			live:       live,
			moves:      []recordedMove{{Container: "app", To: bad}},
			restored:   map[string]restored{"app": c.back},
			containers: []Container{{Name: "app", Blamed: c.blamed}},
		})
		got, codes := after(t, live, p), fixture.Codes(p.Findings)
		if got.Containers[0].Image != c.want || !slices.Equal(codes, strings.Fields(c.codes)) ||
			IsRejected(got, "app", bad) != (c.blamed && len(p.Changes) > 0) {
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

// ship plans and applies one move.
func ship(t *testing.T, w workload.Workload, to string, now time.Time, pods ...corev1.Pod) (workload.Workload, Plan) {
	containers := []Container{{Name: "app", Current: w.Containers[0].Image, Latest: to, State: Behind}}
	resolved := Resolution{Containers: containers, Moves: MovesOf(w.Ref(), containers)}
	p := plan(observation{workload: w, Resolution: resolved, pods: pods, now: now}, Options{})
	return after(t, w, p), p
}

func TestWhatAWriteRecordsToGoBackTo(t *testing.T) {
	one, two, now := "@"+digest("1"), "@"+digest("2"), time.Now()
	afterBadRelease, _ := ship(t, deployment(t, "app:1"+one, ""), "app:2"+two, now)
	for name, c := range map[string]struct {
		w         workload.Workload
		pod       corev1.Pod
		back, ran string
	}{
		"a bare tag": {deployment(t, "app:1", ""), pod("app:1", "app"+one, true), "app:1", "app" + one},
		"through a mirror": {deployment(t, "app:1", ""), pod("m.example/app:1", "m"+one, true), "app:1",
			"m" + one},
		"as Knative runs it":    {deployment(t, "app:1", ""), pod("app"+one, "app"+two, true), "app:1", "app" + one},
		"what still serves":     {deployment(t, "app:2", ""), pod("m.example/app:1"+one, "", true), "app:1" + one, ""},
		"past a failed release": {afterBadRelease, pod("app:2"+two, "", false), "app:1" + one, ""},
		"but not a good one":    {afterBadRelease, pod("app:2"+two, "", true), "app:2" + two, ""},
	} {
		written, _ := ship(t, c.w, "app:3@"+digest("3"), now, c.pod)
		write, _ := lastWrite(written)
		if back := write.Moves[0].Back; back.Image != c.back || strings.Join(back.Ran, " ") != c.ran {
			t.Errorf("%s: got %+v", name, back)
		}
	}
}

func TestAWriteIsOpenOnlyWhileItCouldBeToBlame(t *testing.T) {
	now, long := time.Now(), 2*probation
	const (
		rolling  = "status: {conditions: [{type: Progressing, reason: ReplicaSetUpdated}]}"
		complete = "status: {conditions: [{type: Progressing, reason: NewReplicaSetAvailable}]}"
		halfway  = "status: {replicas: 3, updatedReplicas: 2, currentRevision: a, updateRevision: b}"
	)
	for _, c := range []struct {
		age         time.Duration
		kind, later string
		open        bool
	}{
		{time.Minute, "Deployment", complete, true},
		{long, "Deployment", complete, false},
		{long, "Deployment", rolling, true},
		{long, "Deployment", rolling + ", spec: {paused: true}", false},
		{time.Minute, "Deployment", rolling + ", spec: {template: {metadata: {labels: {edited: by-hand}}}}", false},
		{long, "StatefulSet", halfway, true},
		{long, "StatefulSet", strings.Replace(halfway, ": b", ": a", 1), true},
		{long, "StatefulSet", halfway + ", spec: {updateStrategy: {rollingUpdate: {partition: 1}}}", false},
		{long, "StatefulSet", halfway + ", spec: {updateStrategy: {type: OnDelete}}", false},
		{long, "DaemonSet", "status: {desiredNumberScheduled: 3, currentNumberScheduled: 2, updatedNumberScheduled: 2}",
			false},
	} {
		w, _ := ship(t, deployment(t, "app:1", ""), "app:2", now.Add(-c.age))
		w.SetKind(c.kind)
		edit := reconcile.Change{Action: reconcile.Patch, Object: w.Object, Patch: fixture.JSON(t, "{"+c.later+"}")}
		w = after(t, w, Plan{Changes: []reconcile.Change{edit}})
		if _, open := (observation{workload: w, now: now}).openWrite(); open != c.open {
			t.Errorf("%+v: open is %t", c, open)
		}
	}
}

func TestHistoryIsBoundedAndNeverStopsAWrite(t *testing.T) {
	for _, stored := range []string{"", "{", "[]", `{"version": 2}`, "\ufeff" + `{"version": 1, "runs": null}`} {
		w := deployment(t, "app:0", "")
		w.Annotate(historyAnnotation, stored)
		w, p := ship(t, w, "app:1", time.Now())
		warned := slices.Contains(fixture.Codes(p.Findings), string(code.HistoryUnreadable))
		for i := range 2 * maxRuns {
			w, _ = ship(t, w, fmt.Sprint("app:", i+2), time.Now())
		}
		h, err := readHistory(w.Holder)
		if warned == strings.Contains(stored, `"version": 1`) || err != nil || len(h.Runs) != maxRuns ||
			h.Runs[0].Moves[0].To != "app:21" {
			t.Errorf("%q: warned %t, and then %v with %+v", stored, warned, err, h)
		}
	}
}

func TestTheFirstReleasesChangeCauseCountsWhileAnEarlierImageServes(t *testing.T) {
	w := deployment(t, "app:2", changeCause+": '"+ownCause+
		"init to tool:1; app from app:1 to app:2 (ImageStreamTag shop/app:latest); gone from x to y'")
	write, open := observation{workload: w, pods: []corev1.Pod{pod("app:1", "", true)}}.openWrite()
	if !open || len(write.Moves) != 1 || write.Moves[0].Back.Image != "app:1" {
		t.Errorf("got %+v", write)
	}
	if write, open := (observation{workload: w, pods: []corev1.Pod{pod("app:2", "", true)}}).openWrite(); open {
		t.Errorf("with the image serving: got %+v", write)
	}
}
