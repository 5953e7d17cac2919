package bump

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// bump runs on a directory of files, and returns them afterwards with the errors' codes.
func bump(t *testing.T, o Options, files ...string) (after []string, errs string) {
	dir := t.TempDir()
	path := func(i int) string { return filepath.Join(dir, fmt.Sprintf("values-%d.yaml", i)) }
	for i, text := range files {
		if err := os.WriteFile(path(i), []byte(fakeregistry.Long(text)+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	content := fakeregistry.Content{Repository: fakeregistry.Repository{}}
	for tag, digit := range map[string]string{"1.4.0": "1", "1.4.1": "2", "1.5.2": "3", "2.0": "4", "stable": "5"} {
		content.Repository[tag] = fakeregistry.Digest(digit)
	}
	o.Paths, o.Content, o.Concurrency, o.Now = []string{dir}, content, 1, fakecluster.Start
	outcome, err := Run(t.Context(), o)
	if err != nil {
		errs = err.Error()
	}
	for _, result := range outcome.Results {
		if failure, failed := reconcile.FirstError(result.Findings); failed {
			errs += string(failure.Code)
		}
	}
	for i := range files {
		text, err := os.ReadFile(path(i))
		if err != nil {
			t.Fatal(err)
		}
		after = append(after, fakeregistry.Short(strings.TrimSuffix(string(text), "\n")))
	}
	return after, errs
}

func given(text string) Given {
	ref, _ := image.Parse(fakeregistry.Long(text))
	return Given{Images: image.Given{ref}}
}

func live(workloads ...workload.Workload) *Live {
	var l Live
	for _, w := range workloads {
		pods := func() ([]corev1.Pod, error) { return cluster.DecodeAll[corev1.Pod](fakecluster.Pods(w, "3")) }
		l.note("", w, pods)
	}
	return &l
}

func TestWhatAPlaceGets(t *testing.T) {
	policies, major := Options{Source: Policies{}}, Options{Source: Policies{Track: &image.Policy{Kind: image.Major}}}
	ordered := Options{Source: given("app:1.5.2")}
	web := fakecluster.Workload(t, cluster.StatefulSets, "web", "app=app:1.5.2")
	other := fakecluster.Workload(t, cluster.StatefulSets, "other", "app=app:2.0")
	unfinished := fakecluster.Workload(t, cluster.StatefulSets, "web", "app=app:1.5.2")
	unfinished.Set(2, "metadata", "generation")
	const template = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web, " +
		"annotations: {track.kubectl-deploy/app: patch}}, " +
		"spec: {template: {spec: {containers: [{name: app, image: 'app:«1.4.0»'}]}}}}"
	// What stands between « and » becomes want, or stays if that is empty.
	for name, c := range map[string]struct {
		options            Options
		text, want, errors string
	}{
		"a comment":               {policies, "image: app:«1.4.0» # kubectl-deploy: minor", "1.5.2", ""},
		"a comment above":         {policies, "# kubectl-deploy: patch\nimage: app:«1.4.0@1»", "1.4.1@2", ""},
		"an annotation":           {policies, template, "1.4.1", ""},
		"a comment wins":          {policies, template + " # kubectl-deploy: minor", "1.5.2", ""},
		"a bad policy":            {policies, "image: app:«1.4.0» # kubectl-deploy: newest", "", "InvalidPolicy"},
		"its tag's newest digest": {policies, "image: app:«stable@1»", "stable@5", ""},
		"no digest without --pin": {policies, "image: app:«stable»", "", ""},
		"--pin":                   {Options{Source: Policies{}, Pin: true}, "image: app:«stable»", "stable@5", ""},
		"a lone tag":              {policies, "image: {tag: «1.4.0»} # kubectl-deploy: image=app minor", "1.5.2", ""},

		"--track":            {major, "image: app:«1.4.0» # kubectl-deploy: patch", "2.0", ""},
		"--track and off":    {major, "image: app:«1.4.0» # kubectl-deploy: off", "", ""},
		"--track, no start":  {major, "image: app:«stable»", "", ""},
		"a number is quoted": {major, "image: {repository: app, tag: «1.4.0»}", `"2.0"`, ""},

		"--image":          {ordered, "image: app:«2.0@4»\ndbImage: db:1.4.0", "1.5.2@3", ""},
		"--image and off":  {ordered, "image: app:«1.4.0» # kubectl-deploy: off", "", ""},
		"--dry-run":        {Options{Source: ordered.Source, DryRun: true}, "image: app:«1.4.0»", "", ""},
		"the wrong digest": {Options{Source: given("app:1.5.2@1")}, "image: app:«1.4.0»", "", "DigestMismatch"},
		"a gate": {
			Options{Source: ordered.Source, Gates: gate.Gates{MinAge: time.Hour, TrustCreated: true}},
			"image: app:«1.4.0»", "", "AgeUnknown",
		},

		"what the pods run":     {Options{Source: live(web)}, "image: app:«1.4.0@1»", "1.5.2@3", ""},
		"its own workload":      {Options{Source: live(web, other)}, template, "1.5.2", ""},
		"two answers":           {Options{Source: live(web, other)}, "image: app:«1.4.0»", "", "AnswersDisagree"},
		"an unfinished rollout": {Options{Source: live(unfinished)}, template, "", "SourceUnhealthy"},
	} {
		start, rest, _ := strings.Cut(c.text, "«")
		old, end, _ := strings.Cut(rest, "»")
		got, errs := bump(t, c.options, start+old+end)
		if want := start + cmp.Or(c.want, old) + end; got[0] != want || errs != c.errors {
			t.Errorf("%s: got %q, %q; want %q, %q", name, got[0], errs, want, c.errors)
		}
	}
}

func TestAFileFailsAloneOnlyWithPolicies(t *testing.T) {
	const good = "image: app:1.4.0 # kubectl-deploy: minor"
	got, errs := bump(t, Options{Source: Policies{}}, good, "image: app:gone@1")
	if !strings.Contains(got[0], "app:1.5.2") || errs != "UnknownTag" {
		t.Errorf("with policies: got %q, %q", got, errs)
	}
	const unclear = "image: {repository: app, tag: v1, distroless: true}"
	got, errs = bump(t, Options{Source: given("app:1.5.2")}, good, unclear)
	if got[0] != good || errs != "UnclearPlace" {
		t.Errorf("with --image: got %q, %q", got, errs)
	}
}
