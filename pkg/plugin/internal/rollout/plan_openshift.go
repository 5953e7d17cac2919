package rollout

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// refuseNewVersion returns the reasons why a DeploymentConfig cannot have a new version now.
func refuseNewVersion(p *Plan, o observation) []reconcile.Finding {
	w := o.workload
	if !w.Is(cluster.DeploymentConfigs) {
		return nil
	}
	var refusals []reconcile.Finding
	for _, container := range w.Containers {
		filled := slices.ContainsFunc(o.Moves, func(move image.Move) bool { return move.Container == container.Name })
		if container.Blank() && !filled {
			refusals = append(refusals, reconcile.Error(code.InvalidImage, w.Ref(),
				"container %s has no image yet", container.Name))
		}
	}
	inProgress := o.lastRollout().State == workload.Pending
	switch {
	case apierrors.IsForbidden(o.versionErr):
		p.Add(reconcile.NotChecked(w.Ref(), "its ReplicationController", o.versionErr).
			WithHint("its Progressing condition was used instead"))
		inProgress = progressing(w.Object)
	case o.versionErr != nil && !apierrors.IsNotFound(o.versionErr):
		refusals = append(refusals, reconcile.Failure(w.Ref(), o.versionErr))
	}
	if inProgress {
		refusals = append(refusals, reconcile.Error(code.RolloutInProgress, w.Ref(),
			"rollout #%d is still in progress", p.Data.Revision).
			WithCommand("wait for it, or end it with oc rollout cancel %s", w.Ref().Args()))
	}
	return refusals
}

func progressing(config cluster.Object) bool {
	condition := workload.Condition(config, "Progressing")
	return condition.Status != "" && condition.Status != metav1.ConditionFalse &&
		condition.Reason != "NewReplicationControllerAvailable"
}
