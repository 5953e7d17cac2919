package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// decline returns the plan of a target that needs no look-up to be left alone.
func decline(target cluster.Object, referrers map[cluster.Ref]cluster.Ref, options Options) (Plan, bool) {
	var p Plan
	p.Data.Revision = workload.LatestVersion(target)
	ref := target.Ref()
	if owner, controlled := target.Controller(); controlled {
		return p.Skip(reconcile.Note(code.ControlledByOwner, ref, "controlled by %s", owner)), true
	}
	if rollout, referred := referrers[ref]; referred {
		return p.Skip(reconcile.Note(code.ControlledByOwner, ref,
			"its template is rolled out through %s", rollout)), true
	}
	if target.GetDeletionTimestamp() != nil {
		return p.Skip(reconcile.Note(code.BeingDeleted, ref, "it is being deleted")), true
	}
	if target.Is(cluster.DeploymentConfigs) && workload.Paused(target) && !options.Inspect {
		paused := reconcile.Error(code.Paused, ref, "it is paused").WithCommand("oc rollout resume %s", ref.Args())
		return p.Fail(paused), true
	}
	return Plan{}, false
}

// plan decides what to write to one workload.
func plan(o observation, options Options) Plan {
	w := o.workload
	p := Plan{Shown: []cluster.Object{w.Holder}, DependsOn: o.dependencies(), Data: Data{workload: w, run: o.run}}
	p.Data.Revision = workload.LatestVersion(w.Object)
	p.Data.resolution = new(o.Resolution)
	if !options.Inspect {
		p.Maintains = []cluster.Object{w.Holder}
	}
	if len(o.Containers) == 0 {
		p.Data.Skipped = o.Skipped
		return planNoContainers(p, o.Findings[0])
	}
	p.Data.Containers = o.Containers
	p.Add(o.Findings...)
	if _, broken := reconcile.FirstError(p.Findings); broken {
		// A registry that is down, or a tag that was deleted, must not keep a rollback from being finished.
		p.Data.takeUp(o, options)
		p.Data.unresolved = true
		p.Unfinished = options.Rollback && p.Data.open
		return p.Fail()
	}
	if o.Undo != nil {
		return planUndo(p, o, options)
	}
	return planMoves(p, o, options)
}

func planNoContainers(p Plan, reason reconcile.Finding) Plan {
	if reason.Severity == reconcile.SeverityError {
		return p.Fail(reason)
	}
	return p.Skip(reason)
}

func planMoves(p Plan, o observation, options Options) Plan {
	w := o.workload
	if len(o.Moves) == 0 && !o.Restart && (!workload.AwaitsFirstVersion(w.Object) || p.Data.Has(Held)) {
		return planNoWrite(p, o, options)
	}
	refusals := refuseNewVersion(&p, o)
	if len(refusals) > 0 && !options.Inspect {
		return p.Fail(refusals...)
	}
	for _, refusal := range refusals {
		p.Add(refusal.As(reconcile.SeverityWarning))
	}
	p.Data.Refused = len(refusals) > 0 || w.Is(cluster.DeploymentConfigs) && workload.Paused(w.Object)
	p.Data.Restart = len(o.Moves) == 0
	p.Data.Causes = o.Causes
	if len(o.Moves) > 0 {
		p.Data.moves = recordMoves(o)
		p.Add(historyWarnings(o.memory)...)
	}
	p.Message = describeMoves(o.Moves)
	p.Add(sideEffects(w)...)
	write := rewrite{
		record:        record.Write{Run: o.run, Time: o.now, Moves: p.Data.moves},
		memory:        o.memory,
		moves:         o.Moves,
		firstSeen:     o.firstSeen,
		cause:         p.Message,
		causes:        o.Causes,
		triggerImages: o.TriggerImages,
		forced:        o.Restart,
	}
	return write.into(p, w)
}

func historyWarnings(memory record.Memory) []reconcile.Finding {
	doubt, found := memory.Doubt()
	if !found {
		return nil
	}
	if doubt.Code == code.HistoryUnreadable {
		doubt.Message += "; a new history takes its place"
	}
	return []reconcile.Finding{doubt}
}

// planNoWrite finishes the plan of a workload that has the right images. That does not prove that they run.
func planNoWrite(p Plan, o observation, options Options) Plan {
	switch {
	case p.Data.Has(Rejected):
		p.Declined, p.Message = reconcile.Skipped, "the newest image was rolled back before"
	case p.Data.Has(Undone):
		p.Declined, p.Message = reconcile.Skipped, "someone has undone the rollout of the newest image"
	case p.Data.Has(Held):
		p.Declined, p.Message = reconcile.Skipped, "the newest image is not old enough"
	case !p.Data.Has(Current):
		p.Declined, p.Message = reconcile.Skipped, "every container is left alone"
	case p.Data.undoing:
		p.Message = "already taken back"
	default:
		p.Message = "up to date"
	}
	p.Data.takeUp(o, options)
	p.Unfinished = options.Wait && (p.Data.open || !options.OnlyOwn)
	if last := o.lastRollout(); last.State == workload.Failed && !p.Unfinished && !options.ReportHealth {
		p.Add(reconcile.Warning(code.LastRolloutUnfinished, o.workload.Ref(),
			"nothing to change, but its last rollout is not complete: %s", last.Message))
	}
	return p
}

func (o observation) dependencies() []cluster.Query {
	queries := slices.Clone(o.DependsOn)
	if o.workload.Is(cluster.DeploymentConfigs) {
		queries = append(queries, workload.VersionQuery(o.workload.Object))
	}
	if o.workload.RefersToTemplate() {
		queries = append(queries, o.workload.Holder.Query())
	}
	return queries
}

func describeMoves(moves []image.Move) string {
	if len(moves) == 0 {
		return "rolled out with the same images"
	}
	var parts []string
	for _, move := range moves {
		part := move.String()
		if move.Why.Stream != "" {
			part += fmt.Sprintf(" (ImageStreamTag %s)", move.Why.Stream)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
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
