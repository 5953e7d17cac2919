package migration

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/task"
)

const (
	pollPause = 500 * time.Millisecond
	// defaultLifetime is how long a Job that has succeeded is kept, unless its template says.
	defaultLifetime = 24 * time.Hour
)

// Runner takes one migration to its end, or follows the run that is doing so.
type Runner struct {
	Migration
	Engine  reconcile.Engine
	Timeout time.Duration
	// LogLines is how much of the log of a failure is evidence. With none, the log is not streamed either.
	LogLines int
	Now      func() time.Time
	// OnProgress hears what is being waited for, and OnLog each line of the log.
	OnProgress func(progress workload.Progress, elapsed time.Duration)
	OnLog      func(line string)
}

// reporter is told what a workload.Progress holds.
type reporter func(message, obstacle string)

// Result says how a migration has ended, or where it was left.
type Result struct {
	State State
	// Findings have an error unless it has succeeded.
	Findings []reconcile.Finding
	Evidence []reconcile.Evidence
}

// Run never stops a Job, as a migration that is cut off can leave a schema half changed.
func (r *Runner) Run(ctx context.Context) Result {
	began := r.Now()
	waiting, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	progress := func(message, obstacle string) {
		r.OnProgress(
			workload.Progress{State: workload.Pending, Message: message, Obstacle: obstacle},
			r.Now().Sub(began),
		)
	}
	step, failure := r.start(waiting, progress)
	switch {
	case waiting.Err() != nil && !step.job.Exists():
		return r.left(ctx, Due, "before it was seen to start")
	case failure != nil:
		return Result{State: Due, Findings: []reconcile.Finding{*failure}}
	case step.done:
		return Result{State: DoneBefore}
	}
	outcome, err := r.follow(waiting, step.job, progress)
	switch {
	case apierrors.IsNotFound(err):
		return r.afterDeletion(ctx)
	case outcome.State == task.Running:
		return r.left(ctx, Started, "and is left to run: "+outcome.Message)
	case outcome.State == task.Succeeded:
		return r.succeed(ctx, step.job, outcome)
	default:
		return r.fail(ctx, step.job, outcome)
	}
}

func (r *Runner) start(ctx context.Context, progress reporter) (startStep, *reconcile.Finding) {
	for ctx.Err() == nil {
		result := applyToCronJob(ctx, r, r.planStart)
		if failure, failed := reconcile.FirstError(result.Findings); failed {
			return startStep{}, &failure
		}
		switch step := result.Data; {
		case step.done, step.job.Exists():
			return step, nil
		case step.waitsFor != cluster.Ref{}:
			message := fmt.Sprintf("waiting for %s to end, which is the migration of another image", step.waitsFor)
			progress(message, "OtherMigration")
			cluster.Sleep(ctx, 2*pollPause)
		}
	}
	return startStep{}, nil
}

func applyToCronJob[D any](ctx context.Context, r *Runner, plan reconcile.Planner[D]) (result reconcile.Result[D]) {
	reads := r.Engine.NewReader()
	cronJob, err := reads.GetAlone(ctx, cluster.CronJobs.Resource, r.CronJob.Namespace, r.CronJob.Name)
	if err != nil {
		result.Fail(reconcile.Failure(r.CronJob, err))
		return result
	}
	return reconcile.Reconcile(ctx, r.Engine, reads, cronJob, plan)
}

// follow returns the last outcome that it has read, which is Running if ctx has ended first.
func (r *Runner) follow(ctx context.Context, job cluster.Object, progress reporter) (last task.Outcome, _ error) {
	containers := decidingContainers(job)
	if r.LogLines > 0 {
		log := startLogStream(ctx, r.Engine.NewReader, job, containers[0], r.OnLog)
		defer log.finish(ctx)
	}
	for ; ctx.Err() == nil; cluster.Sleep(ctx, pollPause) {
		switch outcome, err := task.Read(ctx, r.Engine.NewReader(), job, containers); {
		case ctx.Err() != nil:
		case apierrors.IsNotFound(err):
			return last, err
		case err != nil:
			last.Message = "it cannot be read: " + cluster.Explain(err)
		case outcome.State != task.Running:
			return outcome, nil
		default:
			last = outcome
		}
		progress(last.Message, last.Obstacle)
	}
	return last, nil
}

