package migration

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/task"
)

// startStep is what a run has to do next to get a migration under way.
type startStep struct {
	// job is set once it runs, or has run.
	job cluster.Object
	// done says that it has succeeded before, and waitsFor names another of the CronJob's that has not ended.
	done     bool
	waitsFor cluster.Ref
}

// observation is what a startStep is planned from. job does not exist until it is created.
type observation struct {
	cronJob, job cluster.Object
	other        cluster.Ref
}

// planStart makes one write at a time, in an order in which a kill after any leaves no doubt: the Job is created
// suspended, then it is put on record, and only then is it let go. The record's version decides any race.
func (r *Runner) planStart(
	ctx context.Context,
	reads cluster.Reader,
	cronJob cluster.Object,
) reconcile.Plan[startStep] {
	o, err := r.observe(ctx, reads, cronJob)
	var p reconcile.Plan[startStep]
	if err != nil {
		return p.Fail(reconcile.Failure(r.CronJob, err))
	}
	p.Maintains = []cluster.Object{cronJob}
	state, unstarted := r.StateIn(cronJob), o.job.Exists() && isUnstarted(o.job)
	change := reconcile.Change{Object: o.job}
	switch {
	case state == DoneBefore && unstarted: // Another run has finished since this one last looked.
		change.Action = reconcile.Delete
	case state == DoneBefore:
		p.Data.done = true
		return p
	case state == Started && !o.job.Exists():
		return p.Fail(reconcile.Error(code.MigrationUnknown, r.CronJob,
			"%s was started, and has been deleted before its end was seen", r.Job()).
			WithCommand("if it must run again: kubectl annotate %s %s%s-", r.CronJob.Args(), recordPrefix, r.Key()))
	case o.job.Exists() && !unstarted:
		p.Data.job = o.job
		return p
	case o.other != cluster.Ref{} && state != Started:
		p.Data.waitsFor = o.other
		return p
	case !o.job.Exists():
		change.Action = reconcile.Create
		change.Object, err = r.newJob(cronJob)
	case state != Started:
		change, err = r.recordChange(cronJob, Started)
	default:
		change.Action, change.Patch = reconcile.Patch, reconcile.FieldPatch(false, "spec", "suspend")
	}
	if err != nil {
		return p.Fail(reconcile.Error(code.MigrationRefused, r.CronJob, "%s", err))
	}
	p.Changes = []reconcile.Change{change}
	return p
}

// isUnstarted picks a Job that is as it was created. One that a person or a queue has suspended since is not.
func isUnstarted(job cluster.Object) bool {
	suspended, _ := cluster.Decode[bool](job, "spec", "suspend")
	return suspended && job.GetGeneration() == 1
}

func (r *Runner) recordChange(cronJob cluster.Object, state State) (reconcile.Change, error) {
	return reconcile.Edit(cronJob, func(edited cluster.Object) error {
		store(edited, r.Key(), state, r.Now())
		return nil
	})
}

func (r *Runner) observe(ctx context.Context, reads cluster.Reader, cronJob cluster.Object) (o observation, err error) {
	o.cronJob = cronJob
	if o.job, err = r.readJob(ctx, reads, r.Job()); err != nil {
		return o, err
	}
	for _, key := range recordedKeys(cronJob) {
		if key == r.Key() || recordedState(cronJob, key) != Started {
			continue
		}
		other, err := r.readJob(ctx, reads, jobOf(r.CronJob, key))
		outcome := task.Outcome{State: task.CutShort}
		if err == nil && other.Exists() {
			outcome, err = task.Read(ctx, reads, other, decidingContainers(other))
		}
		if err != nil {
			return o, err
		}
		if outcome.State == task.Running {
			o.other = other.Ref()
		}
	}
	return o, nil
}

// readJob returns the zero Object for one that does not exist.
func (r *Runner) readJob(ctx context.Context, reads cluster.Reader, ref cluster.Ref) (cluster.Object, error) {
	job, err := reads.GetAlone(ctx, cluster.Jobs.Resource, ref.Namespace, ref.Name)
	switch {
	case apierrors.IsNotFound(err):
		return cluster.Object{}, nil
	case err == nil && job.GetLabels()[jobLabel] != r.CronJob.Name:
		return cluster.Object{}, apierrors.NewAlreadyExists(cluster.Jobs.Resource.GroupResource(), ref.Name)
	default:
		return job, err
	}
}
