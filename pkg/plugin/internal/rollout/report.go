package rollout

import (
	"cmp"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
)

// Report is the view of a run's events that tables and reports are made from. The zero value has seen none.
type Report struct {
	// KeepObjects leaves in each result the workload as it is afterwards.
	KeepObjects bool
	// OnFinished, if set, is given each result as soon as it is final.
	OnFinished func(step int, result Result)

	plan     Plan
	results  []Result
	preludes []prelude
}

const runAgain = "run the command again, which goes on from the record on the workload"

// Observe is an Observer.
func (r *Report) Observe(e Event) {
	switch e := e.(type) {
	case RunStarted:
		r.plan = e.Plan
		for _, step := range e.Plan.Steps {
			r.results, r.preludes = append(r.results, resultOf(step)), append(r.preludes, preludeOf(step))
		}
	case MigrationEnded:
		r.preludes[e.Step].migrationEnded(&r.results[e.Step], e)
	case CanaryJudged:
		r.preludes[e.Step].canaryJudged(&r.results[e.Step], e)
	case StepApplied:
		r.applied(&r.results[e.Step], e.Result)
	case VerdictReached:
		r.judged(&r.results[e.Step], e)
	case BlockersDeleted:
		blockersDeleted(&r.results[e.Step], e.Result)
	case RollbackApplied:
		r.rolledBack(&r.results[e.Step], e)
	case RollbackJudged:
		rollbackJudged(&r.results[e.Step], e)
	case FindingMade:
		if e.Finding.Severity == reconcile.SeverityError {
			r.results[e.Step].Fail(e.Finding)
		}
		r.results[e.Step].Add(e.Finding)
	case StepFinished:
		r.finished(&r.results[e.Step], e)
	}
}

// Results are in the order of the contexts, and in each context in the order of the batches.
func (r *Report) Results() []Result {
	contexts, results := slices.Concat(r.plan.Waves...), slices.Clone(r.results)
	slices.SortStableFunc(results, func(a, b Result) int {
		return cmp.Or(slices.Index(contexts, a.Context)-slices.Index(contexts, b.Context), a.Data.Batch-b.Data.Batch)
	})
	return results
}

func resultOf(step Step) Result {
	plan := step.withoutChanges()
	return Result{
		Target:    step.Target,
		UID:       step.UID,
		Outcome:   cmp.Or(step.Declined, reconcile.Unchanged),
		Message:   plan.Message,
		Findings:  plan.Findings,
		Data:      plan.Data,
		Goal:      plan.Goal,
		RetryAt:   plan.RetryAt,
		DependsOn: plan.DependsOn,
	}
}

func (r *Report) applied(result *Result, write Result) {
	if !write.Data.planned() {
		write.Data = result.Data // It could not be read, and still shows what it was to get.
	}
	write.UID, write.Data.workload = result.UID, workload.Workload{}
	*result = write
	data := &result.Data
	if len(result.Objects) > 0 {
		// After a write that failed, there is no new version.
		data.Revision = workload.LatestVersion(result.Objects[0])
	}
	switch {
	case data.Step.Action != Write && result.Outcome != reconcile.Failed:
		result.Outcome = cmp.Or(data.Step.Declined, reconcile.Unchanged) // Whatever it has stored changes no image.
	case len(result.Applied) > 0 && data.Step.HasMoves() && data.Step.Action == Write && !result.Previewed:
		data.Run = r.plan.Run.ID
	}
	result.Applied, result.Objects = slices.Clone(result.Applied), slices.Clone(result.Objects)
	if !r.KeepObjects {
		result.DropObjects()
	}
}

func (r *Report) judged(result *Result, e VerdictReached) {
	data, step := &result.Data, result.Data.Step
	data.Rollout, data.Verdict, data.Checks = e.State, e.Verdict, e.Checks
	result.Evidence = e.Evidence
	for _, name := range e.Blamed {
		data.container(name).Blamed = true
	}
	finding := wait.Finding(result.Target, e.Progress, e.FailureCode())
	goesForward := step.Action == Write && step.Reversal == nil ||
		step.Past.OnTrial != nil && !step.Past.OnTrial.TakesBack()
	hasWayBack := step.Action == Write && step.HasMoves() || step.MovesToRollBack(step.Past.OnTrial) != nil
	switch {
	case e.State == workload.Done:
		result.Add(e.Caveats()...)
	case e.State == workload.Passive && goesForward:
		result.Add(finding)
	case e.State != workload.Passive:
		result.Fail(finding)
	}
	result.Add(check.Notes(result.Target, e.Checks)...)
	if notSeenThrough(e.Judgement) && hasWayBack && r.plan.OnFailure != KeepFailed {
		result.Add(reconcile.Warning(code.RollbackOwed, result.Target,
			"its rollout has no verdict yet, so a rollback is still owed if it fails").WithHint(runAgain))
	}
}

