package rollout

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

// TestTheExecutorKeepsItsPromises takes random clusters through releases, faults, reruns and other people's changes.
func TestTheExecutorKeepsItsPromises(t *testing.T) {
	kinds := rapid.SliceOfN(rapid.SampledFrom([]string{"Deployment", "Deployment", "CronJob"}), 1, 2)
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := &machine{t: t, world: newWorld(t, rapid.SliceOfN(kinds, 1, 3).Draw(t, "clusters")...)}
			for _, w := range m.workloads() {
				w.start = rapid.SampledFrom([]time.Duration{0, 0, 0, slowStart}).Draw(t, "start")
			}
			actions := map[string]func(){"release": m.release, "rerun": m.rerun, "pause": m.pause, "create": m.create}
			m.release()
			names := rapid.SampledFrom([]string{"release", "rerun", "rerun", "pause", "create"})
			for _, name := range rapid.SliceOfN(names, 0, 3).Draw(t, "actions") {
				actions[name]()
			}
			m.checkThatRerunsConverge()
			time.Sleep(time.Minute) // The engine's grace after an interrupt ends on a timer.
		})
	})
}

type machine struct {
	*world
	t    *rapid.T
	last call
	// excused says that some run has had a reason to take the last image back, although it may be good.
	excused bool
}

func (m *machine) release() {
	kind := rapid.SampledFrom([]behaviour{healthy, slow, broken, crashesLate}).Draw(m.t, "image")
	m.last, m.excused = call{Image: m.newImage(kind), Wait: WaitForAll}, false
	switch rapid.SampledFrom([]string{"atomic", "waves", "rollback", "wait", "no wait"}).Draw(m.t, "flags") {
	case "atomic":
		m.last.Staged, m.last.OnFailure = true, RollBackAll
	case "waves":
		m.last.Staged = true
		m.last.OnFailure = rapid.SampledFrom([]FailurePolicy{KeepFailed, RollBackFailed}).Draw(m.t, "on")
	case "rollback":
		m.last.OnFailure = RollBackFailed
	case "no wait":
		m.last.Wait = NoWait
	}
	if m.last.Staged {
		m.last.Batch = rapid.IntRange(0, 1).Draw(m.t, "batch")
	}
	preview := m.last
	dryRuns := []reconcile.DryRun{reconcile.ClientDryRun, reconcile.ServerDryRun}
	preview.DryRun = rapid.SampledFrom(dryRuns).Draw(m.t, "dry")
	if writes := m.run(preview, fault{}).writes; len(writes) > 0 {
		m.t.Fatalf("a dry run has written: %+v", writes)
	}
	m.rerun()
}

func (m *machine) rerun() {
	kinds := []faultKind{"", refusal, lostReply, cutLink, interrupt, kill, otherImage, otherLabels}
	m.runAndCheck(fault{
		Kind:   rapid.SampledFrom(kinds).Draw(m.t, "fault"),
		Write:  rapid.IntRange(1, 5).Draw(m.t, "at write"),
		Delay:  time.Duration(rapid.IntRange(0, 6).Draw(m.t, "delay"))*500*time.Millisecond + time.Millisecond,
		Victim: rapid.IntRange(0, 5).Draw(m.t, "victim"),
	})
}

func (m *machine) pause() { time.Sleep(5 * time.Minute) }

func (m *machine) create() {
	rapid.SampledFrom(m.clusters).Draw(m.t, "cluster").add(m.t, "Deployment", m.newImage(healthy))
}

func (m *machine) runAndCheck(f fault) ran {
	got := m.run(m.last, f)
	m.t.Logf("%+v with %+v: %s", m.last, f, describe(got))
	m.excused = m.excused || got.struck && (f.Kind == refusal || f.Kind == otherImage)
	m.checkPlanAndEvents(got)
	m.checkWrites(got, f)
	m.checkRecords()
	ended := got.struck && (f.Kind == kill || f.Kind == interrupt)
	if got.succeeded() && !ended && (f.Kind != otherImage || !got.struck) {
		m.checkSuccess()
	}
	if !got.struck || f.Kind != kill && f.Kind != cutLink {
		m.checkReport(got)
	}
	return got
}

func describe(got ran) (text string) {
	for _, r := range got.results {
		text += fmt.Sprintf("\n%s %s %s: %s", r.Context, r.Target, r.Outcome, r.Message)
	}
	return text
}

