package verdict

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

var superseded = workload.Superseded.Because("superseded by a later change to its pod template")

// controllerProgress says how far the controller has got with the rollout that is judged, and no other.
func (j *Judge) controllerProgress(now wait.Snapshot) workload.Progress {
	written := j.Workload.Holder
	switch {
	case j.Workload.Is(cluster.DeploymentConfigs):
		return j.versionProgress(now)
	case j.Workload.RefersToTemplate():
		holders, _ := now.List(written.Query())
		current := len(holders) > 0 && !holders[0].OlderThan(written.GetResourceVersion())
		if current && !workload.SameTemplate(holders[0], written) {
			return superseded
		}
		if !workload.ObservedTemplate(now.Object, written) {
			return workload.Pending.Because("waiting for the controller to see the change to %s", written.Ref())
		}
	case !workload.SameTemplate(now.Object, written):
		return superseded
	}
	if !j.JustWritten {
		return workload.RolloutProgress(now.Object, cluster.Object{})
	}
	return workload.RolloutProgress(now.Object, j.Workload.Object)
}

func (j *Judge) versionProgress(now wait.Snapshot) workload.Progress {
	ours, latest := workload.LatestVersion(j.Workload.Object), workload.LatestVersion(now.Object)
	if latest > ours {
		return workload.Superseded.Because("rollout #%d was superseded by #%d", ours, latest)
	}
	controllers, err := now.List(workload.VersionQuery(j.Workload.Object))
	switch {
	case !j.Own && (apierrors.IsForbidden(err) || err == nil && len(controllers) == 0):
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
