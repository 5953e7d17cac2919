package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// read runs the verb on a Deployment for each list of writes. They are named w0, w1 and so on.
func read(t *testing.T, id string, writes ...string) (results []Result, _ error) {
	var targets []cluster.Target
	for i, list := range writes {
		w := fakecluster.Workload(t, cluster.Deployments, fmt.Sprint("w", i), "app=reg.example/app:0@0", "db=db:0@0")
		targets = append(targets, cluster.Target{Object: fakecluster.After(t, w, strings.Split(list, ", ")...).Object})
	}
	verb, reads := RunVerb(cluster.Selection{All: true}, id), fakecluster.Reader()
	if id == "" {
		verb = Verb(cluster.Selection{All: true}, time.Time{})
	}
	targets = verb.Phases[0].Narrow(t.Context(), reads, targets, nil)
	for _, target := range targets {
		p := verb.Planner(slices.Values(targets))(t.Context(), reads, target.Object)
		p.Data.Changes = nil // These workloads have no revisions.
		results = append(results, Result{Target: target.Ref(), Data: p.Data})
	}
	if id == "" {
		return results, nil
	}
	return results, verb.Check(targets)
}

func table(view render.View[Details], results []Result, headers ...string) string {
	var lines []string
	for _, result := range view.Regroup(results) {
		for _, row := range view.Rows(result, false) {
			var cells []string
			for i, column := range view.Columns {
				if slices.Contains(headers, column.Header) {
					cells = append(cells, row[i].Text)
				}
			}
			lines = append(lines, strings.Join(cells, " "))
		}
	}
	return strings.Join(lines, "; ")
}

func TestStates(t *testing.T) {
	for writes, want := range map[string]string{
		"a app=app:1@1, b db=db:1@1":                     "b current; a current",
		"a app=app:1@1, b app=app:2@2":                   "b current; a replaced",
		"a app=app:1@1, by-hand app=app:9@9":             "a replaced",
		"a db=db:1@1, a db=db:0@0 rolls-back a":          "a rolled back",
		"a db=db:1@1, b db=db:0@0 undoes a":              "b current; a undone",
		"a db=db:1@1, by-hand db=db:0@0":                 "a undone",
		"a app=app:1@1 db=db:1@1, by-hand db=db:9@9":     "a 1 current, 1 replaced",
		"a db=db:1@1 | a db=db:1@1, by-hand db=db:0@0":   "a 1 current, 1 undone",
		"a db=db:1@1, c app=app:1@1 | b app=app:1@1":     "c current; b current; a current",
		"by-hand db=db:1@1 | a db=db:1@1, b app=app:1@1": "b current; a current",
	} {
		results, err := read(t, "", strings.Split(writes, " | ")...)
		if got := table(ChangesView(fakecluster.Start), results, "RUN", "STATE"); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", writes, got, err, want)
		}
	}
}

func TestARunIsOneRow(t *testing.T) {
	results, err := read(t, "", "a app=reg.example/app:1@1", "a app=reg.example/app:1@1")
	view := ChangesView(fakecluster.Start.Add(9 * time.Hour))
	got := table(view, results, "RUN", "AGE", "USER", "BY", "CHANGE", "WORKLOAD", "STATE")
	if want := "a 9h ci release app:1 deployment/w0,+1 current"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTheMovesOfOneRun(t *testing.T) {
	results, err := read(t, "a", "a db=db:1@1, b db=db:2@2", "b db=db:2@2")
	got := table(MovesView, results, "WORKLOAD", "CONTAINER", "FROM", "TO", "STATE")
	if want := "deployment/w0 db 0@000000000000 1@111111111111 replaced"; got != want || err != nil {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	if got, want := MovesView.Caption(results), "Run a was release by ci at 2026-03-02T21:00:00Z"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := read(t, "z", "a db=db:1@1"); err == nil {
		t.Error("an unknown run is no error")
	}
}

func TestARecordThatCannotBeReadIsAWarning(t *testing.T) {
	w := fakecluster.Workload(t, cluster.Deployments, "web", "app=app:0")
	w.Annotate("kubectl-deploy/history", "{")
	p := planRuns(record.Of(w), func(record.Entry) bool { return true })
	if len(p.Findings) != 1 || p.Findings[0].Severity != reconcile.SeverityWarning || len(p.Data.Runs) > 0 {
		t.Errorf("got %+v", p)
	}
}

func TestOthersLikeChangesAreOneRow(t *testing.T) {
	restart := []timeline.Difference{{Kind: timeline.Restart}}
	changed := func(name string, tool string, ages ...time.Duration) Result {
		result := Result{Target: cluster.Deployments.Ref("shop", name)}
		for _, age := range ages {
			moment := fakecluster.Start.Add(-age)
			change := timeline.Change{Time: moment, SortTime: moment, Tool: tool, Differences: restart}
			result.Data.Changes = append(result.Data.Changes, change)
		}
		return result
	}
	results := []Result{
		changed("a", "helm", 2*time.Second, 3*time.Second, time.Hour), changed("b", "helm", time.Second),
		changed("c", "kubectl", 0),
	}
	got := table(ChangesView(fakecluster.Start), results, "AGE", "BY", "CHANGE", "WORKLOAD")
	want := "0s kubectl restart deployment/c; 2s helm restart deployment/a,+1; 3s helm restart deployment/a; " +
		"60m helm restart deployment/a"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARunsVerdictIsItsWorst(t *testing.T) {
	for verdicts, want := range map[string]string{
		"passed,passed": "passed", "passed,unknown": "unknown", "unknown,failed": "failed", ",": "",
		"passed,": "1/2 passed",
	} {
		var e event
		for text := range strings.SplitSeq(verdicts, ",") {
			e.runs = append(e.runs, Run{Verdict: verdict.Verdict(text)})
			e.workloads = append(e.workloads, cluster.Deployments.Ref("shop", "web"))
		}
		e.runs, e.workloads = append(e.runs, Run{}), append(e.workloads, cluster.CronJobs.Ref("shop", "report"))
		if got := e.verdictCell().Text; got != want {
			t.Errorf("%q: got %q, want %q", verdicts, got, want)
		}
	}
}
