package verdict

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// ownPods are a workload's pods at one moment.
type ownPods struct {
	// all leaves out those that are lost, terminating or finished. updated are those of the rollout's revision.
	all, updated, old []corev1.Pod
	// lost are on a node that has stopped answering.
	lost, terminating []corev1.Pod
	// ended are the pods of the rollout's revision that are terminating or finished.
	ended []corev1.Pod
	err   error
}

func (j *Judge) listPods(now wait.Snapshot) (pods ownPods) {
	selector := j.Workload.PodSelector()
	if selector == nil {
		return pods
	}
	selected, err := now.List(workload.PodQuery(now.Object, selector))
	if err != nil {
		return ownPods{err: err}
	}
	own, _ := workload.AllOwnPods(now.Object, selected) // What does not decode cannot be judged.
	if len(own) == 0 {
		return pods
	}
	isUpdated := j.updatedTest(now)
	for _, pod := range own {
		updated := isUpdated(pod)
		if updated && (workload.Finished(pod) || pod.DeletionTimestamp != nil) {
			pods.ended = append(pods.ended, pod)
		}
		switch {
		case workload.Finished(pod):
		case isLost(now, pod):
			pods.lost = append(pods.lost, pod)
		case pod.DeletionTimestamp != nil:
			pods.terminating = append(pods.terminating, pod)
		case updated:
			pods.all, pods.updated = append(pods.all, pod), append(pods.updated, pod)
		default:
			pods.all, pods.old = append(pods.all, pod), append(pods.old, pod)
		}
	}
	return pods
}

// updatedTest tells the new pods from the old, whose failures are no reason to give up on the cure.
func (j *Judge) updatedTest(now wait.Snapshot) func(corev1.Pod) bool {
	if j.revision.Value != "" {
		return j.revision.Has
	}
	var revisions []cluster.Object
	var err error
	if query, needed := workload.RevisionQuery(now.Object); needed {
		revisions, err = now.List(query)
	}
	revision, labelled := workload.CurrentRevision(now.Object, revisions)
	// A rollout that is complete is not waiting for its revision to be made.
	unrecorded := revision.Value == "" && !j.JustWritten &&
		workload.RolloutProgress(now.Object, cluster.Object{}).State == workload.Done
	if err != nil || !labelled || unrecorded {
		return MadeFromTemplate(j.Workload, j.Trial == ImageTrial && j.Changed.Len() > 0)
	}
	if j.Workload.RefersToTemplate() && !workload.ObservedTemplate(now.Object, j.Workload.Holder) {
		return workload.Revision{}.Has
	}
	// A Knative Service can have seen its new spec, and still name the revision before.
	if now.Object.Is(cluster.KnativeServices) {
		if j.JustWritten && revision.Value == workload.LatestCreatedRevision(j.Workload.Object) {
			return workload.Revision{}.Has
		}
		return revision.Has
	}
	j.revision = revision
	return revision.Has
}

// podEvents lists only the events that the pods call for, so that most rollouts read few or none.
func podEvents(now wait.Snapshot, pods []corev1.Pod, soaks bool) (events []corev1.Event) {
	list := func(reason string) {
		query := cluster.Query{
			Resource:  cluster.Events.Resource,
			Namespace: now.Object.GetNamespace(),
			Fields:    fields.Set{"reason": reason},
		}
		objects, _ := now.List(query) // Without them a failure only shows later.
		decoded, _ := cluster.DecodeAll[corev1.Event](objects)
		events = append(events, decoded...)
	}
	if slices.ContainsFunc(pods, workload.AwaitsVolumes) {
		list("FailedMount")
	}
	isPull := func(problem workload.Problem) bool { return problem.Kind == workload.PullFailing }
	if slices.ContainsFunc(workload.Problems(pods, nil), isPull) {
		list("Failed")
	}
	if soaks && slices.ContainsFunc(pods, hasLivenessProbe) {
		list("Unhealthy")
	}
	return events
}

func anyReady(pods []corev1.Pod) bool { return slices.ContainsFunc(pods, workload.PodReady) }

// countUp returns how many new pods are ready. Without the pods, the controller's count of updated ones stands in.
func (p ownPods) countUp(object cluster.Object) (count int) {
	if p.err != nil {
		return workload.UpdatedReplicas(object)
	}
	for _, pod := range p.updated {
		if workload.PodReady(pod) {
			count++
		}
	}
	return count
}

// problemsOf takes a container that has not been probed yet for one that is starting.
func problemsOf(pods []corev1.Pod, events []corev1.Event, now time.Time) []workload.Problem {
	problems := workload.Problems(pods, events)
	for i, problem := range problems {
		if now.Before(problem.FirstProbe) {
			problems[i].Kind, problems[i].Message = workload.Starting, "its readiness probe has not begun yet"
		}
	}
	slices.SortStableFunc(problems, func(a, b workload.Problem) int { return cmp.Compare(a.Kind, b.Kind) })
	return problems
}
