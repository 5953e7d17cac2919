package workload

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// JobProgress goes by a Job's end.
func JobProgress(job cluster.Object) Progress {
	condition := func(kind batchv1.JobConditionType) (metav1.Condition, bool) {
		found := Condition(job, string(kind))
		return found, found.Status == metav1.ConditionTrue
	}
	if _, complete := condition(batchv1.JobComplete); complete {
		return Done.Because("it has completed")
	}
	// FailureTarget comes first, and Failed only once every pod has stopped.
	for _, kind := range []batchv1.JobConditionType{batchv1.JobFailed, batchv1.JobFailureTarget} {
		if failure, failed := condition(kind); failed {
			return Failed.Because("%s: %s", failure.Reason, failure.Message)
		}
	}
	if _, suspended := condition(batchv1.JobSuspended); suspended {
		return Pending.Because("it is suspended")
	}
	status, _ := cluster.Decode[batchv1.JobStatus](job, "status")
	return Pending.Because("%d active, %d succeeded and %d failed pods",
		status.Active, status.Succeeded, status.Failed)
}

// ProblemsOfRuns is for pods that are meant to end. It puts the newest pod's first.
func ProblemsOfRuns(pods []corev1.Pod) []Problem {
	return slices.DeleteFunc(Problems(NewestFirst(pods), nil), func(problem Problem) bool {
		succeeded := problem.Kind == Crashing && problem.LastExit != nil && problem.LastExit.ExitCode == 0
		return succeeded || problem.Kind == NotReady
	})
}

// NewestFirst returns pods in that order.
func NewestFirst(pods []corev1.Pod) []corev1.Pod {
	return slices.SortedStableFunc(slices.Values(pods), func(a, b corev1.Pod) int {
		return b.CreationTimestamp.Compare(a.CreationTimestamp.Time)
	})
}
