package ship

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// rolloutJudge judges the rollout that one write started, and no other.
type rolloutJudge struct {
	started workload.Workload
	// justWritten says that we wrote started, whose status is then that of the rollout before.
	justWritten bool
	grace       wait.GracePeriod
}

func (j *rolloutJudge) queries() []cluster.Query {
	w, namespace := j.started, j.started.GetNamespace()
	var queries []cluster.Query
	selector := w.PodSelector()
	if w.Is(cluster.DeploymentConfigs) {
		queries = append(queries, workload.VersionQuery(w.Object))
	}
	if j.started.RefersToTemplate() {
		queries = append(queries, w.Holder.Query())
	}
	if selector != nil {
		queries = append(queries, workload.PodQuery(w.Object, selector))
	}
	if selector != nil && len(w.Template.Spec.Volumes) > 0 {
		queries = append(queries, cluster.Query{
			Resource:  cluster.Events.Resource,
			Namespace: namespace,
			Fields:    fields.Set{"reason": "FailedMount"},
		})
	}
	return queries
}

func (j *rolloutJudge) judge(seen wait.Snapshot) workload.Progress {
	progress := j.progress(seen)
	if progress.State == workload.Done && workload.WantsNoPods(seen.Object) {
		return workload.Passive.Because("it has no pods, so none has tried the image")
	}
	if progress.State != workload.Pending {
		return progress
	}
	pods, problems, err := j.newPods(seen)
	if problem, lasts := j.grace.Outlasted(problems, seen.Now); lasts {
		return workload.Failed.Because("%s", problem)
	}
	progress.Message += workload.WhyNotReady(seen.Object, pods)
	if err != nil && j.started.PodSelector() != nil {
		progress.Message += " (its pods cannot be read, so a failure shows late)"
	}
	return progress
}

var superseded = workload.Superseded.Because("superseded by a later change to its pod template")

func (j *rolloutJudge) progress(seen wait.Snapshot) workload.Progress {
	written := j.started.Holder
	switch {
	case j.started.Is(cluster.DeploymentConfigs):
		return j.versionProgress(seen)
	case j.started.RefersToTemplate():
		holders := seen.Related[written.Resource].Objects
		if len(holders) > 0 && !holders[0].OlderThan(written.GetResourceVersion()) &&
			!workload.SameTemplate(holders[0], written) {
			return superseded
		}
		if !workload.ObservedTemplate(seen.Object, written) {
			return workload.Pending.Because("waiting for the controller to see the change to %s", written.Ref())
		}
	case !workload.SameTemplate(seen.Object, written):
		return superseded
	}
	if !j.justWritten {
		return workload.RolloutProgress(seen.Object, cluster.Object{})
	}
	return workload.RolloutProgress(seen.Object, j.started.Object)
}

func (j *rolloutJudge) versionProgress(seen wait.Snapshot) workload.Progress {
	ours, latest := workload.LatestVersion(j.started.Object), workload.LatestVersion(seen.Object)
	controllers := seen.Related[cluster.ReplicationControllers.Resource]
	switch {
	case latest > ours:
		return workload.Superseded.Because("rollout #%d was superseded by #%d", ours, latest)
	case controllers.Err != nil:
		return wait.CannotRead("its ReplicationController", controllers.Err)
	case len(controllers.Objects) > 0:
		return workload.VersionProgress(controllers.Objects[0])
	case workload.Paused(seen.Object):
		return workload.RolloutProgress(seen.Object, j.started.Object)
	default:
		return workload.Pending.Because("waiting for rollout #%d to start", ours)
	}
}

func (j *rolloutJudge) newPods(seen wait.Snapshot) (pods []corev1.Pod, problems []workload.Problem, err error) {
	selected, mounts := seen.Related[cluster.Pods.Resource], seen.Related[cluster.Events.Resource]
	// What does not decode cannot be judged, and the deadline still holds.
	pods, _ = workload.OwnPods(j.started.Object, selected.Objects)
	events, _ := cluster.DecodeAll[corev1.Event](mounts.Objects)
	pods = slices.DeleteFunc(workload.NotTerminating(pods), func(pod corev1.Pod) bool {
		return !runsTemplate(pod, j.started)
	})
	for _, pod := range pods {
		problems = append(problems, workload.Problems(pod, events)...)
	}
	return pods, problems, selected.Err
}

// runsTemplate tells the new pods from the old, whose failures are no reason to give up on the cure.
func runsTemplate(pod corev1.Pod, w workload.Workload) bool {
	if w.Is(cluster.DeploymentConfigs) && pod.Labels["deployment"] != workload.VersionName(w.Object) {
		return false
	}
	for _, wanted := range w.Containers {
		if !sameImage(wanted.Image, imageIn(pod, wanted.Name)) {
			return false
		}
	}
	return pod.Annotations[restartedAt] == w.Template.Metadata.Annotations[restartedAt]
}

func imageIn(pod corev1.Pod, container string) string {
	for _, candidate := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if candidate.Name == container {
			return candidate.Image
		}
	}
	return ""
}

// sameImage allows for an admission webhook that sends pods to a mirror.
func sameImage(wanted, running string) bool {
	return image.Same(wanted, running) || path.Base(wanted) == path.Base(running)
}
