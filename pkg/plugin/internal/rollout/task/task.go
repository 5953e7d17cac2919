// Package task makes a Job from a CronJob's template, for a check or a migration, and reads how it has ended.
package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// ParseSource reads cronjob/NAME, and returns the name.
func ParseSource(text string) (string, error) {
	kind, name, _ := strings.Cut(text, "/")
	isCronJob := slices.Contains([]string{"cronjob", "cronjobs", "cj", "cronjob.batch"}, strings.ToLower(kind))
	if !isCronJob || !cluster.IsName(name) {
		return "", fmt.Errorf("%q is not of the form cronjob/NAME", text)
	}
	return name, nil
}

// FromCronJob returns a Job with a CronJob's template. Its name is the CronJob's, cut to fit, and then a suffix.
// The CronJob does not own it, as its history limit would then delete it.
func FromCronJob(cronJob cluster.Object, suffix string) cluster.Object {
	name := cluster.NameWithSuffix(cronJob.GetName(), suffix)
	job := cluster.Jobs.Stub(cronJob.GetNamespace(), name)
	metadata, _ := cluster.Decode[metav1.ObjectMeta](cronJob, "spec", "jobTemplate", "metadata")
	job.SetLabels(owner.WithoutMarks(metadata.Labels))
	job.SetAnnotations(owner.WithoutMarks(metadata.Annotations))
	job.Set(cronJob.Part("spec", "jobTemplate", "spec"), "spec")
	if job.Part("spec", "backoffLimit") == nil {
		job.Set(0, "spec", "backoffLimit")
	}
	// A Job that restarts its containers deletes their pod when it gives up, and the log with it.
	job.Set(corev1.RestartPolicyNever, "spec", "template", "spec", "restartPolicy")
	return job
}

// State says how far a Job has got with its task.
type State int

const (
	// Running includes a Job whose pod has not started yet.
	Running State = iota
	// Succeeded means that the task's containers have all exited with 0.
	Succeeded
	// Failed means that one has exited with another code, and is not tried again.
	Failed
	// CutShort means that the Job has ended without a word from them, as after an eviction or at its deadline.
	CutShort
)

// Outcome is what a Job and its pods say.
type Outcome struct {
	State   State
	Message string
	// Obstacle is the reason, if something keeps it from running.
	Obstacle string
	// Problems are what has failed the task, or else what keeps it from running.
	Problems []workload.Problem
	// Sidecars still run although the task has ended, and so keep the Job from finishing.
	Sidecars []string
}

// Read is Observe for the Job as it is now. One that has been replaced is not found.
func Read(ctx context.Context, reads cluster.Reader, job cluster.Object, containers []string) (Outcome, error) {
	live, err := reads.GetAlone(ctx, job.Resource, job.GetNamespace(), job.GetName())
	if err == nil && live.GetUID() != job.GetUID() {
		err = apierrors.NewNotFound(job.Resource.GroupResource(), job.GetName())
	}
	if err != nil {
		return Outcome{}, err
	}
	selected, err := reads.List(ctx, workload.PodQuery(live, workload.PodSelector(live)))
	pods, _ := workload.AllOwnPods(live, selected) // What does not decode cannot be judged.
	return Observe(live, pods, containers), err
}

// Observe goes by the exit codes of the containers that do the task, as a sidecar can keep a Job running for ever.
func Observe(job cluster.Object, pods []corev1.Pod, containers []string) Outcome {
	progress := workload.JobProgress(job)
	if progress.State == workload.Done {
		return Outcome{State: Succeeded, Message: progress.Message}
	}
	// The exit code of a container that was stopped at the deadline is not its own.
	if strings.HasPrefix(progress.Message, batchv1.JobReasonDeadlineExceeded) {
		return Outcome{State: CutShort, Message: progress.Message}
	}
	completions, _ := cluster.Decode[*int32](job, "spec", "completions")
	for _, pod := range workload.NewestFirst(pods) {
		failure, ended := endOf(pod, containers)
		sidecars := running(pod, containers)
		switch {
		case !ended:
		case failure == nil && len(sidecars) > 0 && (completions == nil || *completions == 1):
			return Outcome{State: Succeeded, Message: "it has completed", Sidecars: sidecars}
		case failure != nil && (progress.State == workload.Failed || len(sidecars) > 0):
			problems := []workload.Problem{*failure}
			return Outcome{State: Failed, Message: failure.String(), Problems: problems, Sidecars: sidecars}
		}
	}
	problems := workload.ProblemsOfRuns(pods)
	outcome := Outcome{Message: progress.Message + workload.WhyNotReady(job, problems), Problems: problems}
	outcome.Obstacle = workload.Obstacle(job, problems)
	if progress.State == workload.Failed {
		outcome.State = CutShort
	}
	return outcome
}

// endOf reports whether a pod's task has ended by itself, and returns the container that has failed it, if one has.
func endOf(pod corev1.Pod, containers []string) (failure *workload.Problem, ended bool) {
	disrupted := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue
	})
	_, evicted := workload.Eviction(pod)
	if disrupted || evicted || pod.DeletionTimestamp != nil {
		return nil, false
	}
	succeeded := 0
	for _, status := range workload.ContainerStatuses(pod) {
		switch exit := status.State.Terminated; {
		case exit == nil || !slices.Contains(containers, status.Name):
		case exit.ExitCode != 0:
			return new(workload.Crash(pod, status)), true
		default:
			succeeded++
		}
	}
	return nil, succeeded == len(containers)
}

// running returns the containers beside the task's that have not ended. Kubernetes stops its own kind of sidecar.
func running(pod corev1.Pod, containers []string) (names []string) {
	for _, status := range pod.Status.ContainerStatuses {
		if status.State.Running != nil && !slices.Contains(containers, status.Name) {
			names = append(names, status.Name)
		}
	}
	return names
}

// MainContainer returns the one whose log kubectl would show.
func MainContainer(job cluster.Object) string {
	template, _ := cluster.Decode[batchv1.JobSpec](job, "spec")
	named := template.Template.Annotations["kubectl.kubernetes.io/default-container"]
	for _, container := range template.Template.Spec.Containers {
		if named == "" || container.Name == named {
			return container.Name
		}
	}
	return template.Template.Spec.Containers[0].Name // The server refuses a template without one.
}
