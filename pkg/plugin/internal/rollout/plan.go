package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// screen declines the targets that need no look-up to be judged.
func screen(target cluster.Object, referrers map[cluster.Ref]cluster.Ref, options Options) (Plan, bool) {
	ref, p := target.Ref(), Plan{Details: Details{Revision: workload.LatestVersion(target)}}
	if owner, controlled := target.Controller(); controlled {
		if options.Inspect && !target.Is(cluster.DeploymentConfigs) {
			p.Details.setBefore(workload.RolloutProgress(target, cluster.Object{}))
		}
		return p.Skip(reconcile.Note(code.ControlledByOwner, ref, "controlled by %s", owner)), true
	}
	if rollout, referred := referrers[ref]; referred {
		return p.Skip(reconcile.Note(code.ControlledByOwner, ref, "its template is rolled out through %s", rollout)), true
	}
	if target.GetDeletionTimestamp() != nil {
		return p.Skip(reconcile.Note(code.BeingDeleted, ref, "it is being deleted")), true
	}
	if target.Is(cluster.DeploymentConfigs) && workload.Paused(target) && !options.Inspect {
		return p.Fail(reconcile.Error(code.Paused, ref, "it is paused").WithHint("oc rollout resume %s", ref.Args())), true
	}
	return Plan{}, false
}

// plan decides what to write to one workload.
func plan(o observation, options Options) Plan {
	w := o.workload
	p := Plan{Findings: slices.Clone(o.findings), Shown: []cluster.Object{w.Holder}, Details: Details{workload: w, Revision: workload.LatestVersion(w.Object)}, DependsOn: o.dependencies()}
	p.Details.setBefore(o.lastRollout())
	if len(o.sources) == 0 {
		p.Findings = nil
		return p.Skip(reconcile.Note(code.NoSuchContainer, w.Ref(), "it has no container named %s", strings.Join(options.Containers, " or ")))
	}
	resolved := resolveTriggers(&p, o)
	for _, s := range o.sources {
		p.Details.Containers = append(p.Details.Containers, planContainer(&p, o, s, resolved, options))
	}
	if _, broken := reconcile.FirstError(p.Findings); broken {
		return p.Fail()
	}
	moves := slices.ContainsFunc(p.Details.Containers, Container.Moves)
	firstVersion := w.Is(cluster.DeploymentConfigs) && p.Details.Revision == 0
	if !moves && !firstVersion && !options.Force && !options.Again {
		return leave(p, o, options)
	}
	refusals := refuseRollout(&p, o)
	if len(refusals) > 0 && !options.Inspect {
		return p.Fail(refusals...)
	}
	for _, refusal := range refusals {
		p.Add(refusal.As(reconcile.SeverityWarning))
	}
	p.Details.refused = len(refusals) > 0 || w.Is(cluster.DeploymentConfigs) && workload.Paused(w.Object)
	p.Details.Restart = !moves
	p.Details.Causes = causes(p.Details, o, resolved)
	p.Message = describeMoves(p.Details.Containers)
	p.Add(sideEffects(w)...)
	write := rewrite{images: map[string]string{}, resolved: resolved, cause: p.Message, causes: p.Details.Causes, forced: options.Force || options.Again, now: options.Now}
	for _, c := range p.Details.Containers {
		if c.Moves() {
			write.images[c.Name] = c.Latest
		}
	}
	return write.into(p, w)
}

// leave finishes the plan of a workload that is not written.
func leave(p Plan, o observation, options Options) Plan {
	switch {
	case p.Details.has(Rejected):
		p.Declined, p.Message = reconcile.Skipped, "the newest image was rolled back before"
	case !p.Details.has(Current):
		p.Declined, p.Message = reconcile.Skipped, "no container is tracked"
	default:
		p.Message = "up to date"
	}
	// The right image in the spec does not prove that it runs.
	last := p.Details.last
	if last.State != workload.Failed && (last.State != workload.Pending || !workload.Rolling(o.workload.Object)) {
		return p
	}
	cause, own := strings.CutPrefix(o.workload.Holder.GetAnnotations()[changeCause], ownCause)
	for i, c := range p.Details.Containers {
		p.Details.Containers[i].underWay = own && c.State == Current && strings.Contains(cause, " to "+c.Current)
	}
	cares := options.Wait && (own || !options.OnlyOwn)
	if p.Details.unfinished = cares && p.Declined == ""; !p.Details.unfinished && (cares || last.State == workload.Failed) {
		p.Add(reconcile.Warning(code.LastRolloutUnfinished, o.workload.Ref(), "nothing to change, but its last rollout is not complete: %s", last.Message))
	}
	return p
}

func (o observation) dependencies() (queries []cluster.Query) {
	for stream := range o.streams {
		queries = append(queries, imageStreams.Stub(stream.namespace, stream.name).Query())
	}
	if o.workload.Is(cluster.DeploymentConfigs) {
		queries = append(queries, workload.VersionQuery(o.workload.Object))
	}
	if o.workload.Holder.Ref() != o.workload.Ref() {
		queries = append(queries, o.workload.Holder.Query())
	}
	return queries
}

func (o observation) lastRollout() workload.Progress {
	switch {
	case !o.workload.Is(cluster.DeploymentConfigs):
		return workload.RolloutProgress(o.workload.Object, cluster.Object{})
	case o.version.Exists():
		return workload.VersionProgress(o.version)
	default:
		return workload.Progress{State: workload.Unseen}
	}
}

func describeMoves(containers []Container) string {
	var moves []string
	for _, c := range containers {
		if !c.Moves() {
			continue
		}
		move := fmt.Sprintf("%s to %s", c.Name, c.Latest)
		if strings.TrimSpace(c.Current) != "" {
			move = fmt.Sprintf("%s from %s to %s", c.Name, c.ran(), c.Latest)
		}
		if c.Stream != "" {
			move += fmt.Sprintf(" (ImageStreamTag %s)", c.Stream)
		}
		moves = append(moves, move)
	}
	if len(moves) == 0 {
		return "rolled out with the same images"
	}
	return strings.Join(moves, "; ")
}

// sideEffects warns of what will hold up or undo a write.
func sideEffects(w workload.Workload) []reconcile.Finding {
	var findings []reconcile.Finding
	if workload.Paused(w.Object) {
		findings = append(findings, reconcile.Warning(code.Paused, w.Ref(), "it is paused, so no pod changes until it is resumed"))
	}
	const advice = "change the image at its source too"
	if manager, managed := workload.GitOpsManager(w.Holder); managed {
		findings = append(findings, reconcile.Warning(code.ManagedByGitOps, w.Holder.Ref(), "%s may put the old image back", manager).WithHint(advice))
	} else if release, managed := workload.HelmRelease(w.Holder); managed {
		findings = append(findings, reconcile.Warning(code.ManagedByHelm, w.Holder.Ref(), "the next upgrade by %s may put the old image back", release).WithHint(advice))
	}
	return findings
}
