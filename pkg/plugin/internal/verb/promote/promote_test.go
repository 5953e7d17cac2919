package promote

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/resolution"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

const unhealthy = "app: source not healthy, error SourceUnhealthy"

func staging(upFor time.Duration) *Upstream {
	now := func() time.Time { return fakecluster.Start.Add(upFor) }
	return &Upstream{Namespace: "staging", Limits: verdict.DefaultLimits, Now: now}
}

// runningPods returns a namesake whose pods run the digests of some digits, and have been up for an hour.
func runningPods(t *testing.T, w workload.Workload, digits string) namesake {
	reads := fakecluster.Reader(fakecluster.Pods(w, digits)...)
	return staging(time.Hour).observe(t.Context(), reads, cluster.Target{Object: w.Object})
}

func statefulSet(t *testing.T, containers ...string) workload.Workload {
	return fakecluster.Workload(t, cluster.StatefulSets, "web", containers...)
}

// promote pairs the first namesake with a workload that has these containers, and asks no registry.
func promote(t *testing.T, containers string, namesakes ...namesake) (string, error) {
	var targets []workload.Workload
	for i := range namesakes {
		w := fakecluster.Workload(t, cluster.Deployments, fmt.Sprint(i), strings.Fields(containers)...)
		targets = append(targets, w)
	}
	p := &pairs{Options: Options{From: staging(0)}}
	p.pair(targets, namesakes)
	s := source{pairs: p, answers: lookup.NewAnswers(nil, lookup.Access{None: true})}
	r := s.resolve(t.Context(), fakecluster.Reader(), targets[0])
	r.Findings = slices.DeleteFunc(r.Findings, func(f reconcile.Finding) bool { return f.Code == code.NotChecked })
	return resolution.Describe(r), p.check(nil)
}

func TestTheSourceMustBeHealthy(t *testing.T) {
	for name, c := range map[string]struct {
		pods              string
		upFor             time.Duration
		replicas, updated int
		want              string
	}{
		"up for the soak":        {"2", 15 * time.Second, 1, 1, "app to app:2@2"},
		"not yet":                {"2", 14 * time.Second, 1, 1, unhealthy},
		"an unfinished rollout":  {"2", time.Hour, 2, 1, unhealthy},
		"no pods":                {"", time.Hour, 0, 0, unhealthy},
		"two pods with a digest": {"22", time.Hour, 2, 2, "app to app:2@2"},
		"two digests":            {"23", time.Hour, 2, 2, unhealthy},
	} {
		w := statefulSet(t, "app=app:2")
		w.Set(c.replicas, "spec", "replicas")
		for _, field := range []string{"replicas", "updatedReplicas", "readyReplicas", "availableReplicas"} {
			w.Set(c.updated, "status", field)
		}
		reads := fakecluster.Reader(fakecluster.Pods(w, c.pods)...)
		n := staging(c.upFor).observe(t.Context(), reads, cluster.Target{Object: w.Object})
		if got, err := promote(t, "app=app:1@1", n); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestNamesakes(t *testing.T) {
	cronJob := func(container string) namesake {
		return runningPods(t, fakecluster.Workload(t, cluster.CronJobs, "report", container), "")
	}
	healthy := runningPods(t, statefulSet(t, "app=app:2", "theirs=db:2"), "2")
	podless := runningPods(t, statefulSet(t, "app=app:2@2"), "")
	const untried = "app to app:2@2, note SourceUntried"
	for name, c := range map[string]struct {
		containers string
		namesakes  []namesake
		want       string
	}{
		"containers go by name": {
			"ours=db:1@1 app=app:1@1", []namesake{healthy},
			"ours: not in the source, app to app:2@2, theirs: only in the source",
		},
		"no namesake": {
			"app=app:1@1", []namesake{{}, healthy}, "skipped: not in the source, note NoNamesake",
		},
		"a CronJob with a digest":     {"app=app:1@1", []namesake{cronJob("app=app:2@2")}, untried},
		"a CronJob with only a tag":   {"app=app:1@1", []namesake{cronJob("app=app:2")}, unhealthy},
		"a tag that another runs":     {"app=app:1@1", []namesake{cronJob("app=app:2"), healthy}, untried},
		"an image that another fails": {"app=app:1@1", []namesake{cronJob("app=app:2@2"), podless}, unhealthy},
	} {
		if got, err := promote(t, c.containers, c.namesakes...); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
	if _, err := promote(t, "app=app:1@1", namesake{}); err == nil {
		t.Error("it is no error that no workload has a namesake")
	}
}

func TestAnotherRepositoryMustSayThatItHasTheDigest(t *testing.T) {
	got, _ := promote(t, "app=other.example/app:1@1", runningPods(t, statefulSet(t, "app=reg.example/app:2"), "2"))
	if want := "app: registry not allowed, error RegistryNotAllowed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatTheTargetsRegistrySays(t *testing.T) {
	const same, other = "reg.example/app:1@1", "other.example/app:1@1"
	for name, c := range map[string]struct{ own, pods, tag, digit, want string }{
		"a tag that has moved":   {same, "2", "untagged", "2", "app to reg.example/app:2@2"},
		"platforms of an index":  {same, "ac", "2", "a", "app to reg.example/app:2@a"},
		"one platform":           {same, "c", "2", "a", "app to reg.example/app:2@a"},
		"the same, unreachable":  {same, "2", "down", "2", "app to reg.example/app:2@2, note NotChecked"},
		"another has the digest": {other, "2", "untagged", "2", "app to other.example/app:2@2"},
		"another lacks it":       {other, "2", "2", "3", "app: digest missing, error DigestMissing"},
	} {
		target := statefulSet(t, "app="+c.own)
		images := fakeregistry.Repository{"2": fakeregistry.Digest("3")}
		images[c.tag] = fakeregistry.Digest(c.digit)
		var r rollout.Resolution
		n := runningPods(t, statefulSet(t, "app=reg.example/app:2"), c.pods)
		wanted := promotion{Resolution: &r, namesake: n, images: images}.want(t.Context(), target.Containers[0])
		rollout.Order{}.Assign(&r, rollout.Present{Workload: target}, target.Containers[0], wanted)
		if got := resolution.Describe(r); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADigestThatTheRegistryDeniesIsNotWrittenUnderAShortName(t *testing.T) {
	target := statefulSet(t, "app=app:1@1")
	var r rollout.Resolution
	p := promotion{Resolution: &r, namesake: runningPods(t, statefulSet(t, "app=app:2"), "2")}
	p.images = fakeregistry.Repository{"2": fakeregistry.Digest("3")}
	wanted := p.want(t.Context(), target.Containers[0])
	rollout.Order{}.Assign(&r, rollout.Present{Workload: target}, target.Containers[0], wanted)
	if got, want := resolution.Describe(r), "app: digest missing, error DigestMissing"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
