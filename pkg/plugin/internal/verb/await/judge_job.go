package await

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// jobJudge goes by a Job's end. kstatus would call one that still runs Current.
type jobJudge struct {
	// job is as it was last seen.
	job      cluster.Object
	logLines int
	// problems are kept, as a Job that fails deletes the pods that it has been restarting.
	problems []workload.Problem
}

func (j *jobJudge) Condition(started time.Time) wait.Condition {
	return wait.Condition{Object: j.job, Related: workload.PodQueries(j.job), Judge: j.look, Started: started}
}

func (j *jobJudge) look(now wait.Snapshot) workload.Progress {
	j.job = now.Object
	progress := jobProgress(j.job)
	if progress.State == workload.Done {
		return progress
	}
	for _, query := range workload.PodQueries(j.job) {
		selected, _ := now.List(query) // Its end does not depend on its pods being read.
		pods, _ := workload.AllOwnPods(j.job, selected)
		if len(pods) > 0 {
			j.problems = problemsOfRuns(pods)
		}
	}
	progress.Message += workload.WhyNotReady(j.job, j.problems)
	return progress
}

func jobProgress(job cluster.Object) workload.Progress {
	condition := func(kind batchv1.JobConditionType) (metav1.Condition, bool) {
		found := workload.Condition(job, string(kind))
		return found, found.Status == metav1.ConditionTrue
	}
	if _, complete := condition(batchv1.JobComplete); complete {
		return workload.Done.Because("it has completed")
	}
	// FailureTarget comes first, and Failed only once every pod has stopped.
	for _, kind := range []batchv1.JobConditionType{batchv1.JobFailed, batchv1.JobFailureTarget} {
		if failure, failed := condition(kind); failed {
			return workload.Failed.Because("%s: %s", failure.Reason, failure.Message)
		}
	}
	if _, suspended := condition(batchv1.JobSuspended); suspended {
		return workload.Pending.Because("it is suspended")
	}
	status, _ := cluster.Decode[batchv1.JobStatus](job, "status")
	return workload.Pending.Because("%d active, %d succeeded and %d failed pods",
		status.Active, status.Succeeded, status.Failed)
}

// problemsOfRuns is for pods that are meant to end. It puts the newest pod's first.
func problemsOfRuns(pods []corev1.Pod) []workload.Problem {
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	return slices.DeleteFunc(workload.Problems(pods, nil), func(problem workload.Problem) bool {
		succeeded := problem.Kind == workload.Crashing && problem.LastExit != nil && problem.LastExit.ExitCode == 0
		return succeeded || problem.Kind == workload.NotReady
	})
}

func (j *jobJudge) conclude(progress workload.Progress) conclusion {
	// A Job may be cleaned up as soon as it has ended, which does not change how it did.
	if seen := jobProgress(j.job); progress.State == workload.Superseded {
		progress = workload.Superseded.Because("it was deleted before it was seen to end")
		if seen.State != workload.Pending {
			progress = seen
		}
	}
	c := ended(j.job.Ref(), verdictOfState(progress.State), progress, code.JobFailed)
	c.JudgedBy, c.object = ByEnd, j.job
	return c
}

func (j *jobJudge) investigate(ctx context.Context, reads cluster.Reader, c *conclusion) {
	c.evidence = evidence.Collect(ctx, reads, j.job, j.problems, j.logLines)
}