func (m *machine) checkPlanAndEvents(got ran) {
	var decoded Plan
	text, err := json.Marshal(got.plan)
	if err == nil {
		err = json.Unmarshal(text, &decoded)
	}
	if again, _ := json.Marshal(decoded); err != nil || string(again) != string(text) {
		m.t.Fatalf("the plan is not plain data: %v\n%s", err, text)
	}
	for i, step := range got.plan.Steps {
		if got.finished[i] != 1 {
			m.t.Fatalf("%s has finished %d times", step.Target, got.finished[i])
		}
	}
}

func (m *machine) checkWrites(got ran, f fault) {
	c, forwards := m.last, map[*fakeWorkload]int{}
	for _, write := range got.writes {
		switch {
		case write.from == write.to && c.Wait == NoWait:
			m.t.Fatalf("a run without a wait has made a further write")
		case write.from == write.to:
		case write.rollback && (c.OnFailure == KeepFailed || write.from != c.Image):
			m.t.Fatalf("it has rolled back %s, which it was not asked to", write.from)
		case write.rollback && !behaviourOf(c.Image).bad() && (!m.excused || c.OnFailure != RollBackAll):
			m.t.Fatalf("it has rolled back %s without evidence", write.from)
		case write.rollback:
		case c.Staged && got.struck && f.Kind == otherImage:
			// What someone sets in the moment before a write can only be seen by that write's own guard.
		case c.Staged && len(write.unproven) > 0 && behaviourOf(c.Image) != crashesLate:
			m.t.Fatalf("a later wave got the image before %v had proven it", write.unproven)
		default:
			forwards[write.workload]++
		}
		if forwards[write.workload] > 1 {
			m.t.Fatalf("%s got the image twice", write.workload.object.Ref())
		}
	}
}

func (m *machine) checkRecords() {
	for _, w := range m.workloads() {
		for _, entry := range w.memory().Entries() {
			to := entry.Moves[0].To
			switch kind := behaviourOf(to); {
			case !kind.bad() && (w.memory().IsRejected("app", to) || entry.Verdict == verdict.Failed):
				m.t.Fatalf("%s holds the good image %s to have failed", w.object.Ref(), to)
			case kind == broken && entry.Verdict == verdict.Passed:
				m.t.Fatalf("%s holds the broken image %s to have passed", w.object.Ref(), to)
			}
		}
	}
}

func (m *machine) checkSuccess() {
	for _, w := range m.workloads() {
		up, _ := w.podState()
		mustBeUp := m.last.Wait != NoWait && w.object.Is(cluster.Deployments)
		if w.image() != m.last.Image || mustBeUp && (up.IsZero() || time.Since(up) < fakeSoak) && !m.crashedJustNow(w) {
			m.t.Fatalf("it has succeeded, but %s has %s, and is up since %v", w.object.Ref(), w.image(), up)
		}
	}
}

// crashedJustNow allows for the moment between a run's last look and its end.
func (*machine) crashedJustNow(w *fakeWorkload) bool {
	_, restarts := w.podState()
	return behaviourOf(w.image()) == crashesLate && restarts > 0 && restarts <= 2
}

// checkReport holds the changes that are listed to the images that were written.
func (m *machine) checkReport(got ran) {
	listed, rolledBack := 0, 0
	for _, result := range got.results {
		listed += len(result.Applied)
		if result.Data.RolledBack {
			rolledBack++
		}
	}
	for _, write := range got.writes {
		if write.from != write.to {
			listed--
		}
		if write.rollback {
			rolledBack--
		}
	}
	if listed != 0 || rolledBack != 0 {
		m.t.Fatalf("the report has %d changes and %d rollbacks too many", listed, rolledBack)
	}
}

// checkThatRerunsConverge runs the last command without faults. The first rerun may only finish a rollback.
func (m *machine) checkThatRerunsConverge() {
	c := m.last
	rerun := m.runAndCheck(fault{})
	if !rerun.succeeded() {
		rerun = m.runAndCheck(fault{})
	}
	if !rerun.succeeded() && !behaviourOf(c.Image).bad() {
		m.t.Fatalf("a good image does not ship")
	}
	tried := slices.ContainsFunc(m.workloads(), func(w *fakeWorkload) bool {
		return w.object.Is(cluster.Deployments) && (w.image() == c.Image || w.memory().IsRejected("app", c.Image))
	})
	for _, w := range m.workloads() {
		if behaviourOf(c.Image) == broken && c.OnFailure != KeepFailed && tried && w.image() == c.Image {
			m.t.Fatalf("%s is left on the broken image", w.object.Ref())
		}
	}
}
