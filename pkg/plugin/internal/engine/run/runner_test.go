package run_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/live"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

func TestMain(m *testing.M) { live.Main(m) }

type (
	plan   = reconcile.Plan[string]
	result = reconcile.Result[string]
	step   = run.Step[string]
)

type silent struct{}

func (silent) Update(cluster.Ref, workload.Progress, time.Duration) {}
func (silent) Done(cluster.Ref)                                     {}

func phases(selectors ...string) (selector run.Selector) {
	for _, labels := range selectors {
		selection := cluster.Selection{Selector: labels, DefaultTypes: []cluster.Type{live.ConfigMaps}}
		selector.Phases = append(selector.Phases, run.Phase{Selection: selection})
	}
	return selector
}

// runVerb returns "NAME OUTCOME DATA" for each target.
func runVerb(
	t *testing.T, n *live.Namespace, dryRun reconcile.DryRun, verb run.Verb[string], confirm run.Confirm[string],
) (lines []string, _ error) {
	t.Helper()
	selected, err := verb.Select(t.Context(), n.Client)
	live.Must(t, err)
	options := run.Options{Client: n.Client, DryRun: dryRun, Concurrency: 1, Timeout: time.Minute, Progress: silent{}}
	outcome, err := fleet.RunSelected(t.Context(), run.New(options, verb), selected, confirm)
	for _, r := range outcome.Results {
		lines = append(lines, fmt.Sprint(r.Target.Name, " ", r.Outcome, " ", r.Data))
	}
	return lines, err
}

// deleting deletes each target but "kept". Its data is how many ConfigMaps it saw.
func deleting() run.Verb[string] {
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) plan {
		all, err := reads.List(ctx, live.ConfigMaps.Stub(target.GetNamespace(), "").Query())
		if err != nil {
			return plan{}.Fail(reconcile.Failure(target.Ref(), err))
		}
		p := plan{Data: fmt.Sprint(len(all))}
		if target.GetName() != "kept" {
			p.Changes = []reconcile.Change{{Action: reconcile.Delete, Object: target}}
		}
		return p
	}
	return run.Verb[string]{Selector: phases("phase=one", "phase=two"), Planner: run.Always(planner)}
}

func threeConfigMaps(t *testing.T) *live.Namespace {
	return live.NewNamespace(t,
		live.ConfigMap("first", "phase: one"), live.ConfigMap("kept", "phase: one"),
		live.ConfigMap("second", "phase: two"))
}

func TestALaterPhaseSeesTheEarlierOnesDeletes(t *testing.T) {
	for dryRun, outcome := range map[reconcile.DryRun]string{
		reconcile.NoDryRun: "changed", reconcile.ClientDryRun: "planned", reconcile.ServerDryRun: "planned",
	} {
		got, err := runVerb(t, threeConfigMaps(t), dryRun, deleting(), nil)
		want := []string{"first " + outcome + " 3", "kept unchanged 3", "second " + outcome + " 2"}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("mode %d: got %q, %v", dryRun, got, err)
		}
	}
}

func TestNothingIsWrittenBeforeTheAnswerAndTheBackup(t *testing.T) {
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		answer, backup error
		events         []string
		deletes        int
	}{
		"yes":              {events: []string{"2 of 3?", "backup of 2"}, deletes: 2},
		"no":               {answer: refused, events: []string{"2 of 3?"}},
		"the backup fails": {backup: refused, events: []string{"2 of 3?", "backup of 2"}},
	} {
		n, verb := threeConfigMaps(t), deleting()
		var events []string
		verb.Confirmation = &run.Confirmation{Question: func(pending int) string { return fmt.Sprint(pending) }}
		verb.Backup = func(targets []cluster.Object) error {
			events = append(append(events, n.Requests("^DELETE")...), fmt.Sprint("backup of ", len(targets)))
			return c.backup
		}
		_, err := runVerb(t, n, reconcile.NoDryRun, verb,
			func(_ context.Context, preview []result, question, _ string) error {
				events = append(events, fmt.Sprintf("%s of %d?", question, len(preview)))
				return c.answer
			})
		deletes := len(n.Requests("^DELETE"))
		if !slices.Equal(events, c.events) || deletes != c.deletes || errors.Is(err, refused) != (c.deletes == 0) {
			t.Errorf("%s: %q, %d deletes, %v", name, events, deletes, err)
		}
	}
}

func mark(key string) reconcile.Planner[string] {
	return func(_ context.Context, _ cluster.Reader, target cluster.Object) plan {
		return plan{Changes: []reconcile.Change{reconcile.Annotate(target, map[string]*string{key: new("")})}}
	}
}

// markAndWait has each target wait until the last one is written.
func markAndWait(n *live.Namespace) run.Verb[string] {
	last := live.ConfigMaps.Stub(n.Name, "second").Query()
	judge := func(now wait.Snapshot) workload.Progress {
		objects, _ := now.List(last)
		for _, object := range objects {
			if _, marked := object.GetAnnotations()["written"]; marked {
				return workload.Progress{State: workload.Done}
			}
		}
		return workload.Progress{State: workload.Pending}
	}
	followUp := func(r *result) step {
		return run.Wait[string]{
			Condition: wait.Condition{Object: r.Objects[0], Related: []cluster.Query{last}, Judge: judge},
			Then: func(progress workload.Progress) step {
				r.Data = fmt.Sprint(progress.State, " ", len(r.Applied))
				return nil
			},
		}
	}
	return run.Verb[string]{Selector: phases("phase"), Planner: run.Always(mark("written")), FollowUp: followUp}
}

func TestAWaitHoldsUpNoOtherTargetAndIsFollowedUp(t *testing.T) {
	n := threeConfigMaps(t)
	got, err := runVerb(t, n, reconcile.NoDryRun, markAndWait(n), nil)
	want := []string{"first changed complete 1", "kept changed complete 1", "second changed complete 1"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestADryRunTakesNoStep(t *testing.T) {
	n := threeConfigMaps(t)
	got, err := runVerb(t, n, reconcile.ClientDryRun, markAndWait(n), nil)
	if err != nil || got[0] != "first planned " || len(n.Requests("^PATCH|watch=true")) > 0 {
		t.Errorf("got %q, %v, after %q", got, err, n.Requests("."))
	}
}

func TestAnEmptySelectionSaysIfItsNamespaceIsMissing(t *testing.T) {
	n := live.NewNamespace(t)
	for namespace, want := range map[string][]string{n.Name: nil, "mistyped": {"NoSuchNamespace"}} {
		n.Client.Namespace = namespace
		selected, err := phases("phase").Select(t.Context(), n.Client)
		if err != nil || !slices.Equal(fixture.Codes(selected.Findings), want) {
			t.Errorf("%s: got %v, %v", namespace, selected.Findings, err)
		}
	}
}
