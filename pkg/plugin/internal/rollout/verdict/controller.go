package verdict

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// controllerProgress says how far the controller has got with the rollout that is judged, and no other.
func (j *Judge) controllerProgress(now wait.Snapshot) workload.Progress {
	if j.Workload.Is(cluster.DeploymentConfigs) {
		return j.versionProgress(now)
	}
	holder := now.Object
	if j.Workload.RefersToTemplate() {
		holder = j.Workload.Holder
		if holders, _ := now.List(holder.Query()); len(holders) > 0 {
			holder = holders[0]
		}
	}
	if !holder.OlderThan(j.Workload.Holder.GetResourceVersion()) && !j.followTemplate(now.Object, holder) {
		return workload.Superseded.Because("superseded by a later change to its pod template")
	}
	switch {
	case j.Workload.RefersToTemplate() && !workload.ObservedTemplate(now.Object, j.Workload.Holder):
		return workload.Pending.Because("waiting for the controller to see the change to %s", holder.Ref())
	case j.JustWritten:
		return workload.RolloutProgress(now.Object, j.Workload.Object)
	default:
		return workload.RolloutProgress(now.Object, cluster.Object{})
	}
}

// templateChange says what someone else has changed in a template.
type templateChange int

const (
	// otherImages leaves a failure of the rollout's own containers to the rollout.
	otherImages templateChange = iota + 1
	// otherFields can break any container.
	otherFields
)

// followTemplate goes on with the pods of a later template, and reports false if that lacks the rollout's images.
func (j *Judge) followTemplate(object, holder cluster.Object) bool {
	if workload.SameTemplate(holder, j.Workload.Holder) {
		return true
	}
	later, err := workload.Read(object, holder)
	for name, image := range j.Images {
		if container, _ := later.Container(name); err != nil || container.Image != image {
			return false
		}
	}
	if j.Trial == TemplateTrial {
		j.Rollout = OfTemplate(later, j.Images)
	} else {
		j.noteLaterChange(later)
		j.Workload, j.JustWritten = later, workload.StatusIsStale(object, true)
		j.Blockers = KeepBlockers // The rollout is no longer only the plugin's.
	}
	j.revision, j.soak, j.lastTried = workload.Revision{}, soak{length: j.limits.Soak}, Observation{}
	j.pace, j.evictions, j.checkResults = pace{}, evictions{}, nil
	if j.checks.Monitor != nil {
		j.checks.Monitor.Restart()
	}
	return true
}

// noteLaterChange takes off trial the containers that someone else has given another image.
func (j *Judge) noteLaterChange(later workload.Workload) {
	withEarlierImages := later.Holder.Copy()
	for _, container := range later.Containers {
		if earlier, _ := j.Workload.Container(container.Name); earlier.Image != container.Image {
			j.Changed = j.Changed.Clone().Delete(container.Name)
			_ = workload.SetImage(withEarlierImages, container, earlier.Image) // Read has found the container.
		}
	}
	j.later = max(j.later, otherImages)
	if !workload.SameTemplate(withEarlierImages, j.Workload.Holder) {
		j.later = otherFields
	}
}

func (j *Judge) versionProgress(now wait.Snapshot) workload.Progress {
	ours, latest := workload.LatestVersion(j.Workload.Object), workload.LatestVersion(now.Object)
	if latest > ours && len(j.Images) > 0 {
		return workload.Superseded.Because("rollout #%d was superseded by #%d", ours, latest)
	}
	if latest > ours {
		j.Workload.Object, j.revision, ours = now.Object, workload.Revision{}, latest
	}
	controllers, err := now.List(workload.VersionQuery(j.Workload.Object))
	switch {
	case j.Standard == OnePod && (apierrors.IsForbidden(err) || err == nil && len(controllers) == 0):
		return workload.Passive.Because("only its pods can tell how its last rollout went")
	case err != nil:
		return wait.CannotRead("its ReplicationController", err)
	case len(controllers) > 0:
		return workload.VersionProgress(controllers[0])
	case workload.Paused(now.Object):
		return workload.RolloutProgress(now.Object, j.Workload.Object)
	default:
		return workload.Pending.Because("waiting for rollout #%d to start", ours)
	}
}
