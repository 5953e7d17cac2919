package rollout

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// observation is everything that a step, or its write, is planned from.
type observation struct {
	freeze     freeze.Status
	workload   workload.Workload
	resolution Resolution
	now        time.Time
	// progress is how far its last rollout has got, by its controller's word.
	progress workload.Progress
	// versionErr says why the ReplicationController of a DeploymentConfig's last rollout could not be read.
	versionErr error
	// memory and pods are read only when they matter.
	memory record.Memory
	pods   []corev1.Pod
}

func observeRollout(ctx context.Context, reads cluster.Reader, w workload.Workload, now time.Time) observation {
	o := observation{workload: w, now: now, progress: workload.Progress{State: workload.Unknown}}
	if !w.Is(cluster.DeploymentConfigs) {
		o.progress = workload.RolloutProgress(w.Object, cluster.Object{})
	} else if workload.LatestVersion(w.Object) > 0 {
		query := workload.VersionQuery(w.Object)
		version, err := reads.Get(ctx, query.Resource, query.Namespace, query.Name)
		if o.versionErr = err; err == nil {
			o.progress = workload.VersionProgress(version)
		}
	}
	return o
}

// reopenWithin is how long after its write a complete rollout can still be held to have failed.
// Later trouble is not put down to it, and so never rolls back an image that has served for weeks.
const reopenWithin = time.Hour

// writeOnTrial returns the plugin's last write, if its rollout could still be held to have failed.
func (o observation) writeOnTrial() *record.Write {
	if write, found := o.memory.LastWrite(); found {
		if write.Canary {
			return nil // No rollout belongs to it.
		}
		if o.now.Sub(write.Time) < reopenWithin || o.isUnfinished(write) {
			return &write
		}
		return nil
	}
	// A change-cause outlives its rollout, so it counts only while pods still serve an image from before it.
	var write record.Write
	for _, move := range o.memory.UnrecordedMoves() {
		container, _ := o.workload.Container(move.Container)
		move.Back = servedImage(container, o.pods)
		if move.Back.Image != container.Image {
			write.Moves = append(write.Moves, move)
		}
	}
	if len(write.Moves) == 0 {
		return nil
	}
	return &write
}

// isUnfinished picks a write, however old, that has never come up. One ready pod shows that its images have.
func (o observation) isUnfinished(write record.Write) bool {
	if write.Verdict == verdict.Passed {
		return false
	}
	// After a rollback a StatefulSet's status looks settled, while a broken pod may still hold it up.
	if write.TakesBack() && len(workload.BlockingPods(o.workload.Object, o.pods)) > 0 {
		return true
	}
	fromTemplate := verdict.MadeFromTemplate(o.workload, true)
	serves := func(pod corev1.Pod) bool { return fromTemplate(pod) && workload.Stable(pod, o.now) }
	return o.neverCompleted() && !slices.ContainsFunc(o.pods, serves)
}

// needsPods picks a workload whose pods must tell whether its last rollout is still on trial.
func (o observation) needsPods() bool {
	write, recorded := o.memory.LastWrite()
	if !recorded {
		return len(o.memory.UnrecordedMoves()) > 0 && o.neverCompleted()
	}
	return o.progress.State != workload.Done && write.Verdict != verdict.Passed && o.now.Sub(write.Time) >= reopenWithin
}

func (o observation) neverCompleted() bool {
	if o.workload.Is(cluster.DeploymentConfigs) {
		return o.progress.State == workload.Pending || o.progress.State == workload.Failed
	}
	return workload.NeverCompleted(o.workload.Object)
}
