package release

import (
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/resolution"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

func given(t *testing.T, images string) image.Given {
	given, _, err := image.SplitArguments(strings.Fields(fakeregistry.Long(images)))
	if err != nil {
		t.Fatal(err)
	}
	return given
}

// release describes what a workload gets from a registry that has the tags 1 and 2.
func release(t *testing.T, w workload.Workload, images string, order rollout.Order) string {
	s := source{Options: Options{Order: order, Images: given(t, images)}, answers: &lookup.Answers{}}
	tags := fakeregistry.Repository{"1": fakeregistry.Digest("1"), "2": fakeregistry.Digest("2")}
	o := observation{Present: rollout.Present{Workload: w, Memory: record.Of(w)}, matches: s.matches(w)}
	for i, m := range o.matches {
		o.matches[i].digest, o.matches[i].err = s.lookUp(t.Context(), tags, m.given)
	}
	return resolution.Describe(resolve(o, order, lookup.Access{}))
}

func TestWhatAContainerGets(t *testing.T) {
	for name, c := range map[string]struct{ containers, images, want string }{
		"a tag is pinned":     {"a=app:1", "app:2", "a to app:2@2"},
		"a tag and a digest":  {"a=app:1", "app:2@2", "a to app:2@2"},
		"a digest alone":      {"a=app:1", "app@2", "a to app@2"},
		"it may go down":      {"a=app:2@2", "app:1", "a to app:1@1"},
		"a repeat":            {"a=app:2@2", "app:2", "a: current"},
		"only its repository": {"a=app:1 b=team/app:1 c=db:1", "app:2 db:2", "a to app:2@2, c to db:2@2"},
		"an unknown tag":      {"a=app:1", "app:3", "a: unknown tag, error UnknownTag"},
		"the wrong digest":    {"a=app:1", "app:2@1", "a: tag and digest differ, error DigestMismatch"},
		"its own spelling": {
			"a=nginx b=docker.io/library/nginx:1", "docker.io/nginx:2",
			"a to nginx:2@2, b to docker.io/library/nginx:2@2",
		},
	} {
		w := fakecluster.Workload(t, cluster.Deployments, "web", strings.Fields(c.containers)...)
		if got := release(t, w, c.images, rollout.Order{}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	plain := fakecluster.Workload(t, cluster.Deployments, "web", "a=app:1@1")
	with := func(key, value string) workload.Workload {
		object := plain.Copy()
		object.Annotate(key, value)
		return fakecluster.Reread(t, object)
	}
	off, patch := with("track.kubectl-deploy/a", "off"), with("track.kubectl-deploy/a", "patch")
	triggered := with("image.openshift.io/triggers",
		`[{"from": {"kind": "ImageStreamTag", "name": "app:1"},
		"fieldPath": "spec.template.spec.containers[0].image"}]`)
	rejected := fakecluster.After(t, plain, "a a=app:2@2", "b a=app:1@1 undoes a")
	two := fakecluster.Workload(t, cluster.Deployments, "web", "a=app:1", "b=app:1")
	for name, c := range map[string]struct {
		w     workload.Workload
		order rollout.Order
		want  string
	}{
		"another policy":     {patch, rollout.Order{}, "a to app:2@2"},
		"off":                {off, rollout.Order{}, "a: policy is off, warning PolicyOff"},
		"off, and named":     {off, rollout.Order{Named: true}, "a to app:2@2"},
		"a trigger":          {triggered, rollout.Order{}, "a: automatic trigger, warning AutomaticTrigger"},
		"a trigger, named":   {triggered, rollout.Order{Named: true}, "a to app:2@2, warning AutomaticTrigger"},
		"rejected":           {rejected, rollout.Order{Named: true}, "a: rejected before, error ImageRejected"},
		"rejected, by force": {rejected, rollout.Order{Force: true}, "a to app:2@2"},
		"one container":      {two, rollout.Order{Containers: []string{"b"}}, "b to app:2@2"},
	} {
		if got := release(t, c.w, "app:2", c.order); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEveryImageNeedsAUser(t *testing.T) {
	api := fakecluster.Workload(t, cluster.Deployments, "api", "a=reg.example/api:1")
	db := fakecluster.Workload(t, cluster.StatefulSets, "db", "a=postgres:1")
	for images, want := range map[string]string{
		"reg.example/api:2@2":              "a to reg.example/api:2@2",
		"api:2@2":                          "no selected container uses api; the nearest in use is reg.example/api",
		"reg.example/api:2@2 postgras:2@2": "no selected container uses postgras; the nearest in use is postgres",
	} {
		noRegistry, reads := lookup.NewAnswers(nil, lookup.Access{None: true}), fakecluster.Reader()
		verb := Verb(cluster.Selection{All: true}, noRegistry, Options{Images: given(t, images)})
		found := []cluster.Target{{Object: api.Object}, {Object: db.Object}}
		targets := verb.Phases[0].Narrow(t.Context(), reads, found, nil)
		got := ""
		for _, target := range targets {
			got += resolution.Describe(verb.Source(t.Context(), reads, fakecluster.Reread(t, target.Object)))
		}
		if err := verb.Check(targets); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", images, got, want)
		}
	}
}
