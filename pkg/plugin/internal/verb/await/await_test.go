package await

import (
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

func TestArrival(t *testing.T) {
	for _, c := range []struct{ template, given, want string }{
		{"app:2", "app:2", "present"},
		{"docker.io/library/app:2", "app:2", "present"},
		{"app", "app:latest", "present"},
		{"app:2@2", "app:2", "present"},
		{"app:other@2", "app:2@2", "present"},
		{"app:2", "app:2@2", "uncompared"},
		{"app:1", "app:2", "missing"},
		{"app:2@1", "app:2@2", "missing"},
		{"app@2", "app:2", "missing"},
		{"app", "app@2", "missing"},
		{"other/app:2", "app:2", "not a user"},
	} {
		images, err := image.ParseGiven([]string{fakeregistry.Long(c.given)})
		state := Options{
			Images: images,
		}.arrivalAt(
			[]workload.Container{{Name: "c", Image: fakeregistry.Long(c.template)}},
		)
		got := "present"
		switch {
		case !state.applies():
			got = "not a user"
		case !state.complete():
			got = "missing"
		case len(state.uncompared) > 0:
			got = "uncompared"
		}
		if got != c.want || err != nil {
			t.Errorf("%s for %s: got %s, %v; want %s", c.template, c.given, got, err, c.want)
		}
	}
}

func TestKstatusIsTrustedOnlyWhereItKnows(t *testing.T) {
	const (
		widget  = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, generation: 2}\n"
		release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: r, generation: 1}\n"
		pod     = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
		claim   = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: c}\n"
		ready   = "{type: Ready, status: 'True'"
	)
	for text, want := range map[string]workload.State{
		widget:                             workload.Passive,
		widget + "status: {phase: Failed}": workload.Passive,
		widget + "status: {conditions: [" + ready + "}]}":                        workload.Done,
		widget + "status: {conditions: [" + ready + ", observedGeneration: 1}]}": workload.Pending,
		widget + "status: {observedGeneration: 1, conditions: [" + ready + "}]}": workload.Pending,
		widget + "status: {conditions: [{type: Ready, status: 'False'}]}":        workload.Pending,
		widget + "status: {conditions: [{type: Stalled, status: 'True'}]}":       workload.Failed,
		widget + "status: {observedGeneration: '2'}":                             workload.Unknown,
		release: workload.Pending,
		release + "status: {observedGeneration: -1}":                   workload.Pending,
		pod + "status: {phase: Failed}":                                workload.Failed,
		pod + "spec: {restartPolicy: Never}\nstatus: {phase: Running}": workload.Pending,
		claim + "status: {phase: Pending}":                             workload.Pending,
		claim + "status: {phase: Bound}":                               workload.Done,
	} {
		got := new(statusJudge).look(wait.Snapshot{Object: fixture.Object(t, text), Now: time.Now()})
		if got.State != want {
			t.Errorf("got %s (%s), want %s, for:\n%s", got.State, got.Message, want, text)
		}
	}
}

func TestANewObjectGetsTimeForItsFirstStatus(t *testing.T) {
	now := time.Now()
	j := statusJudge{statusDue: now.Add(time.Second)}
	widget := fixture.Object(t, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}")
	early, late := j.look(
		wait.Snapshot{Object: widget, Now: now},
	), j.look(
		wait.Snapshot{Object: widget, Now: j.statusDue},
	)
	if early.State != workload.Pending || late.State != workload.Passive {
		t.Errorf("got %s, and then %s", early.State, late.State)
	}
}

func TestAJobThatIsDeletedKeepsTheEndThatWasSeen(t *testing.T) {
	for conditions, want := range map[string]verdict.Verdict{
		"":                                      verdict.Unknown,
		"{type: Failed, status: 'False'}":       verdict.Unknown,
		"{type: Complete, status: 'True'}":      verdict.Passed,
		"{type: FailureTarget, status: 'True'}": verdict.Failed,
	} {
		j := jobJudge{
			job: fixture.Object(t, "{apiVersion: batch/v1, kind: Job, status: {conditions: ["+conditions+"]}}"),
		}
		if got := j.conclude(workload.Superseded.Because("it was deleted")).Verdict; got != want {
			t.Errorf("%q: got %s, want %s", conditions, got, want)
		}
	}
}
