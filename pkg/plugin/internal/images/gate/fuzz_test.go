package gate

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func FuzzFirstSeen(f *testing.F) {
	for _, seen := range []string{
		`{"image": "app:2", "time": "2026-03-02T21:04:06Z"}`,
		`{"image": "app:2", "time": "2026-03-02T21:04:06+24:00"}`,
		`{"image": "app:2"}`,
		`null`,
	} {
		f.Add(`{"version": 1, "containers": {"web": {"on": "app:1", "seen": [` + seen + `]}}}`)
	}
	f.Add("\ufeff" + `{"version": 2}`)
	f.Fuzz(func(t *testing.T, text string) {
		holder := cluster.Deployments.Stub("shop", "web")
		holder.Annotate(firstSeenAnnotation, text)
		seen, err := ReadFirstSeen(holder)
		if seen == nil || err != nil && len(seen) > 0 {
			t.Fatalf("got %#v, %v", seen, err)
		}
		if err := seen.Store(holder, nil); err != nil {
			t.Fatalf("what was read cannot be stored: %v", err)
		}
		again, err := ReadFirstSeen(holder)
		same := func(a, b Sighting) bool { return a.Image == b.Image && a.Time.Equal(b.Time) && !a.Time.IsZero() }
		for container, waiting := range seen {
			if err != nil || !slices.EqualFunc(waiting.Seen, again[container].Seen, same) {
				t.Errorf("%+v reads back as %+v, %v", waiting, again[container], err)
			}
		}
	})
}

// A platform comes from a registry, and ends up in the selectors of a request for nodes.
func FuzzPlatformSelectors(f *testing.F) {
	f.Add("linux", "arm")
	f.Add("linux),x in (y", "")
	f.Fuzz(func(t *testing.T, system, architecture string) {
		runnable := image.NodeArchitectures([]image.Platform{{OS: system, Architecture: architecture}})
		node := labels.Set{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "s390x"}
		misfit := false
		for _, selector := range misfitSelectors(runnable) {
			sent, err := labels.Parse(selector.String())
			if err != nil {
				t.Fatalf("the server cannot read %q: %v", selector, err)
			}
			misfit = misfit || sent.Matches(node)
		}
		if fits := system == "linux" && architecture == "s390x"; misfit == fits {
			t.Errorf("%q/%q on linux/s390x: misfit is %t", system, architecture, misfit)
		}
	})
}
