package rollout

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

type step = run.Step[Data]

// followUp holds the steps that take one workload from its write to its verdict.
type followUp struct {
	Options
	result *Result
	judge  *verdict.Judge
}

func (o Options) followUp(result *Result) step {
	if len(result.Objects) > 0 {
		// After a write that failed, there is no new version.
		result.Data.Revision = workload.LatestVersion(result.Objects[0])
	}
	result.Data.written = len(result.Applied) > 0 && !result.Data.onlySightings
	if result.Data.onlySightings && result.Outcome != reconcile.Failed {
		result.Outcome = reconcile.Unchanged
		if result.Data.Has(Held) {
			result.Outcome = reconcile.Skipped
		}
	}
	if result.Data.written && !result.Data.Restart && !result.Previewed {
		result.Data.Run = result.Data.run.ID
	}
	o.tellOfFailure(result)
	// An undo that has left a workload alone has no rollout of its own to judge.
	if result.Data.undoing && !result.Data.goingBack && result.Outcome == reconcile.Failed {
		return nil
	}
	if !o.Wait || result.Outcome != reconcile.Changed && !result.Unfinished {
		return nil
	}
	started, err := writtenBy(*result)
	if err != nil {
		result.Fail(reconcile.Failure(result.Target, err))
		return nil
	}
	data := result.Data
	rollout := verdict.Rollout{
		Workload:    started,
		JustWritten: data.written,
		Own:         data.written || data.open,
		Back:        data.goingBack,
		Strict:      !data.written && data.HasAnyOf(o.OnTrial),
		Changed:     sets.New[string](),
	}
	for _, move := range data.moves {
		rollout.Changed.Insert(move.Container)
	}
	f := followUp{Options: o, result: result, judge: verdict.New(rollout, o.Limits)}
	return f.await(f.judge, f.conclude)
}

func (o Options) tellOfFailure(result *Result) {
	if o.OnFailure != nil && result.Outcome == reconcile.Failed {
		o.OnFailure(result.Target)
	}
}

// writtenBy returns the workload as a result's write left it.
func writtenBy(result Result) (workload.Workload, error) {
	before := result.Data.workload
	if len(result.Applied) == 0 {
		return before, nil
	}
	holder := result.Applied[0].After
	if before.RefersToTemplate() {
		return workload.Read(before.Object, holder)
	}
	return workload.Read(holder, holder)
}

func (f followUp) conclude(progress workload.Progress) step {
	result, last := f.result, f.judge.Last()
	defer f.tellOfFailure(result)
	result.Data.Rollout = progress.State
	finding := wait.Finding(result.Target, progress, code.RolloutFailed)
	switch progress.State {
	case workload.Done:
		result.Add(caveats(last)...)
	case workload.Passive:
		result.Data.halfWay = last.OldPodsLeft
		if f.judge.Own && !f.judge.Back {
			result.Add(finding)
		}
		if f.mayRollBack() && !last.Tried {
			return run.AfterOthers[Data](f.followOthersBack)
		}
	case workload.Failed, workload.TimedOut:
		result.Fail(finding)
		return run.Read[Data](f.investigate)
	default:
		result.Fail(finding)
		if f.mayRollBack() && progress.State != workload.Superseded {
			result.Add(reconcile.Warning(code.RollbackOwed, result.Target,
				"its rollout has no verdict yet, so a rollback is still owed if it fails").WithHint(runAgain))
		}
	}
	return nil
}

const runAgain = "run the command again, which goes on from the record on the workload"

func (f followUp) mayRollBack() bool { return f.Rollback && len(f.result.Data.moves) > 0 }

// caveats says what a complete rollout does not prove.
func caveats(last verdict.Observation) (findings []reconcile.Finding) {
	ref := last.Object.Ref()
	if last.PodsErr != nil {
		findings = append(findings, reconcile.NotChecked(ref, "that its pods stay up", last.PodsErr).
			WithHint("its own status was used instead"))
	} else if last.ByStatus {
		findings = append(findings, reconcile.Note(code.NotChecked, ref,
			"could not find all its new pods, so its own status was used instead"))
	}
	if last.Degraded != "" {
		findings = append(findings, reconcile.Warning(code.PodsFailing, ref,
			"it serves, but is short of pods: %s", last.Degraded))
	}
	if revision, idle := workload.RevisionWithoutTraffic(last.Object); idle {
		findings = append(findings, reconcile.Warning(code.NoTraffic, ref,
			"its newest revision, %s, is ready but gets no traffic", revision).WithHint("see spec.traffic"))
	}
	return findings
}

// investigate gathers the evidence, and decides what it says about the images, before a rollback removes the pods.
func (f followUp) investigate(ctx context.Context, reads cluster.Reader) step {
	result, last := f.result, f.judge.Last()
	result.Evidence = evidence.Collect(ctx, reads, last.Object, slices.Concat(last.Suspects, last.Problems), f.LogLines)
	for i, c := range result.Data.Containers {
		result.Data.Containers[i].Blamed = slices.ContainsFunc(last.Suspects, func(suspect workload.Problem) bool {
			return suspect.Container == c.Name && f.proven(ctx, reads, suspect)
		})
	}
	// Where the pods that fail are older than the write, taking it back would mend nothing.
	if !f.Rollback || !f.judge.Own || last.OnlyOldPods || !result.Data.written && len(result.Data.moves) == 0 {
		return nil
	}
	return f.rollBack(f.judge.Workload)
}

// probeFailureThreshold is Kubernetes' default for how often a probe must fail to count.
const probeFailureThreshold = 3

func (f followUp) proven(ctx context.Context, reads cluster.Reader, suspect workload.Problem) bool {
	switch verdict.ProofNeeded(suspect) {
	case verdict.FailedProbe:
		return slices.ContainsFunc(f.result.Evidence, func(item reconcile.Evidence) bool {
			// A startup probe is meant to fail for a while. If it fails for too long, the container restarts.
			return item.Container == suspect.Container && item.ProbeFailures >= probeFailureThreshold &&
				!strings.HasPrefix(item.Probe, "Startup")
		})
	case verdict.ImageMissing:
		container, _ := f.judge.Workload.Container(suspect.Container)
		ref, err := image.Parse(container.Image)
		if err == nil {
			_, err = f.Registry(ctx, reads, f.judge.Workload).Manifest(ctx, ref.Pinned(ref.Digest))
		}
		return lookup.IsUnknown(err)
	default:
		return true
	}
}
