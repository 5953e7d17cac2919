package scale

import (
	"testing"
	"unicode/utf8"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func FuzzParked(f *testing.F) {
	f.Add("3", "3-at-revision-2", "2", int32(5))
	f.Add(" 3\n", "none-at-revision-1", "2", int32(0))
	f.Add("2147483648", "-1-at-revision-", "x", int32(1))
	f.Add("5", "5-at-revision-1-at-revision-1", "1", int32(5))
	f.Fuzz(func(t *testing.T, annotation, label, revision string, count int32) {
		if count < 0 || !utf8.ValidString(annotation+" "+label+" "+revision) {
			return
		}
		object := cluster.Deployments.Stub("shop", "web")
		object.Annotate(parkedReplicas, annotation)
		object.Annotate(deploymentRevision, revision)
		object.Label(parkedLabel, label)
		if got, err := parkedCount(object); got != nil && (err != nil || *got < 0) {
			t.Errorf("got %d, %v", *got, err)
		}
		objects := []cluster.Object{object}
		parked := fixture.Apply(t, objects, remember(object, count, cluster.Object{}))[0]
		if got, err := parkedCount(parked); err != nil || got == nil || *got != count {
			t.Errorf("%d does not read back from %v: %v", count, parked.Object, err)
		}
		restored := fixture.Apply(t, objects, forget(object))[0]
		if got, err := parkedCount(restored); got != nil || err != nil {
			t.Errorf("%v is still parked: %v", restored.Object, err)
		}
	})
}
