package ship

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

type step = run.Step[Data]

// followUp holds the steps that take one workload from its write to its verdict.
type followUp struct {
	Options
	result *Result
	// started is the workload as the rollout's write left it.
	started workload.Workload
}

func (o Options) followUp(result *Result) step {
	if len(result.Objects) > 0 {
		// After a write that failed, there is no new version.
		result.Data.Revision = workload.LatestVersion(result.Objects[0])
	}
	if !o.Wait || result.Outcome != reconcile.Changed && !result.Unfinished {
		return nil
	}
	started, err := writtenBy(*result)
	if err != nil {
		result.Fail(reconcile.Failure(result.Target, err))
		return nil
	}
	f := followUp{Options: o, result: result, started: started}
	return f.awaitRollout(started, len(result.Applied) > 0, f.conclude)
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

func (f followUp) awaitRollout(w workload.Workload, justWritten bool, then func(workload.Progress) step) step {
	j := &rolloutJudge{started: w, justWritten: justWritten, grace: wait.GracePeriod{Length: f.Grace}}
	return run.Wait[Data]{Condition: wait.Condition{Object: w.Object, Related: j.queries(), Judge: j.judge}, Then: then}
}

func (f followUp) conclude(progress workload.Progress) step {
	result := f.result
	result.Data.Rollout = progress.State
	finding := wait.Finding(result.Target, progress, code.RolloutFailed)
	switch progress.State {
	case workload.Done:
	case workload.Passive:
		result.Add(finding)
	case workload.Failed, workload.TimedOut:
		result.Fail(finding)
		if f.Rollback && (len(result.Applied) > 0 || len(result.Data.reverts) > 0) {
			return f.rollBack()
		}
	default:
		result.Fail(finding)
	}
	return nil
}
