package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

func logPrinter() (*Printer, *bytes.Buffer) {
	streams, _, _, stderr := genericiooptions.NewTestIOStreams()
	return NewPrinter(streams, Options{}), stderr
}

func FuzzTextIsNoRunnersCommand(f *testing.F) {
	for _, text := range []string{
		"##[error]x", "a ###[b ##[c", " ::add-mask::x", ":::x", "\u00a0::x", "x\n::error::", "##vso[x",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var report strings.Builder
		var decoded string
		if err := writeJSON(&report, text, ""); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(report.String()), &decoded); err != nil || decoded != string([]rune(text)) {
			t.Errorf("%s reads as %q, %v", &report, decoded, err)
		}
		for line := range strings.Lines(EscapeLines(text) + "\n" + report.String()) {
			if strings.Contains(line, "##[") || strings.Contains(line, "##vso[") ||
				strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("%q is a command", line)
			}
		}
		if cell := strings.Trim(AsCode(text), "`"); strings.ContainsAny(cell, "`|\n") {
			t.Errorf("%q leaves its cell", cell)
		}
	})
}

func TestALogHasObstaclesVerdictsAndSignsOfLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		printer, stderr := logPrinter()
		progress, began := printer.NewProgress(), time.Now()
		web, db := cluster.Deployments.Ref("", "web"), cluster.StatefulSets.Ref("", "db")
		for second := range 45 {
			state := workload.Pending.Because("step %d", second)
			progress.Update(db, state, time.Since(began))
			if second >= 5 {
				state.Obstacle = "ErrImagePull"
			}
			progress.Update(web, state, time.Since(began))
			time.Sleep(time.Second)
		}
		progress.Update(web, workload.Done.Because("passed"), time.Since(began))
		progress.Update(cluster.Deployments.Ref("", "settled"), workload.Done.Because("passed"), 0)
		want := "deployment/web: step 5 (5s)\nstatefulset/db: step 35; waiting for 1 more (35s)\n" +
			"deployment/web: passed (45s)\n"
		if stderr.String() != want {
			t.Errorf("got:\n%s", stderr)
		}
	})
}

func TestLikeFindingsAreSaidOnceAndKeepTheirRemedies(t *testing.T) {
	at := func(context, name, message, hint string) reconcile.Finding {
		finding := reconcile.Warning(code.Paused, cluster.Deployments.Ref("", name), "%s", message)
		finding.Context, finding.Hint = context, hint
		return finding
	}
	var named []reconcile.Finding
	for i := range 10 {
		named = append(named, at("", fmt.Sprint(i), fmt.Sprint("release ", i), "bump"))
	}
	for want, findings := range map[string][]reconcile.Finding{
		"warning: [x, y] deployment/a: m\n": {at("x", "a", "m", ""), at("y", "a", "m", "")},
		"warning: deployment/a in context x, deployment/b in context y: m\n": {
			at("x", "a", "m", ""), at("y", "b", "m", ""),
		},
		"warning: deployment/a: m\n  hint: one\nwarning: deployment/b: m\n  hint: other\n": {
			at("", "a", "m", "one"), at("", "b", "m", "other"),
		},
		"warning: deployment/0: release 0\n  hint: bump\nwarning: deployment/1: release 1\n" +
			"warning: and 8 more like that; -o wide shows them all\n": named,
	} {
		printer, stderr := logPrinter()
		Findings(printer, []reconcile.Result[struct{}]{{Findings: findings}})
		if stderr.String() != want {
			t.Errorf("got:\n%swant:\n%s", stderr, want)
		}
	}
}

func TestAnAnnotationStaysOneCommand(t *testing.T) {
	var out strings.Builder
	Annotate(&out, "Failed", "100%0A\nnext")
	if want := "::error title=Failed::100%250A%0Anext\n"; out.String() != want {
		t.Errorf("got %q", &out)
	}
}
