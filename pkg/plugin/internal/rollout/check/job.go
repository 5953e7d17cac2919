package check

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/task"
)

const (
	// jobLabel marks the Job of a check, and holds the name of its CronJob.
	jobLabel = "kubectl-deploy/check"
	// jobLifetime is how long a Job may run unless its template says, and how long one that has failed is kept.
	jobLifetime = time.Hour
	jobPause    = 500 * time.Millisecond
	// cleanUpTimeout bounds the deletion of a Job, which is made even after an interrupt.
	cleanUpTimeout = 5 * time.Second
)

// runJob keeps only a Job that has failed, for its log.
func (r *Runner) runJob(ctx context.Context, c Check, subject Subject) Result {
	cronJob, err := r.client.Get(ctx, cluster.CronJobs.Resource, subject.Workload.Namespace, c.CronJob)
	if err != nil {
		return c.result().because(Unknown, "%s", cluster.Explain(err))
	}
	engine := reconcile.Engine{Writer: r.client, NewReader: r.newReader}
	job, failure := engine.ApplyOne(ctx, reconcile.Change{Action: reconcile.Create, Object: jobOf(cronJob)})
	if failure != nil {
		return c.result().because(Unknown, "its Job could not be made: %s", failure.Message)
	}
	result := r.followJob(ctx, c, job)
	if result.Outcome != Failed {
		cleaning, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		// If this fails, the Job's own deadline and lifetime remove it.
		engine.ApplyOne(cleaning, reconcile.Change{Action: reconcile.Delete, Object: job, Guard: reconcile.SameObject})
	}
	return result
}

func (r *Runner) newReader() cluster.Reader { return r.client.NewReader(nil) }

func jobOf(cronJob cluster.Object) cluster.Object {
	job := task.FromCronJob(cronJob, "check-"+rand.String(5))
	job.Label(jobLabel, cronJob.GetName())
	job.Set(int(jobLifetime.Seconds()), "spec", "ttlSecondsAfterFinished")
	if deadline, _ := cluster.Decode[int64](job, "spec", "activeDeadlineSeconds"); deadline == 0 {
		job.Set(int(jobLifetime.Seconds()), "spec", "activeDeadlineSeconds")
	}
	return job
}

func (r *Runner) followJob(ctx context.Context, c Check, job cluster.Object) Result {
	result := c.result().because(Unknown, "%s has not ended", job.Ref())
	for ; ctx.Err() == nil; cluster.Sleep(ctx, jobPause) {
		reads := r.newReader()
		outcome, err := task.Read(ctx, reads, job, []string{task.MainContainer(job)})
		switch {
		case ctx.Err() != nil:
		case apierrors.IsNotFound(err):
			return result.because(Unknown, "%s was deleted before it ended", job.Ref())
		case err != nil:
			result.Message = "cannot read " + job.Ref().String() + ": " + cluster.Explain(err)
		case outcome.State == task.Succeeded:
			return result.because(Passed, "%s has completed", job.Ref())
		case outcome.State == task.Failed:
			result.Pod, result.output = outcome.Problems[0].Pod.Name, r.logOf(ctx, reads, outcome.Problems[0])
			return result.because(Failed, "%s: %s", job.Ref(), outcome.Message)
		case outcome.State == task.CutShort:
			return result.because(Unknown, "%s was cut short: %s", job.Ref(), outcome.Message)
		default:
			result.Message = job.Ref().String() + " has not ended: " + outcome.Message
		}
	}
	return result
}

func (r *Runner) logOf(ctx context.Context, reads cluster.Reader, problem workload.Problem) []string {
	if r.LogLines == 0 {
		return nil
	}
	return evidence.ReadLog(ctx, reads, problem, r.LogLines)
}
