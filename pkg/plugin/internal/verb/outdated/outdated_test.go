package outdated

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakecluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// look returns the result for a workload. tags are TAG=DIGIT, and the digit 9 stands for a chart.
func look(t *testing.T, w workload.Workload, pods, tags string) Result {
	content := fakeregistry.Content{
		Repository: fakeregistry.Repository{},
		Images: map[string]fakeregistry.Image{
			fakeregistry.Digest("1"): {Created: fakecluster.Start.Add(-100 * 24 * time.Hour)},
			fakeregistry.Digest("7"): {Created: time.Unix(0, 0)},
			fakeregistry.Digest("9"): {Chart: true},
		},
	}
	for pair := range strings.FieldsSeq(tags) {
		tag, digit, _ := strings.Cut(pair, "=")
		content.Repository[tag] = fakeregistry.Digest(digit)
	}
	reads := fakecluster.Reader(fakecluster.Pods(w, pods)...)
	p := plan(w, observe(t.Context(), reads, content, lookup.Access{}, w, Options{Now: fakecluster.Start}))
	result := Result{Target: w.Ref(), Outcome: reconcile.Unchanged, Data: p.Data}
	if _, failed := reconcile.FirstError(p.Findings); failed {
		result.Outcome = reconcile.Failed
	}
	markBehind(&result)
	return result
}

func TestRows(t *testing.T) {
	const versions = "15.4.0=1 15.4.1=2 15.4.2=2 15.6.0=3 16.2.0=4 17.0.0-alpine=5"
	// want is AGE, TAG, PATCH, MINOR and MAJOR, and then what the image counts as.
	for name, c := range map[string]struct{ image, pods, tags, want, next string }{
		"each step":         {"db:15.4.0@1", "", versions, "100d same 15.4.2 15.6.0 16.2.0 behind", "db:15.6.0"},
		"only a major":      {"db:15.6.0@3", "", versions, "unknown same - - 16.2.0 behind", "db:16.2.0"},
		"the newest":        {"db:16.2.0@4", "", versions, "unknown same - - - current", ""},
		"a chart":           {"db:1.0.0@1", "", "1.0.0=1 1.0.1=2 1.0.2=9", "100d same 1.0.1 - - behind", "db:1.0.1"},
		"moved, or a major": {"db:1.0@1", "", "untagged=1 1.0=2 2.0=3", "100d moved - - 2.0 behind", "db:1.0"},
		"one number":        {"db:16@1", "", "16=1 17=2 17.0=2", "100d same - - 17 behind", "db:17"},
		"a date of 1970":    {"db:stable@7", "", "stable=7", "unknown same - - - unmoved", ""},
		"a tag that moved":  {"db:stable", "2", "stable=3", "unknown moved - - - behind", "db:stable"},
		"one platform":      {"db:stable", "c", "stable=a", "unknown same - - - unmoved", ""},
		"a tag that's gone": {"db:stable@1", "", "untagged=1", "100d gone - - - unknown", ""},
		"no pod runs it":    {"db:stable", "", "stable=1", "unknown unknown - - - unknown", ""},
		"no answer":         {"db:1.0@1", "", "down=1", "unknown unknown ? ? ? unknown", ""},
	} {
		result := look(t, fakecluster.Workload(t, cluster.StatefulSets, "db", "db="+c.image), c.pods, c.tags)
		view := View(fakecluster.Start, nil, false, nil)
		rows := view.Regroup([]Result{result})
		var cells, commands []string
		for _, cell := range view.Rows(rows[0], false)[0][2:7] {
			cells = append(cells, cmp.Or(cell.Text, "-"))
		}
		if got := strings.Join(append(cells, view.CountAs(rows[0])), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if c.next != "" {
			commands = []string{"kubectl deploy release " + c.next + " statefulset/db -n shop"}
		}
		if got := view.Commands(rows); !slices.Equal(got, commands) {
			t.Errorf("%s: got %q, want %q", name, got, commands)
		}
		behind, failed := result.Outcome == reconcile.Planned, result.Outcome == reconcile.Failed
		if behind != (c.next != "") || failed != (c.tags == "down=1") {
			t.Errorf("%s: the outcome is %s", name, result.Outcome)
		}
	}
}

func TestAContainerWhosePolicyIsOffIsOnlyListed(t *testing.T) {
	w := fakecluster.Workload(t, cluster.StatefulSets, "db", "db=db:1.0@1", "backup=db:1.0@1")
	view := View(fakecluster.Start, nil, false, nil)
	w.Annotate("track.kubectl-deploy/backup", "off")
	got := view.Commands(view.Regroup([]Result{look(t, w, "", "1.0=1 1.1=2")}))
	if want := []string{"kubectl deploy release db:1.1 statefulset/db -n shop -c db"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	w.Annotate("track.kubectl-deploy/db", "off")
	result := look(t, w, "", "1.0=1 1.1=2")
	rows := view.Regroup([]Result{result})
	if len(rows) != 1 || len(view.Commands(rows)) > 0 || result.Outcome != reconcile.Unchanged {
		t.Errorf("got %d rows, the commands %q and the outcome %s", len(rows), view.Commands(rows), result.Outcome)
	}
}
