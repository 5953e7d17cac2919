package rollout

import (
	"context"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Follower waits for rollouts, and rolls back those that fail if asked to.
type Follower struct {
	Waiter *wait.Waiter
	Engine *reconcile.Engine
	// Grace is how long a new pod may be unable to start before the rollout counts as failed.
	Grace    time.Duration
	Rollback bool
}

// Await is the engine's follow-up step.
func (f Follower) Await(ctx context.Context, result *Result) {
	if result.Outcome != reconcile.Changed && !result.Details.unfinished {
		return
	}
	started, err := startedBy(*result)
	if err != nil {
		result.Fail(reconcile.Failure(result.Target, err))
		return
	}
	progress := f.follow(ctx, started, len(result.Applied) > 0)
	result.Details.Rollout = progress.State
	switch finding := wait.Finding(result.Target, progress, code.RolloutFailed); progress.State {
	case workload.Done:
	case workload.Passive:
		result.Add(finding)
	case workload.Failed, workload.TimedOut:
		if result.Fail(finding); f.Rollback && (len(result.Applied) > 0 || slices.ContainsFunc(result.Details.Containers, Container.takenBack)) {
			f.rollBack(ctx, result, started)
		}
	default:
		result.Fail(finding)
	}
}

// startedBy returns the workload as a result's write left it.
func startedBy(result Result) (workload.Workload, error) {
	before := result.Details.workload
	if len(result.Applied) == 0 {
		return before, nil
	}
	holder := result.Applied[0].After
	if before.Holder.Ref() == before.Ref() {
		return workload.Read(holder, holder)
	}
	return workload.Read(before.Object, holder)
}

func (f Follower) follow(ctx context.Context, started workload.Workload, ours bool) workload.Progress {
	watcher := rolloutJudge{started: started, ours: ours, patience: wait.Patience{Grace: f.Grace}}
	return f.Waiter.Until(ctx, wait.Subject{Object: started.Object, Related: watcher.queries(), Judge: watcher.judge})
}

// rolloutJudge judges the rollout that one write started, and no other.
type rolloutJudge struct {
	started workload.Workload
	// ours says that we wrote started, whose status is then that of the rollout before.
	ours     bool
	patience wait.Patience
}

func (j *rolloutJudge) refersToTemplate() bool { return j.started.Holder.Ref() != j.started.Ref() }

func (j *rolloutJudge) queries() []cluster.Query {
	w, namespace := j.started, j.started.GetNamespace()
	var queries []cluster.Query
	selector := w.PodSelector()
	if w.Is(cluster.DeploymentConfigs) {
		selector = labels.SelectorFromSet(labels.Set{"deployment": workload.VersionName(w.Object)})
		queries = append(queries, workload.VersionQuery(w.Object))
	}
	if j.refersToTemplate() {
		queries = append(queries, w.Holder.Query())
	}
	if selector != nil {
		queries = append(queries, workload.PodQuery(w.Object, selector))
	}
	if selector != nil && len(w.Template.Spec.Volumes) > 0 {
		queries = append(queries, cluster.Query{Resource: cluster.Events.Resource, Namespace: namespace, Fields: fields.Set{"reason": "FailedMount"}})
	}
	return queries
}

func (j *rolloutJudge) judge(seen wait.Seen) workload.Progress {
	progress := j.progress(seen)
	if progress.State == workload.Done && workload.WantsNoPods(seen.Object) {
		return workload.Passive.Because("it has no pods, so none has tried the image")
	}
	if progress.State != workload.Pending {
		return progress
	}
	pods, troubles, err := j.newPods(seen)
	if trouble, lasts := j.patience.Lasting(troubles, seen.Now); lasts {
		return workload.Failed.Because("%s", trouble)
	}
	if progress.Message += workload.Holdup(seen.Object, pods); err != nil && j.started.PodSelector() != nil {
		progress.Message += " (its pods cannot be read, so a failure shows late)"
	}
	return progress
}

var superseded = workload.Superseded.Because("superseded by a later change to its pod template")

func (j *rolloutJudge) progress(seen wait.Seen) workload.Progress {
	written := j.started.Holder
	switch {
	case j.started.Is(cluster.DeploymentConfigs):
		return j.versionProgress(seen)
	case j.refersToTemplate():
		holders, _ := seen.Related(written.Resource)
		if len(holders) > 0 && !holders[0].OlderThan(written.GetResourceVersion()) && !workload.SameTemplate(holders[0], written) {
			return superseded
		}
		if !workload.SawTemplate(seen.Object, written) {
			return workload.Pending.Because("waiting for the controller to see the change to %s", written.Ref())
		}
	case !workload.SameTemplate(seen.Object, written):
		return superseded
	}
	if !j.ours {
		return workload.RolloutProgress(seen.Object, cluster.Object{})
	}
	return workload.RolloutProgress(seen.Object, j.started.Object)
}

func (j *rolloutJudge) versionProgress(seen wait.Seen) workload.Progress {
	ours, latest := workload.LatestVersion(j.started.Object), workload.LatestVersion(seen.Object)
	controllers, err := seen.Related(cluster.ReplicationControllers.Resource)
	switch {
	case latest > ours:
		return workload.Superseded.Because("rollout #%d was superseded by #%d", ours, latest)
	case err != nil:
		return wait.Blind("its ReplicationController", err)
	case len(controllers) > 0:
		return workload.VersionProgress(controllers[0])
	case workload.Paused(seen.Object):
		return workload.RolloutProgress(seen.Object, j.started.Object)
	default:
		return workload.Pending.Because("waiting for rollout #%d to start", ours)
	}
}

func (j *rolloutJudge) newPods(seen wait.Seen) (pods []corev1.Pod, troubles []workload.Trouble, err error) {
	selected, err := seen.Related(cluster.Pods.Resource)
	mounts, _ := seen.Related(cluster.Events.Resource)
	// What does not decode cannot be judged, and the deadline still holds.
	pods, _ = workload.OwnPods(j.started.Object, selected)
	events, _ := cluster.DecodeAll[corev1.Event](mounts)
	pods = slices.DeleteFunc(workload.Staying(pods), func(pod corev1.Pod) bool { return !runsTemplate(pod, j.started) })
	for _, pod := range pods {
		troubles = append(troubles, workload.Troubles(pod, events)...)
	}
	return pods, troubles, err
}

// runsTemplate tells the new pods from the old, whose failures are no reason to give up on the cure.
func runsTemplate(pod corev1.Pod, w workload.Workload) bool {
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
