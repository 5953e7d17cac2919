package gate

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/signature"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

var now = fakecluster.Start

func hoursAgo(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }

func content() fakeregistry.Content {
	c := fakeregistry.Content{Repository: fakeregistry.Repository{}, Images: map[string]fakeregistry.Image{}}
	for digit, held := range map[string]fakeregistry.Image{
		"0": {Created: hoursAgo(900)},
		"1": {Created: hoursAgo(72)},
		"2": {Created: hoursAgo(71)},
		"3": {Chart: true},
		"4": {Created: time.Unix(0, 0)},
		"5": {Created: hoursAgo(-48)},
		"6": {Architecture: "arm64"},
	} {
		c.Repository["1."+digit] = fakeregistry.Digest(digit)
		c.Images[fakeregistry.Digest(digit)] = held
	}
	return c
}

func describe(v Verdict) string {
	parts := []string{cmp.Or(fakeregistry.Short(v.Image), "nothing")}
	for _, finding := range v.Findings {
		parts = append(parts, fmt.Sprint(finding.Severity, " ", finding.Code))
	}
	if !v.Due.IsZero() {
		parts = append(parts, fmt.Sprint("due in ", v.Due.Sub(now)))
	}
	return strings.Join(parts, ", ")
}

func verifier(t *testing.T) *signature.Verifier {
	key, err := ecdsa.GenerateKey(elliptic.P256(), nil)
	if err != nil {
		t.Fatal(err)
	}
	text, err := cryptoutils.MarshalPublicKeyToPEM(key.Public())
	file := filepath.Join(t.TempDir(), "cosign.pub")
	if err := errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
		t.Fatal(err)
	}
	verifier, err := signature.New(signature.Options{KeyFiles: []string{file}})
	if err != nil {
		t.Fatal(err)
	}
	return verifier
}

