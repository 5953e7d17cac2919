package verdict

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// ownPods are a workload's pods at one moment.
type ownPods struct {
	// all leaves out the terminating ones. updated are those of the rollout's revision.
	all, updated, terminating []corev1.Pod
	err                       error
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
	own, _ := workload.OwnPods(now.Object, selected) // What does not decode cannot be judged.
	if len(own) == 0 {
		return pods
	}
	isUpdated := j.updatedTest(now)
	for _, pod := range own {
		if pod.DeletionTimestamp != nil {
			pods.terminating = append(pods.terminating, pod)
			continue
		}
		pods.all = append(pods.all, pod)
		if isUpdated(pod) {
			pods.updated = append(pods.updated, pod)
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
		return madeFromTemplate(j.Workload, j.Changed.Len() > 0)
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