// container returns one of the containers to change. An earlier run's rollout can bring in one that was not selected.
func (d *Data) container(name string) *Container {
	d.Containers = slices.Clone(d.Containers)
	i := slices.IndexFunc(d.Containers, func(c Container) bool { return c.Name == name })
	if i < 0 {
		i, d.Containers = len(d.Containers), append(d.Containers, Container{Name: name, State: Current})
	}
	return &d.Containers[i]
}

func blockersDeleted(result *Result, deletes Result) {
	result.Add(deletes.Findings...)
	for _, deleted := range deletes.Applied {
		result.Record(deleted)
		result.Add(reconcile.Note(code.DeletedBlockingPod, result.Target,
			"deleted %s, which was broken and which its controller would never have replaced", deleted.Object.Ref()))
		if result.Outcome != reconcile.Failed {
			result.Outcome = reconcile.Changed
		}
	}
}

func (r *Report) rolledBack(result *Result, e RollbackApplied) {
	rollback, step := e.Result, e.Result.Data.Step
	if e.Cause != nil && result.Outcome != reconcile.Failed {
		result.Fail(*e.Cause)
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f reconcile.Finding) bool {
		return f.Code == code.NotWaiting || f.Code == code.RollbackOwed
	})
	result.Add(rollback.Findings...)
	for _, applied := range rollback.Applied {
		result.Record(applied)
	}
	if len(rollback.Applied) == 0 {
		result.Message += "; not rolled back: " + rollback.Message
		if rollback.Outcome == reconcile.Failed || !rollback.Data.planned() {
			result.Add(reconcile.Warning(code.RollbackOwed, result.Target,
				"it is to go back, and the rollback is still owed").WithHint(runAgain))
		}
		return
	}
	data, moves := &result.Data, step.Moves(result.Target)
	data.RolledBack, data.Run, data.Revision = true, r.plan.Run.ID, rollback.Data.Revision
	for _, move := range moves {
		c := data.container(move.Container)
		c.Current, c.Restored = cmp.Or(c.Current, move.From), move.To
		c.Blamed = slices.Contains(step.Reversal.Rejects, move.Container)
	}
	result.Message += "; rolled back"
	result.Add(reconcile.Note(code.RolledBack, result.Target, "%s", describeRollback(moves)))
	result.WillRepeat = len(step.Reversal.Rejects) == 0
	if result.WillRepeat {
		result.Add(reconcile.Note(code.ImageNotBlamed, result.Target,
			"nothing shows that the image is at fault, so it is not rejected, and the next run tries it again"))
	}
}

func rollbackJudged(result *Result, e RollbackJudged) {
	hint := runAgain
	if e.State.AtRest() {
		hint = finishByHand
	}
	if !e.Finished {
		result.Add(reconcile.Warning(code.RollbackUnfinished, result.Target,
			"the old images are written back, but not yet running: %s", e.Message).WithHint("%s", hint))
	}
	for _, name := range e.Cleared {
		result.Data.container(name).Blamed, result.WillRepeat = false, true
		result.Add(reconcile.Note(code.ImageNotBlamed, result.Target,
			"container %s fails alike with the earlier image, so the new one is not rejected; "+
				"look for a change to its template or configuration", name))
	}
}

func (r *Report) finished(result *Result, e StepFinished) {
	step := result.Data.Step
	result.Data.Phase = e.Phase
	if step.Past.InRun {
		result.Data.Run = r.plan.Run.ID
	}
	if e.Phase == NotReached && result.Outcome != reconcile.Failed {
		note := reconcile.Note(code.NotReached, cluster.Ref{}, "not reached, as %s", e.Stop.Reason)
		result.Outcome, result.Message, result.Findings = reconcile.Skipped, note.Message, []reconcile.Finding{note}
	}
	r.preludes[e.Step].addTo(result)
	if len(result.Objects) == 0 && e.Holder.Exists() {
		result.Objects = []cluster.Object{e.Holder}
	}
	if !r.KeepObjects {
		result.DropObjects()
	}
	*result = result.InContext(r.plan.Steps[e.Step].Context)
	if r.OnFinished != nil {
		r.OnFinished(e.Step, *result)
	}
}