func TestPass(t *testing.T) {
	signed := verifier(t)
	byDate, bySight := Gates{MinAge: 72 * time.Hour, TrustCreated: true}, Gates{MinAge: 72 * time.Hour}
	named := func(wanted string) Request { return Request{Wanted: fakeregistry.Long(wanted)} }
	followed := func(wanted string, tags ...string) Request {
		r := named(wanted)
		r.Follows = true
		r.Ranking = &image.Ranking{Policy: image.Policy{Kind: image.Minor}, Current: "1.0", Tags: tags}
		return r
	}
	// The wanted image is an hour old, and the earlier one is due.
	seen := func(r Request, earlier string) Request {
		r.Waiting.Seen = []Sighting{{fakeregistry.Long(earlier), hoursAgo(72)}, {r.Wanted, hoursAgo(1)}}
		return r
	}
	newest := followed("app:1.2@2", "1.1", "1.2")
	nightly := Request{Wanted: fakeregistry.Long("app:1.0@2"), Follows: true}
	for name, c := range map[string]struct {
		gates   Gates
		request Request
		want    string
	}{
		"no gate":           {Gates{}, named("app:1.2@2"), "app:1.2@2"},
		"a chart by name":   {Gates{}, named("app:1.3@3"), "nothing, error NotAnImage"},
		"a chart by force":  {Gates{Force: true}, named("app:1.3@3"), "app:1.3@3"},
		"a chart by policy": {Gates{}, followed("app:1.3@3", "1.2", "1.3"), "app:1.2@2, note NotAnImage"},

		"unsigned":               {Gates{Signed: signed}, named("app:1.2@2"), "nothing, error Unsigned"},
		"unsigned by force":      {Gates{Signed: signed, Force: true}, named("app:1.2@2"), "nothing, error Unsigned"},
		"unsigned by policy":     {Gates{Signed: signed}, newest, "nothing, error Unsigned"},
		"no digest to be signed": {Gates{Signed: signed}, named("app:1.2"), "nothing, error SignatureNotChecked"},

		"just old enough":      {byDate, named("app:1.1@1"), "app:1.1@1"},
		"too young by name":    {byDate, named("app:1.2@2"), "nothing, error TooYoung, due in 1h0m0s"},
		"too young by policy":  {byDate, newest, "app:1.1@1, note TooYoung, due in 1h0m0s"},
		"a date before 2013":   {byDate, named("app:1.4@4"), "nothing, error AgeUnknown"},
		"a date in the future": {byDate, named("app:1.5@5"), "nothing, error AgeUnknown"},

		"old, but only just seen": {
			bySight, seen(named("app:1.1@1"), "app:1.2@2"), "nothing, error TooYoung, due in 71h0m0s",
		},
		"an earlier build of the tag": {
			bySight, seen(nightly, "app:1.0@1"), "app:1.0@1, note TooYoung, due in 71h0m0s",
		},
		"an earlier build that is gone": {
			bySight, seen(nightly, "app:1.0@9"), "nothing, note TooYoung, due in 71h0m0s",
		},
		"an earlier tag that is gone": {
			bySight, seen(followed("app:1.2@2", "1.2"), "app:1.1@1"), "nothing, note TooYoung, due in 71h0m0s",
		},
	} {
		c.request.Runs = fakeregistry.Long("app:1.0@0")
		if got := describe(c.gates.Pass(t.Context(), content(), c.request, now)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnImageShipsWithANoteIfItsRegistryDoesNotAnswer(t *testing.T) {
	down := fakeregistry.Content{Repository: fakeregistry.Repository{"down": ""}}
	got := describe(Gates{}.Pass(t.Context(), down, Request{Wanted: fakeregistry.Long("app:1.2@2")}, now))
	if want := "app:1.2@2, note NotChecked"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAtMostTwentyTagsAreTried(t *testing.T) {
	for newest, ships := range map[int]bool{20: true, 21: false} {
		held := content()
		ranking := image.Ranking{Policy: image.Policy{Kind: image.Minor}, Current: "1.0", Tags: []string{"1.1"}}
		for minor := 2; minor <= newest; minor++ {
			tag := fmt.Sprint("1.", minor)
			held.Repository[tag] = fakeregistry.Digest("2")
			ranking.Tags = append(ranking.Tags, tag)
		}
		wanted := fakeregistry.Long(fmt.Sprintf("app:1.%d@2", newest))
		request := Request{Wanted: wanted, Follows: true, Ranking: &ranking}
		got := Gates{MinAge: 72 * time.Hour, TrustCreated: true}.Pass(t.Context(), held, request, now)
		if (got.Image != "") != ships {
			t.Errorf("with %d tags: got %s", newest, describe(got))
		}
	}
}

func TestPlatforms(t *testing.T) {
	const refused, ships = "nothing, error PlatformMissing", "app:1.6@6"
	// The image is for arm64, and each node is named after its architecture.
	for name, c := range map[string]struct{ nodes, podsOn, spec, want string }{
		"its pods are on nodes that fit":    {"amd64 arm64", "arm64", "{}", ships},
		"one pod is on a node that misfits": {"amd64 arm64", "arm64 amd64", "{}", refused},
		"its nodeSelector asks for another": {"arm64", "", "{nodeSelector: {kubernetes.io/arch: amd64}}", refused},
		"no pods, and a node that fits":     {"amd64 arm64", "", "{}", ships},
		"no pods, and no node that fits":    {"amd64", "", "{}", refused},
		"no pods, and a toleration":         {"amd64", "", "{tolerations: [{}]}", ships},
		"no pods, and a node affinity":      {"amd64", "", "{affinity: {nodeAffinity: {}}}", ships},
	} {
		var nodes []cluster.Object
		for architecture := range strings.FieldsSeq(c.nodes) {
			node := cluster.Nodes.Stub("", architecture)
			node.SetLabels(map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: architecture})
			nodes = append(nodes, node)
		}
		var pods []corev1.Pod
		for node := range strings.FieldsSeq(c.podsOn) {
			pods = append(pods, corev1.Pod{Spec: corev1.PodSpec{NodeName: node}})
		}
		placement := Placement{Reads: fakecluster.Reader(nodes...)}
		placement.Pods = func() ([]corev1.Pod, error) { return pods, nil }
		if err := json.Unmarshal(fixture.JSON(t, c.spec), &placement.Workload.Template.Spec); err != nil {
			t.Fatal(err)
		}
		request := Request{Wanted: fakeregistry.Long(ships), Misfit: placement.Misfit}
		if got := describe(Gates{}.Pass(t.Context(), content(), request, now)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSightings(t *testing.T) {
	var waiting Waiting
	for i := range 20 {
		waiting = waiting.With("app:0", fmt.Sprint("app:", i+1), hoursAgo(100-i))
	}
	if len(waiting.Seen) != 16 || !waiting.Since("app:4").IsZero() {
		t.Errorf("kept %v", waiting.Seen)
	}
	if since := waiting.With("app:0", "app:20", now).Since("app:20"); since.Sub(hoursAgo(81)) != time.Second {
		t.Errorf("a second look moves the first sighting to %s", since)
	}
	movedBack := waiting.UpTo("app:19", func(string) bool { return true }, time.Hour)
	if !movedBack.Since("app:20").IsZero() || movedBack.Since("app:19").IsZero() {
		t.Errorf("after the tag was moved back, %v wait", movedBack.Seen)
	}
}