// left is the result of a wait that has ended before the migration.
func (r *Runner) left(ctx context.Context, state State, where string) Result {
	finding := reconcile.Error(code.WaitTimedOut, r.Job(), "the migration has not ended after %s, %s", r.Timeout, where)
	if ctx.Err() != nil {
		finding = reconcile.Error(code.Interrupted, r.Job(), "the wait for the migration was interrupted, %s", where)
	}
	finding = finding.WithHint("run the command again, which follows the same Job")
	return Result{State: state, Findings: []reconcile.Finding{finding}}
}

// afterDeletion asks the record, as another run may have seen the Job succeed, and have cleaned it up.
func (r *Runner) afterDeletion(ctx context.Context) Result {
	cronJob, err := r.Engine.Writer.Refresh(ctx, cluster.CronJobs.Stub(r.CronJob.Namespace, r.CronJob.Name))
	if err == nil && r.StateIn(cronJob) == DoneBefore {
		return Result{State: Succeeded}
	}
	gone := reconcile.Error(code.MigrationUnknown, r.Job(), "the migration was deleted before its end was seen")
	return Result{State: Started, Findings: []reconcile.Finding{gone}}
}

// record returns a warning if the state could not be stored.
func (r *Runner) record(ctx context.Context, state State) []reconcile.Finding {
	plan := func(_ context.Context, _ cluster.Reader, cronJob cluster.Object) (p reconcile.Plan[struct{}]) {
		if recorded := r.StateIn(cronJob); recorded != state && recorded != DoneBefore {
			change, _ := r.recordChange(cronJob, state) // Its edit cannot fail.
			p.Changes = []reconcile.Change{change}
		}
		return p
	}
	if result := applyToCronJob(ctx, r, plan); result.Outcome == reconcile.Failed || ctx.Err() != nil {
		return []reconcile.Finding{reconcile.Warning(code.VerdictNotStored, r.CronJob,
			"the end of %s may be missing from its record, so that Job is kept: %s", r.Job(), result.Message)}
	}
	return nil
}

// succeed lets the Job be cleaned up only once the record has its end.
func (r *Runner) succeed(ctx context.Context, job cluster.Object, outcome task.Outcome) Result {
	result := Result{State: Succeeded, Findings: r.record(ctx, Succeeded)}
	if len(result.Findings) == 0 {
		r.Engine.ApplyOne(ctx, r.cleanUp(ctx, job, outcome)) // A Job that stays does no harm.
	}
	if len(outcome.Sidecars) > 0 {
		result.Findings = append(result.Findings, reconcile.Warning(code.MigrationSidecar, r.Job(),
			"the migration has ended, but container %s runs on", strings.Join(outcome.Sidecars, " and ")).
			WithHint("make it an init container with restartPolicy: Always, which Kubernetes stops by itself"))
	}
	return result
}

func (r *Runner) cleanUp(ctx context.Context, job cluster.Object, outcome task.Outcome) reconcile.Change {
	if len(outcome.Sidecars) > 0 {
		return reconcile.Change{Action: reconcile.Delete, Object: job, Guard: reconcile.SameObject}
	}
	lifetime := new(int(defaultLifetime.Seconds()))
	if cronJob, err := r.Engine.Writer.Refresh(
		ctx,
		cluster.CronJobs.Stub(r.CronJob.Namespace, r.CronJob.Name),
	); err == nil {
		own, _ := cluster.Decode[*int](cronJob, "spec", "jobTemplate", "spec", "ttlSecondsAfterFinished")
		lifetime = cmp.Or(own, lifetime)
	}
	patch := reconcile.FieldPatch(lifetime, "spec", "ttlSecondsAfterFinished")
	return reconcile.Change{Action: reconcile.Patch, Object: job, Patch: patch, Guard: reconcile.SameObject}
}

// fail keeps the Job, whose deletion is how a person says that it may run again.
func (r *Runner) fail(ctx context.Context, job cluster.Object, outcome task.Outcome) Result {
	failure := reconcile.Error(code.MigrationFailed, r.Job(), "the migration has failed: %s", outcome.Message).
		WithCommand("it does not run again for this image until you run kubectl delete %s", r.Job().Args())
	return Result{
		State:    Failed,
		Findings: append([]reconcile.Finding{failure}, r.record(ctx, Failed)...),
		Evidence: evidence.Collect(ctx, r.Engine.NewReader(), job, outcome.Problems, r.LogLines),
	}
}
