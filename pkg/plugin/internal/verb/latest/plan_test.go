package latest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

// everyTag stands in for a registry in which every repository has these tags, and any other exists too.
type everyTag []string

func digestFor(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

func (e everyTag) Tags(context.Context, image.Reference) ([]string, error) { return e, nil }

func (everyTag) Manifest(_ context.Context, ref image.Reference) (registry.Manifest, error) {
	return registry.Manifest{Digest: digestFor(ref.String()), Index: true}, nil
}

func (everyTag) Children(context.Context, image.Reference) ([]string, error) {
	return []string{digestFor("child")}, nil
}

func read(t fixture.T, object cluster.Object) workload.Workload {
	t.Helper()
	w, err := workload.Read(object, object)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return w
}

func deployment(t fixture.T, annotations string, images ...string) workload.Workload {
	var containers []string
	for i, name := range images {
		containers = append(containers, fmt.Sprintf("{name: c%d, image: %q}", i, name))
	}
	return read(t, fixture.Object(t, fmt.Sprintf(
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop, annotations: {%s}},
		spec: {template: {spec: {containers: [%s]}}}}`,
		annotations, strings.Join(containers, ", "))))
}

func observed(w workload.Workload, tags everyTag, options Options, imageIDs ...string) observation {
	o := observation{workload: w, tracking: trackingOf(w, options), memory: record.Of(w)}
	for _, id := range imageIDs {
		o.pods = append(o.pods, corev1.Pod{
			Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "c0", ImageID: id}}},
		})
	}
	o.lookups = lookUpAll(context.Background(), tags, o, options)
	return o
}

// plan resolves an observation, and has rollout plan the write.
func plan(o observation, options Options) reconcile.Plan[rollout.Data] {
	source := func(context.Context, cluster.Reader, workload.Workload) rollout.Resolution {
		return resolve(o, options)
	}
	verb := rollout.NewVerb(cluster.Selection{}, source).Preview(rollout.Options{Now: time.Now})
	return verb.Planner(slices.Values([]cluster.Target{}))(context.Background(), nil, o.workload.Object)
}

func after(t fixture.T, w workload.Workload, p reconcile.Plan[rollout.Data]) workload.Workload {
	return read(t, fixture.Apply(t, []cluster.Object{w.Object}, p.Changes)[0])
}

func TestPlanOneContainer(t *testing.T) {
	now, old := digestFor("app:1"), digestFor("old")
	for _, c := range []struct {
		name, image, annotations string
		pods                     []string
		options                  Options
		state                    rollout.State
		want                     string
	}{
		{name: "a moved tag", image: "app:1@" + old, state: rollout.Behind, want: "app:1@" + now},
		{name: "an unmoved tag", image: "app:1@" + now, state: rollout.Current},
		{
			name: "no tag is latest", image: "app",
			state: rollout.Unpinned, want: "app:latest@" + digestFor("app:latest"),
		},
		{name: "pods run the index or a child", image: "app:1",
			pods: []string{"app@" + now, "app@" + digestFor("child")}, state: rollout.Current},
		{name: "one pod is behind", image: "app:1", pods: []string{"app@" + now, "app@" + old}, state: rollout.Behind,
			want: "app:1@" + now},
		{name: "a pod gives a config ID", image: "app:1", pods: []string{now}, state: rollout.Unpinned,
			want: "app:1@" + now},
		{name: "pinned on request", image: "app:1", pods: []string{"app@" + now}, options: Options{Pin: true},
			state: rollout.Unpinned, want: "app:1@" + now},
		{name: "digest only", image: "app@" + old, state: rollout.Untracked},
		{name: "not an image", image: "A B", state: rollout.Unresolved},
		{name: "rejected under another tag", image: "app:1@" + old,
			annotations: "rejected.kubectl-deploy/c0: 'app:2@" + now + "'", state: rollout.Rejected},
		{name: "rejected but forced", image: "app:1@" + old,
			annotations: "rejected.kubectl-deploy/c0: 'app:1@" + now + "'",
			options:     Options{Force: true}, state: rollout.Behind, want: "app:1@" + now},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := deployment(t, c.annotations, c.image)
			p := plan(observed(w, nil, c.options, c.pods...), c.options)
			if got := p.Data.Containers[0].State; got != c.state {
				t.Errorf("state %s, want %s", got, c.state)
			}
			got := after(t, w, p).Containers[0].Image
			if c.want != "" && got != c.want || c.want == "" && len(p.Changes) > 0 {
				t.Errorf("image %s after %d changes, want %q", got, len(p.Changes), c.want)
			}
		})
	}
}

func TestUnknownPodsAreNotRestarted(t *testing.T) {
	o := observed(deployment(t, "", "app:1"), nil, Options{})
	o.podsErr = errors.New("etcd is down")
	if p := plan(o, Options{}); p.Declined != reconcile.Failed || len(p.Changes) > 0 {
		t.Errorf("got %s with %d changes", p.Declined, len(p.Changes))
	}
}

func TestSecondPlanIsEmpty(t *testing.T) {
	tag := rapid.StringMatching(`[0-2]\.[0-2]\.[0-2](-rc1|-jmx)?`)
	policy := rapid.SampledFrom([]string{"digest", "off", "patch", "minor", "major", "semver:*", `pattern:^(\d)`})
	written := 0
	rapid.Check(t, func(t *rapid.T) {
		tags := everyTag(rapid.SliceOfN(tag, 1, 20).Draw(t, "tags"))
		var images, annotations []string
		for i := range rapid.IntRange(1, 3).Draw(t, "containers") {
			pin := rapid.SampledFrom([]string{"", "@" + digestFor("old")}).Draw(t, "pin")
			images = append(images, "app:"+rapid.SampledFrom(tags).Draw(t, "tag")+pin)
			annotations = append(annotations,
				fmt.Sprintf("%sc%d: '%s'", track.PolicyPrefix, i, policy.Draw(t, "policy")))
		}
		options := Options{Pin: rapid.Bool().Draw(t, "pin"), AllowDowngrade: rapid.Bool().Draw(t, "down")}
		w := deployment(t, strings.Join(annotations, ", "), images...)
		first := plan(observed(w, tags, options), options)
		written += len(first.Changes)
		second := plan(observed(after(t, w, first), tags, options), options)
		if len(first.Changes) > 1 || len(second.Changes) > 0 {
			t.Fatalf("%d changes, and then: %s", len(first.Changes), second.Message)
		}
	})
	if written == 0 {
		t.Error("no first plan changed anything")
	}
}

func TestAnnotationTriggerFaults(t *testing.T) {
	const from, path = `"from": {"kind": "ImageStreamTag", "name": "app:1"}`,
		`"fieldPath": "spec.template.spec.containers[0].image"`
	for text, want := range map[string]string{
		`{` + from + `}`: "not a JSON list",
		`[{` + from + `, "fieldPath": "spec.containers[0].image"}]`:                           ".fieldPath",
		`[{` + from + `, "fieldPath": "spec.template.spec.containers[1].image"}]`:             "no container matches",
		`[{` + from + `, "fieldPath": "spec.template.spec.initContainers[0].image"}]`:         "no container matches",
		`[{` + from + `, ` + path + `, "paused": "maybe"}]`:                                   ".paused",
		`[{"from": {"name": "../secrets/x:1"}, ` + path + `}]`:                                ".from.name",
		`[{"from": {"name": "app:1", "namespace": "a/b"}, ` + path + `}]`:                     ".from.namespace",
		`[{"from": {"kind": "DockerImage", "name": "registry.example/app:1"}, ` + path + `}]`: ".from.kind",
	} {
		w := deployment(t, "", "app:1")
		w.Annotate(track.TriggersAnnotation, text)
		p := plan(observed(w, nil, Options{}), Options{})
		if p.Declined != reconcile.Failed || !strings.Contains(p.Message, want) {
			t.Errorf("%s: got %s: %s", text, p.Declined, p.Message)
		}
	}
}

func FuzzTriggerAnnotation(f *testing.F) {
	f.Add(`[{"from": {"name": "app:"},
		"fieldPath": "spec.template.spec.containers[?(@.name==\"c0\")].image", "paused": "true"}]`)
	f.Add(`[null, {"paused": ""}, {"fieldPath": "spec.template.spec.containers[99999999999999999999].image"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		w := deployment(t, "", "app:1")
		w.Annotate(track.TriggersAnnotation, text)
		for _, parsed := range track.Triggers(w) {
			if parsed.Fault == nil &&
				(!slices.Equal(parsed.Containers, []string{"c0"}) || parsed.Stream.Name == "" || parsed.Tag == "") {
				t.Errorf("accepted %+v", parsed)
			}
		}
	})
}
