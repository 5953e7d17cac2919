package rollout

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// write makes the one write of a step. If the workload has changed since the plan, the step is brought up to date:
// a run keeps to the images that it has tried, and otherwise asks its Source again.
func (s *site) write(
	ctx context.Context, reads cluster.Reader, target cluster.Target, planned Step, dryRun reconcile.DryRun,
) Result {
	plan := func(ctx context.Context, reads cluster.Reader, w workload.Workload) reconcile.Plan[Data] {
		step := s.options.Sequence.inSequence(planned, w)
		if step.Action == Write && step.Version != versionOf(w) {
			step = s.update(ctx, reads, step, w)
		}
		return planWrite(s.observeForWrite(ctx, reads, w, step, dryRun))
	}
	return s.apply(ctx, reads, target, dryRun, plan)
}

func (s *site) update(ctx context.Context, reads cluster.Reader, step Step, w workload.Workload) Step {
	if !s.options.keepsImages() {
		updated := s.draft(ctx, reads, cluster.Target{Object: w.Object})
		s.tryChecks(ctx, reads, []*draft{updated})
		return updated.Step
	}
	if reason, found := s.reasonToLeave(w.Object); found {
		step.decline(reconcile.Error(code.ChangedSince, step.Target, "it is out of reach now: %s", reason.Message))
		return step
	}
	return rebase(step, w)
}

// pendingWrite is everything that the changes of a step are planned from.
type pendingWrite struct {
	observation
	step    Step
	run     record.Run
	options Options
}

func (s *site) observeForWrite(
	ctx context.Context, reads cluster.Reader, w workload.Workload, step Step, dryRun reconcile.DryRun,
) pendingWrite {
	p := pendingWrite{observation: observation{workload: w}, step: step, run: s.run, options: s.options}
	if step.Action != Write {
		return p
	}
	p.observation = observeRollout(ctx, reads, w, s.options.Now())
	if !step.HasMoves() {
		return p
	}
	p.memory = record.Read(ctx, reads, w)
	if s.options.DryRun == reconcile.NoDryRun {
		p.run.User = record.Shorten(reads.User(ctx))
	}
	// The pods say what to go back to. A preview that shows no record needs them only for the warnings of an undo.
	showsNoRecord := dryRun == reconcile.ClientDryRun && !s.options.KeepObjects && step.Reversal == nil
	if !showsNoRecord && !step.isRollback() && !p.templateSaysWhatRuns() {
		p.pods, _ = ReadPods(ctx, reads, w) // Without them, a rollback goes by the template.
	}
	return p
}

// planWrite turns a step into changes.
func planWrite(p pendingWrite) reconcile.Plan[Data] {
	step, w := p.step, p.workload
	plan := step.withoutChanges()
	plan.Data.workload = w
	if len(step.Containers) == 0 {
		return plan
	}
	plan.Shown = []cluster.Object{w.Holder}
	if !p.options.Inspect {
		plan.Maintains = plan.Shown
	}
	if step.Action != Write {
		return p.addMetadata(plan)
	}
	// A rollback is what ends a DeploymentConfig's broken rollout, and has been warned of with the write before it.
	if !step.isRollback() {
		findings := p.checkNewVersion()
		_, refused := reconcile.FirstError(findings)
		if refused && !p.options.Inspect {
			return plan.Fail(findings...)
		}
		for _, finding := range findings {
			if finding.Severity == reconcile.SeverityError {
				finding = finding.As(reconcile.SeverityWarning)
			}
			plan.Add(finding)
		}
		plan.Data.Refused = refused || w.Is(cluster.DeploymentConfigs) && workload.Paused(w.Object)
		plan.Add(slices.Concat(p.historyWarnings(), sideEffects(w), moveWarnings(step, w), p.blockedPodWarnings())...)
	}
	plan.Data.Restart, plan.Data.Causes = !step.HasMoves(), step.Causes
	return p.addChanges(plan)
}

// addMetadata keeps when each waiting image was first seen, and the run's place in its pipeline. It starts no rollout.
func (p pendingWrite) addMetadata(plan reconcile.Plan[Data]) reconcile.Plan[Data] {
	w, step, sequence := p.workload, p.step, p.options.Sequence
	if step.Declined != "" || !step.has(Current) || step.Reversal != nil {
		sequence = Sequence{}
	}
	if step.FirstSeen == nil && sequence == (Sequence{}) {
		return plan
	}
	for _, c := range step.Containers {
		if now, _ := w.Container(c.Name); sequence != (Sequence{}) && c.State == Current && now.Image != c.Current {
			return plan.Fail(reconcile.Error(code.ChangedSince, step.Target,
				"container %s has been changed since this run began", c.Name).WithHint("run the command again"))
		}
	}
	change, err := reconcile.Edit(w.Holder, func(holder cluster.Object) error {
		sequence.store(holder)
		if step.FirstSeen == nil {
			return nil
		}
		return step.FirstSeen.Store(holder, nil)
	})
	if err == nil && !change.Empty() {
		plan.Changes = []reconcile.Change{change}
	}
	return plan
}

// sideEffects warns of what will hold up or undo a write.
func sideEffects(w workload.Workload) (findings []reconcile.Finding) {
	if workload.Paused(w.Object) {
		findings = append(findings,
			reconcile.Warning(code.Paused, w.Ref(), "it is paused, so no pod changes until it is resumed"))
	}
	if tool, managed := reconcile.ManagingTool(w.Holder); managed {
		findings = append(findings, reconcile.Warning(tool.Code, w.Holder.Ref(),
			"%s will put the old image back %s", tool.Name, tool.When).
			WithCommand("write it into its source too, with kubectl deploy bump DIRECTORY --from-cluster --pin -n %s",
				w.GetNamespace()))
	}
	return findings
}

func (p pendingWrite) historyWarnings() []reconcile.Finding {
	if !p.step.HasMoves() {
		return nil
	}
	doubt, found := p.memory.Doubt()
	if !found {
		return nil
	}
	if doubt.Code == code.HistoryUnreadable {
		doubt.Message += "; a new history takes its place"
	}
	return []reconcile.Finding{doubt}
}

// blockedPodWarnings is for an undo that does not wait. A StatefulSet never replaces a pod that is not ready.
func (p pendingWrite) blockedPodWarnings() (findings []reconcile.Finding) {
	if p.step.Reversal == nil || p.options.Wait != NoWait || !p.workload.Is(cluster.StatefulSets) {
		return nil
	}
	for _, pod := range p.pods {
		if !workload.PodReady(pod) {
			findings = append(findings, reconcile.Warning(code.StuckPod, p.workload.Ref(),
				"pod %s is not ready, and its controller will not replace it until it is", pod.Name).
				WithHint("run the command again with --wait, which deletes that pod"))
		}
	}
	return findings
}
