package await

import (
	"context"
	"time"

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
	progress := workload.JobProgress(j.job)
	if progress.State == workload.Done {
		return progress
	}
	for _, query := range workload.PodQueries(j.job) {
		selected, _ := now.List(query) // Its end does not depend on its pods being read.
		pods, _ := workload.AllOwnPods(j.job, selected)
		if len(pods) > 0 {
			j.problems = workload.ProblemsOfRuns(pods)
		}
	}
	progress.Obstacle = workload.Obstacle(j.job, j.problems)
	progress.Message += workload.WhyNotReady(j.job, j.problems)
	return progress
}

func (j *jobJudge) conclude(progress workload.Progress) conclusion {
	// A Job may be cleaned up as soon as it has ended, which does not change how it did.
	if seen := workload.JobProgress(j.job); progress.State == workload.Superseded {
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
