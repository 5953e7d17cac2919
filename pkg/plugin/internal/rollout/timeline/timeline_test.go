package timeline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// controller stands in for one that keeps a workload's revisions.
type controller struct {
	kept   []cluster.Object
	number int
}

func (c *controller) observe(w workload.Workload, now time.Time) {
	c.number++
	kind, path := cluster.ReplicaSets, []string{"spec", "template"}
	if w.Is(cluster.StatefulSets) {
		kind, path = cluster.ControllerRevisions, []string{"data", "spec", "template"}
	}
	name := workload.TemplateHash(w.Object)
	object := kind.Stub(w.GetNamespace(), name)
	object.SetCreationTimestamp(metav1.NewTime(now))
	for i, earlier := range c.kept {
		if earlier.GetName() == name {
			object, c.kept = earlier, append(c.kept[:i:i], c.kept[i+1:]...)
			break
		}
	}
	const key = "deployment.kubernetes.io/revision"
	annotations := object.GetAnnotations()
	object.Annotate(key+"-history", annotations[key+"-history"]+","+annotations[key])
	object.Annotate(key, strconv.Itoa(c.number))
	object.Set(c.number, "revision")
	object.Set(w.Object.Object["spec"].(map[string]any)["template"], path...)
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(w, w.GroupVersionKind())})
	c.kept = append(c.kept, object)
}

// after takes writes as fakecluster.After does, one a minute.
func after(t *testing.T, kind cluster.Type, writes string) (workload.Workload, *controller) {
	w, c := fakecluster.Workload(t, kind, "web", "app=app:0"), &controller{}
	c.observe(w, fakecluster.Start.Add(-time.Hour))
	for i, write := range strings.Split(writes, ", ") {
		w = fakecluster.After(t, w, write)
		w.SetGeneration(w.GetGeneration() + 1)
		c.observe(w, fakecluster.Start.Add(time.Duration(i)*time.Minute))
	}
	return w, c
}

func describe(t Timeline) string {
	var parts []string
	for _, change := range t.Changes {
		what := "unknown"
		if change.Created {
			what = "created"
		} else if len(change.Differences) > 0 {
			what = change.Differences[0].Word(false)
		}
		parts = append(parts, fmt.Sprintf("%d %s by %s", change.Revision, what, change.Author()))
	}
	return strings.Join(parts, ", ")
}

func TestEachChangeIsItsAuthors(t *testing.T) {
	for _, c := range []struct {
		kind         cluster.Type
		writes, want string
	}{
		{cluster.Deployments, "a app=app:1, by-hand app=app:2", "2 app:1 by run a, 3 app:2 by someone"},
		{cluster.Deployments, "a app=app:1, b app=app:0 undoes a", "2 app:1 by run a, 3 app:0 by run b"},
		{
			cluster.Deployments, "a app=app:1, b app=app:0 undoes a, by-hand app=app:1",
			"2 app:1 by run a, 3 app:0 by run b, 4 app:1 by someone",
		},
		{
			cluster.Deployments, "by-hand app=app:1, by-hand app=app:0, c app=app:1",
			"2 app:1 by someone, 3 app:0 by someone, 4 app:1 by run c",
		},
		{cluster.StatefulSets, "a app=app:1, by-hand app=app:0", "2 app:1 by run a, 3 app:0 by someone"},
	} {
		w, controller := after(t, c.kind, c.writes)
		changes := Of(w, controller.kept, record.Of(w))
		if got, want := describe(changes), "1 created by someone, "+c.want; got != want {
			t.Errorf("%s: got %q, want %q", c.writes, got, want)
		}
		for i, change := range changes.Changes[1:] {
			if !change.SortTime.After(changes.Changes[i].SortTime) {
				t.Errorf("%s: revision %d does not sort after the one before", c.writes, change.Revision)
			}
		}
	}
}

func TestWhatIsNotKeptIsNotMadeUp(t *testing.T) {
	w, c := after(t, cluster.Deployments, "by-hand app=app:1, by-hand app=app:2, by-hand app=app:0")
	const afterPruning = "3 unknown by someone, 4 app:0 by someone"
	if got := describe(Of(w, c.kept[1:], record.Of(w))); got != afterPruning {
		t.Errorf("without revision 2: got %q", got)
	}
	if got := describe(Of(w, nil, record.Of(w))); got != "0 unknown by someone" {
		t.Errorf("without any: got %q", got)
	}
	unseen := fakecluster.After(t, w, "by-hand app=app:9")
	if got := describe(Of(unseen, c.kept[1:], record.Of(unseen))); got != afterPruning+", 0 app:9 by someone" {
		t.Errorf("before the controller has seen it: got %q", got)
	}
}

func TestAChangeWithoutATimeMayBeRecent(t *testing.T) {
	w, c := after(t, cluster.Deployments, "by-hand app=app:1, by-hand app=app:0")
	recent := Of(w, c.kept, record.Of(w)).Since(fakecluster.Start.Add(time.Hour))
	if len(recent) != 1 || recent[0].Revision != 3 {
		t.Errorf("got %+v", recent)
	}
}

func TestTheWayBackFitsTheChange(t *testing.T) {
	helm := map[string]string{"meta.helm.sh/release-name": "my shop", "meta.helm.sh/release-namespace": "shop"}
	for _, c := range []struct {
		writes, tool string
		annotations  map[string]string
		want         string
	}{
		{"a app=app:1", "", helm, "to go back: kubectl deploy undo --run a deployment/web -n shop"},
		{"by-hand app=app:1", "", helm, "to go back: helm rollback 'my shop' -n shop"},
		{"by-hand app=app:1", "kubectl-set", helm, "rollout undo deployment/web -n shop --to-revision=1"},
		{"by-hand app=app:1, by-hand app=app:2", "", helm, "is bad too: helm rollback 'my shop' -n shop"},
		{"by-hand app=app:1, by-hand app=app:2", "", nil, "undo deployment/web -n shop --to-revision=1"},
	} {
		w, controller := after(t, cluster.Deployments, c.writes)
		for key, value := range c.annotations {
			w.Annotate(key, value)
		}
		changes := Of(w, controller.kept, record.Of(w))
		current := &changes.Changes[len(changes.Changes)-1]
		current.Tool = cmp.Or(current.Tool, c.tool)
		if got := changes.WayBackTo(changes.Changes[0]).String(); !strings.HasSuffix(got, c.want) {
			t.Errorf("%s by %q: got %q, want it to end in %q", c.writes, c.tool, got, c.want)
		}
	}
}
