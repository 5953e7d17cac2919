package rollout

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// checkNewVersion returns, as errors, the reasons why a DeploymentConfig cannot have a new version now.
func (p pendingWrite) checkNewVersion() (findings []reconcile.Finding) {
	w := p.workload
	if !w.Is(cluster.DeploymentConfigs) {
		return nil
	}
	for _, container := range w.Containers {
		if container.Blank() && !p.step.Container(container.Name).Moves() {
			findings = append(findings, reconcile.Error(code.InvalidImage, w.Ref(),
				"container %s has no image yet", container.Name))
		}
	}
	inProgress := p.progress.State == workload.Pending
	switch {
	case apierrors.IsForbidden(p.versionErr):
		findings = append(findings, reconcile.NotChecked(w.Ref(), "its ReplicationController", p.versionErr).
			WithHint("its Progressing condition was used instead"))
		inProgress = progressing(w.Object)
	case p.versionErr != nil && !apierrors.IsNotFound(p.versionErr):
		findings = append(findings, reconcile.Failure(w.Ref(), p.versionErr))
	}
	if inProgress {
		findings = append(findings, reconcile.Error(code.RolloutInProgress, w.Ref(),
			"rollout #%d is still in progress", workload.LatestVersion(w.Object)).
			WithCommand("wait for it, or end it with oc rollout cancel %s", w.Ref().Args()))
	}
	return findings
}

func progressing(config cluster.Object) bool {
	condition := workload.Condition(config, "Progressing")
	return condition.Status != "" && condition.Status != metav1.ConditionFalse &&
		condition.Reason != "NewReplicationControllerAvailable"
}

// newVersion raises latestVersion in the same write as the images. Any second step,
// such as instantiate, would race the controller into a second rollout.
func (p pendingWrite) newVersion(config cluster.Object) error {
	for index, image := range p.step.TriggerImages {
		err := config.SetInList([]string{"spec", "triggers"}, index, image, "imageChangeParams", "lastTriggeredImage")
		if err != nil {
			return err
		}
	}
	return unstructured.SetNestedField(config.Object, workload.LatestVersion(config)+1, "status", "latestVersion")
}

type configStatus struct {
	LatestVersion int64 `json:"latestVersion"`
	Details       struct {
		Message string  `json:"message"`
		Causes  []Cause `json:"causes"`
	} `json:"details"`
}

// recordCauses writes status.details. Repeating latestVersion guards it: the
// server refuses to lower that, so a later version's causes are never overwritten.
func (p pendingWrite) recordCauses(version int64) reconcile.Change {
	status := configStatus{LatestVersion: version}
	status.Details.Message, status.Details.Causes = "image change", p.step.Causes
	if len(p.step.Causes) == 0 {
		status.Details.Message, status.Details.Causes = "manual change", []Cause{{Type: "Manual"}}
	}
	note := reconcile.Note(code.CausesNotRecorded, p.workload.Ref(),
		"the cause is in its change-cause annotation, but not in status.details")
	return reconcile.Change{
		Action: reconcile.Patch, Object: p.workload.Holder, Subresource: "status", Guard: reconcile.SameObject,
		Patch: reconcile.FieldPatch(status, "status"), Optional: &note,
	}
}
