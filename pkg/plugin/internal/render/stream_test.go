package render

import (
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestStreamStaysAlignedAndRepeatsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		streams, _, out, errOut := genericiooptions.NewTestIOStreams()
		stream := NewStream(NewPrinter(streams, Options{}), View[int]{
			Columns:         []Column{{Header: "NAME"}, {Header: "RESULT"}},
			QuietAfterWrite: true,
			Rows: func(r reconcile.Result[int], _ bool) []Row {
				return []Row{Texts(r.Target.Name, string(r.Outcome))}
			},
		})
		show := func(name string, outcome reconcile.Outcome, warnings ...string) {
			result := reconcile.Result[int]{Target: cluster.Jobs.Ref("ns", name), Outcome: outcome}
			for _, warning := range warnings {
				result.Add(reconcile.Warning("Code", result.Target, "%s", warning))
			}
			stream.Show(result)
		}
		show("b", reconcile.Changed, "old")
		show("a-long-name", reconcile.Unchanged)
		time.Sleep(2 * initialDelay)
		show("b", reconcile.Unchanged, "old", "new")
		show("b", reconcile.Unchanged, "old", "new")
		show("b", reconcile.Unchanged)
		show("b", reconcile.Failed, "old")
		show("b", reconcile.Changed, "old")
		show("b", reconcile.Unchanged, "old")
		show("a-still-longer-name", reconcile.Changed)
		const rows = `NAME          TIME                   RESULT
a-long-name   2000-01-01T00:00:00Z   unchanged
b             2000-01-01T00:00:00Z   changed
b             2000-01-01T00:00:01Z   unchanged
b             2000-01-01T00:00:01Z   unchanged
b             2000-01-01T00:00:01Z   failed
b             2000-01-01T00:00:01Z   changed
NAME                  TIME                   RESULT
a-still-longer-name   2000-01-01T00:00:01Z   changed
`
		const findings = "warning: job/b: old\nwarning: job/b: new\nwarning: job/b: old\n"
		if out.String() != rows || errOut.String() != findings {
			t.Errorf("got\n%s%s", out, errOut)
		}
	})
}
