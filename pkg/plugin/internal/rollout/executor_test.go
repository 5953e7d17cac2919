package rollout

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

var (
	oneDeployment = []string{"Deployment"}
	oneCronJob    = []string{"CronJob"}
)

// secondWave is the number of its first write, after the first wave's image and verdict.
const secondWave = 3

func inWaves(image string, onFailure FailurePolicy) call {
	return call{Image: image, Staged: true, Wait: WaitForAll, OnFailure: onFailure}
}

// onFakeClock runs a test in a world of its own.
func onFakeClock(t *testing.T, kinds [][]string, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, newWorld(t, kinds...))
		time.Sleep(time.Minute) // The engine's grace after an interrupt ends on a timer.
	})
}

// expect compares each workload's "VERDICT/IMAGE", in which the image is new or old.
func expect(t *testing.T, w *world, got ran, released, want string) {
	t.Helper()
	var states []string
	for i, own := range w.workloads() {
		has := "old"
		if own.image() == released {
			has = "new"
		}
		states = append(states, fmt.Sprintf("%s/%s", got.results[i].Data.Verdict, has))
	}
	if strings.Join(states, " ") != want {
		t.Errorf("got %v, want %s:%s", states, want, describe(got))
	}
}

func TestAWorkloadIsWatchedUntilTheRunEnds(t *testing.T) {
	for onFailure, want := range map[FailurePolicy]string{
		KeepFailed:     "failed/new passed/new",
		RollBackFailed: "failed/old passed/new",
		RollBackAll:    "failed/old passed/old",
	} {
		onFakeClock(t, [][]string{{"Deployment", "Deployment"}}, func(t *testing.T, w *world) {
			w.workloads()[1].start = slowStart
			c := call{Image: w.newImage(crashesLate), Wait: WaitForAll, OnFailure: onFailure}
			c.Staged = onFailure == RollBackAll
			expect(t, w, w.run(c, fault{}), c.Image, want)
		})
	}
}

func TestALostLinkTakesNothingBack(t *testing.T) {
	onFakeClock(t, [][]string{oneDeployment, oneDeployment}, func(t *testing.T, w *world) {
		c := inWaves(w.newImage(healthy), RollBackAll)
		got := w.run(c, fault{Kind: cutLink, Write: secondWave, Victim: 0})
		expect(t, w, got, c.Image, "unknown/new passed/new")
		if got.succeeded() {
			t.Error("it has succeeded")
		}
	})
}

func TestARefusedWriteTakesAnAtomicRunBack(t *testing.T) {
	onFakeClock(t, [][]string{oneDeployment, oneDeployment}, func(t *testing.T, w *world) {
		c := inWaves(w.newImage(healthy), RollBackAll)
		expect(t, w, w.run(c, fault{Kind: refusal, Write: secondWave}), c.Image, "passed/old /old")
		expect(t, w, w.run(c, fault{}), c.Image, "passed/new passed/new")
	})
}

func TestARefusedReadIsNoEvidence(t *testing.T) {
	forbidden := reconcile.Finding{Code: code.Forbidden}
	write := verdictOfWrite(cluster.Target{}, forbidden)
	read := verdictOfWrite(cluster.Target{Err: errors.New("forbidden")}, forbidden)
	if write != verdict.Failed || read != verdict.Unknown {
		t.Errorf("a refused write is %s, and a refused read is %s", write, read)
	}
}

func TestOnlyARunThatWasCutShortIsTakenBackByALaterCall(t *testing.T) {
	for name, c := range map[string]struct {
		first fault
		want  string
	}{
		"it has passed": {want: "passed/new passed/new failed/old"},
		"it was killed": {first: fault{Kind: kill, Write: secondWave}, want: "passed/old passed/old failed/old"},
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, [][]string{oneDeployment, oneDeployment}, func(t *testing.T, w *world) {
				release := inWaves(w.newImage(healthy), RollBackAll)
				w.run(release, c.first)
				time.Sleep(5 * time.Hour)
				w.clusters[1].add(t, "Deployment", w.newImage(healthy)).cannotRun = release.Image
				expect(t, w, w.run(release, fault{}), release.Image, c.want)
			})
		})
	}
}

func TestACronJobFollowsBackFromAnotherWave(t *testing.T) {
	onFakeClock(t, [][]string{oneCronJob, oneDeployment}, func(t *testing.T, w *world) {
		c := inWaves(w.newImage(broken), RollBackFailed)
		expect(t, w, w.run(c, fault{}), c.Image, "/old failed/old")
		if !w.workloads()[0].memory().IsRejected("app", c.Image) {
			t.Error("the CronJob has not rejected the image")
		}
	})
}

func TestTheVerdictIsStoredOnce(t *testing.T) {
	onFakeClock(t, [][]string{oneDeployment}, func(t *testing.T, w *world) {
		c := call{Image: w.newImage(healthy)}
		var writes []int
		var verdicts []verdict.Verdict
		for _, waiting := range []WaitPolicy{NoWait, WaitForAll, WaitForAll} {
			c.Wait = waiting
			writes = append(writes, len(w.run(c, fault{}).writes))
			verdicts = append(verdicts, w.workloads()[0].memory().Newest().Verdict)
		}
		if !slices.Equal(writes, []int{1, 1, 0}) || fmt.Sprint(verdicts) != "[ passed passed]" {
			t.Errorf("got %v writes, and the verdicts %q", writes, verdicts)
		}
	})
}

func TestTheSchedule(t *testing.T) {
	kinds := [][]string{{"CronJob", "Deployment", "Deployment", "Deployment"}, oneDeployment}
	onFakeClock(t, kinds, func(t *testing.T, w *world) {
		c := inWaves(w.newImage(healthy), KeepFailed)
		c.Batch, c.DryRun = 1, reconcile.ClientDryRun
		w.workloads()[2].setImage(c.Image)
		const want = "[{0 1 0 [2]} {0 1 1 [1]} {0 1 2 [3]} {0 1 3 [0]} {0 2 1 [4]}]"
		if got := fmt.Sprint(w.run(c, fault{}).plan.Batches); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestAKilledRunLeavesTheVerdictsOfItsEarlierWaves(t *testing.T) {
	onFakeClock(t, [][]string{oneDeployment, oneDeployment}, func(t *testing.T, w *world) {
		w.run(inWaves(w.newImage(healthy), RollBackAll), fault{Kind: kill, Write: secondWave})
		if first := w.workloads()[0].memory().Newest(); first.Verdict != verdict.Passed || first.RunPassed {
			t.Errorf("got %+v", first)
		}
	})
}

func TestAnAtomicRunTakesItsLastWaveBackFirst(t *testing.T) {
	onFakeClock(t, [][]string{oneDeployment, oneDeployment}, func(t *testing.T, w *world) {
		w.workloads()[1].start = slowStart
		got := w.run(inWaves(w.newImage(crashesLate), RollBackAll), fault{})
		rollbacks := slices.DeleteFunc(got.writes, func(write seenWrite) bool { return !write.rollback })
		if len(rollbacks) != 2 || rollbacks[0].workload != w.workloads()[1] {
			t.Errorf("got %+v:%s", rollbacks, describe(got))
		}
	})
}
