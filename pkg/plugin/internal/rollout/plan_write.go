package rollout

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

const restartedAt = "kubectl.kubernetes.io/restartedAt"

// rewrite is the one write that starts a rollout, forwards or back.
type rewrite struct {
	// record has the moves to make. If there are any, it is added to memory.
	record record.Write
	memory record.Memory
	moves  []image.Move
	// firstSeen, if set, is stored too.
	firstSeen     gate.FirstSeen
	triggerImages map[int]string
	cause         string
	causes        []Cause
	forced        bool
}

// into adds the write to p.
func (r rewrite) into(p Plan, w workload.Workload) Plan {
	change, err := reconcile.Edit(w.Holder, func(holder cluster.Object) error { return r.edit(holder, w) })
	if err != nil {
		return p.Fail(reconcile.Failure(w.Ref(), err))
	}
	change.Once = r.forced
	p.Changes = []reconcile.Change{change}
	if w.Is(cluster.DeploymentConfigs) {
		p.Data.Revision = workload.LatestVersion(w.Object) + 1
		// The server drops any latestVersion it does not like without an error.
		p.Changes[0].Expect = reconcile.FieldPatch(p.Data.Revision, "status", "latestVersion")
		p.Changes = append(p.Changes, r.recordCauses(w, p.Data.Revision))
	}
	return p
}

func (r rewrite) edit(holder cluster.Object, w workload.Workload) error {
	record.SetChangeCause(holder, r.record.Verb, r.cause)
	for _, move := range r.record.Moves {
		container, _ := w.Container(move.Container)
		if err := workload.SetImage(holder, container, move.To); err != nil {
			return err
		}
	}
	metadata := slices.Clip(append(workload.TemplatePath(holder), "metadata"))
	if w.Is(cluster.KnativeServices) {
		// Knative refuses a changed template under a revision name that is taken.
		unstructured.RemoveNestedField(holder.Object, append(metadata, "name")...)
	}
	if len(r.record.Moves) > 0 {
		if err := r.memory.Store(holder, r.record); err != nil {
			return err
		}
	}
	if r.firstSeen != nil {
		if err := r.firstSeen.Store(holder, r.moves); err != nil {
			return err
		}
	}
	switch {
	case w.Is(cluster.DeploymentConfigs):
		return r.newVersion(holder)
	case len(r.record.Moves) == 0:
		// Fractions keep two restarts within a second apart.
		stamp := r.record.Time.UTC().Format(time.RFC3339Nano)
		return unstructured.SetNestedField(holder.Object, stamp, append(metadata, "annotations", restartedAt)...)
	default:
		return nil
	}
}

// newVersion raises latestVersion in the same write as the images. Any second step,
// such as instantiate, would race the controller into a second rollout.
func (r rewrite) newVersion(config cluster.Object) error {
	for index, image := range r.triggerImages {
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
func (r rewrite) recordCauses(w workload.Workload, version int64) reconcile.Change {
	status := configStatus{LatestVersion: version}
	status.Details.Message, status.Details.Causes = "image change", r.causes
	if len(r.causes) == 0 {
		status.Details.Message, status.Details.Causes = "manual change", []Cause{{Type: "Manual"}}
	}
	note := reconcile.Note(code.CausesNotRecorded, w.Ref(),
		"the cause is in its change-cause annotation, but not in status.details")
	return reconcile.Change{
		Action: reconcile.Patch, Object: w.Holder, Subresource: "status", Guard: reconcile.SameObject,
		Patch: reconcile.FieldPatch(status, "status"), Optional: &note,
	}
}
