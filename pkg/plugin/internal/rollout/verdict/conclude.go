package verdict

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Conclude gives the verdict for the progress that a wait has ended with. After a pass the Judge can go on watching.
func (j *Judge) Conclude(progress workload.Progress) Judgement {
	judgement := Judgement{Verdict: j.verdictFor(progress.State), Progress: progress, Observation: j.last}
	if j.checks.Monitor != nil {
		judgement.Checks = j.checks.Monitor.Pause(j.checkResults)
	}
	if !progress.State.AtRest() && j.evictions.last.Reason != "" {
		judgement.Problems = append(slices.Clip(judgement.Problems), j.evictions.last)
	}
	switch {
	case judgement.Verdict == Passed:
		j.Earlier, j.Blockers = Passed, KeepBlockers
	case judgement.Verdict == Failed && j.whyChecksAreFutile() != "":
		judgement.Futile = j.whyChecksAreFutile()
	case judgement.Verdict == Failed && progress.Condemned:
		judgement.condemned = sets.List(j.Changed)
	case judgement.Verdict == Failed:
		judgement.Futile = j.whyFutile()
	}
	if judgement.Futile != "" {
		judgement.Suspects = nil
	}
	return judgement
}

// whyFutile is for a failure that the earlier images would meet just the same.
func (j *Judge) whyFutile() string {
	cause, found := j.ownProblem()
	switch {
	case found && j.FailedBefore.Has(cause.Container) && cause.Kind == workload.Crashing:
		return fmt.Sprintf("container %s was failing alike with the earlier image, "+
			"so look for another change to its template or configuration", cause.Container)
	case found && cause.Kind != workload.Unschedulable:
		return ""
	// Other kinds' controllers can have reasons of their own, and so can pods that may not be read.
	case !found && (workload.WantedPods(j.last.Object) == 0 || j.last.PodsErr != nil):
		return ""
	default:
		return "nothing in its images holds its pods back"
	}
}

// ownProblem returns the most telling problem of the new pods, unless they are only on their way.
func (j *Judge) ownProblem() (workload.Problem, bool) {
	if len(j.last.Problems) == 0 || j.problemsOfOldPods || j.last.Problems[0].Kind > workload.NotReady {
		return workload.Problem{}, false
	}
	return j.last.Problems[0], true
}

// hasStalled tells a rollout that something holds back from one that has only run out of time.
func (j *Judge) hasStalled() bool {
	_, troubled := j.ownProblem()
	refused := j.last.Object.Exists() && workload.Condition(j.last.Object, "ReplicaFailure").Message != ""
	return (troubled || refused) && !j.pace.advancing()
}

func (j *Judge) verdictFor(state workload.State) Verdict {
	switch state {
	case workload.Done:
		return Passed
	case workload.Passive:
		if j.Earlier == Passed || len(j.last.NewPods) > 0 && len(j.last.OldPods) == 0 && !j.checksAreOpen() {
			return Passed
		}
		return ""
	case workload.Failed, workload.TimedOut:
		if j.failureIsItsOwn() && (state == workload.Failed || j.hasStalled()) {
			return Failed
		}
	}
	return Unknown
}

// failureIsItsOwn tells the evidence against a rollout from trouble that has come upon the workload.
func (j *Judge) failureIsItsOwn() bool {
	crashed := func(problem workload.Problem) bool { return problem.Kind == workload.Crashing }
	switch {
	case j.last.OnlyOldPods, j.later == otherFields:
		return false
	case j.Earlier == Passed:
		return slices.ContainsFunc(j.last.Suspects, crashed)
	case j.later == otherImages:
		return len(j.last.Suspects) > 0
	default:
		return true
	}
}
