package rollout

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

const restartedAt = "kubectl.kubernetes.io/restartedAt"

// addChanges adds the one write that starts a rollout, forwards or back.
func (p pendingWrite) addChanges(plan reconcile.Plan[Data]) reconcile.Plan[Data] {
	w := p.workload
	change, err := reconcile.Edit(w.Holder, func(holder cluster.Object) (err error) {
		plan.Data.write, err = p.edit(holder)
		return err
	})
	if err != nil {
		return plan.Fail(reconcile.Failure(w.Ref(), err))
	}
	change.Once = p.step.Restart
	plan.Changes = []reconcile.Change{change}
	if w.Is(cluster.DeploymentConfigs) {
		plan.Data.Revision = workload.LatestVersion(w.Object) + 1
		// The server drops any latestVersion it does not like without an error.
		plan.Changes[0].Expect = reconcile.FieldPatch(plan.Data.Revision, "status", "latestVersion")
		plan.Changes = append(plan.Changes, p.recordCauses(plan.Data.Revision))
	}
	return plan
}

// edit changes a copy of the workload's holder, and returns what it has added to the history.
func (p pendingWrite) edit(holder cluster.Object) (write record.Write, err error) {
	w, moves := p.workload, p.step.Moves(p.step.Target)
	cause := describeMoves(moves)
	if p.step.isRollback() {
		cause = describeRollback(moves)
	}
	record.SetChangeCause(holder, p.run.Verb, cause)
	for _, move := range moves {
		container, _ := w.Container(move.Container)
		if err := workload.SetImage(holder, container, move.To); err != nil {
			return write, err
		}
	}
	metadata := slices.Clip(append(workload.TemplatePath(holder), "metadata"))
	if w.Is(cluster.KnativeServices) {
		// Knative refuses a changed template under a revision name that is taken.
		unstructured.RemoveNestedField(holder.Object, append(metadata, "name")...)
	}
	if len(moves) > 0 {
		write = record.Write{Run: p.run, Time: p.now, Rollback: p.step.isRollback(), Moves: p.recordMoves(moves)}
		write.SkippedChecks, write.ChecksFailedBefore = p.step.Checks.Skipped, p.step.ChecksFailedBefore
		write.IgnoredFreeze = p.step.IgnoresFreeze
		if p.step.Migration != nil {
			write.Migration = p.step.Migration.Job().Name
		}
		if write, err = p.memory.Store(holder, write); err != nil {
			return write, err
		}
	}
	if p.step.Reversal == nil {
		p.options.Sequence.store(holder)
	}
	if p.step.FirstSeen != nil {
		if err := p.step.FirstSeen.Store(holder, moves); err != nil {
			return write, err
		}
	}
	switch {
	case w.Is(cluster.DeploymentConfigs):
		err = p.newVersion(holder)
	case len(moves) == 0:
		// Fractions keep two restarts within a second apart.
		stamp := p.now.UTC().Format(time.RFC3339Nano)
		err = unstructured.SetNestedField(holder.Object, stamp, append(metadata, "annotations", restartedAt)...)
	}
	return write, err
}
