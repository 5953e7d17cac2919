package rollout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Prepared is a Plan, together with the way to its clusters. Nothing has been written yet.
type Prepared struct {
	Plan    Plan
	options Options
	// drafts are in the order of the Plan's steps.
	drafts []*draft
}

// draft is a step, with what it was made from.
type draft struct {
	Step
	site *site
	// workload has no containers if the target was never read as one, and does not exist if it could not be read.
	workload workload.Workload
	// memory is read only if the run judges.
	memory record.Memory
}

// Prepare asks each site's Source about each of its workloads, and makes one plan of the answers.
func Prepare(ctx context.Context, given []Site, options Options) *Prepared {
	options.Run.ID = cmp.Or(options.Run.ID, record.NewRunID())
	p := &Prepared{Plan: Plan{Run: options.Run, Policy: options.Policy}, options: options}
	sites, found := make([]*site, len(given)), make([][]*draft, len(given))
	concurrent.Each(given, concurrent.Unlimited, func(i int, own Site) {
		sites[i] = newSite(own, options)
		found[i] = sites[i].draftAll(ctx)
		sites[i].tryChecks(ctx, sites[i].reads, found[i])
		sites[i].planCanaries(ctx, found[i])
		sites[i].planMigrations(ctx, found[i])
	})
	p.drafts = slices.Concat(found...)
	requireACanary(p.drafts, options)
	for _, s := range sites {
		if s.Wave > len(p.Plan.Waves) {
			p.Plan.Waves = append(p.Plan.Waves, nil)
		}
		p.Plan.Waves[s.Wave-1] = append(p.Plan.Waves[s.Wave-1], s.Context)
	}
	if options.Staged {
		p.stage(ctx, sites)
	} else {
		p.Plan.Batches = oneBatch(p.drafts, options)
	}
	for _, d := range p.drafts {
		p.Plan.Steps = append(p.Plan.Steps, d.Step)
	}
	p.Plan.Batches = p.Plan.withPreludes()
	return p
}

// stage puts the drafts in waves and batches, and stops a run that is bound to fail half way.
func (p *Prepared) stage(ctx context.Context, sites []*site) {
	plan, images := &p.Plan, imagesToShip(p.drafts)
	earlier := lastRunLike(*plan, p.options.Selection, p.drafts, p.options.Now())
	if earlier.failed(plan.Policy) && !p.canReverse(ctx, earlier) {
		earlier = earlierRun{}
	}
	plan.Run.Plan = fingerprint(*plan, p.options.Selection, images)
	earlier.resume(plan, p.drafts)
	plan.Batches = schedule(p.drafts, len(plan.Waves), images, p.options.Batch)
	concurrent.Each(sites, concurrent.Unlimited, func(_ int, s *site) {
		s.run.ID, s.run.Plan = plan.Run.ID, plan.Run.Plan
		s.rehearse(ctx, slices.DeleteFunc(slices.Clone(p.drafts), func(d *draft) bool { return d.site != s }))
	})
	if plan.Stop != nil {
		plan.Batches = nil
		return
	}
	plan.Stop, plan.Findings = checkWaves(p.drafts, len(plan.Waves), images, sharedWaves(sites))
	if plan.Stop != nil {
		plan.Batches = rolloutsOnTrial(p.drafts, plan.Policy)
	}
}

func sharedWaves(sites []*site) sets.Set[int] {
	waves := sets.New[int]()
	for _, s := range sites {
		if s.Shared {
			waves.Insert(s.Wave)
		}
	}
	return waves
}

// canReverse reports whether a rollback would change any image that an earlier run has left.
func (p *Prepared) canReverse(ctx context.Context, earlier earlierRun) bool {
	for d, moves := range earlier.standing {
		images := p.options.Registry(ctx, d.site.reads, d.workload)
		if Reverse(ctx, images, d.workload, d.memory, rollbackOf(d.workload, moves)).HasMoves() {
			return true
		}
	}
	return false
}

// rehearse has the server check each write, and declines the steps that would fail.
func (s *site) rehearse(ctx context.Context, drafts []*draft) {
	dryRun := cmp.Or(s.options.DryRun, reconcile.ServerDryRun)
	concurrent.Each(drafts, s.options.Concurrency, func(_ int, d *draft) {
		if d.Action == Write {
			result := s.write(ctx, s.reads, cluster.Target{Object: d.workload.Object}, d.Step, dryRun)
			if failure, failed := reconcile.FirstError(result.Findings); failed {
				d.decline(failure)
			}
		}
		if d.GatesNextWave && d.TriesImages && d.Declined != reconcile.Failed {
			if _, err := ReadPods(ctx, s.reads, d.workload); apierrors.IsForbidden(err) {
				d.decline(reconcile.Error(code.Forbidden, d.Target,
					"you may not list its pods, so its wave could prove nothing"))
			}
		}
	})
}

func (s *site) draftAll(ctx context.Context) []*draft {
	if s.Err != nil {
		failed := &draft{Step: Step{Context: s.Context}, site: s}
		failed.decline(fleet.FailureOf(s.Err))
		return []*draft{failed}
	}
	s.reads = s.Cluster.NewReader(cluster.NewScope(s.Targets, RelatedQueries))
	drafts := make([]*draft, len(s.Targets))
	concurrent.Each(s.Targets, s.options.Concurrency, func(i int, target cluster.Target) {
		drafts[i] = s.draft(ctx, s.reads, target)
	})
	return drafts
}

// draft makes the step of one target.
func (s *site) draft(ctx context.Context, reads cluster.Reader, target cluster.Target) *draft {
	if target.Err == nil && s.options.Wait != NoWait {
		target.Object = s.rolloutThatUses(ctx, reads, target.Object)
	}
	d := &draft{Step: Step{Context: s.Context, Target: target.Ref(), UID: target.GetUID()}, site: s}
	if passed, isPassed := errors.AsType[PassedOver](target.Err); isPassed {
		d.Skipped = passed.Reason
		d.decline(passed.Finding)
		return d
	}
	if target.Err != nil {
		d.decline(reconcile.Failure(d.Target, target.Err))
		return d
	}
	d.workload = workload.Workload{Object: target.Object, Holder: target.Object}
	d.Revision = workload.LatestVersion(target.Object)
	if reason, found := s.reasonToLeave(target.Object); found {
		if _, controlled := target.Controller(); controlled && s.options.Inspect {
			d.Before = observeRollout(ctx, reads, d.workload, s.options.Now()).progress.State
		}
		d.decline(reason)
		return d
	}
	w, failure := ReadWorkload(ctx, reads, target.Object)
	if failure != nil {
		d.decline(*failure)
		return d
	}
	o := s.observe(ctx, reads, w)
	step := s.options.Sequence.inSequence(planStep(d.Step, o, s.options), w)
	step = planChecks(planFreeze(step, o.freeze, s.options), w, s.options)
	d.Step, d.workload, d.memory = step, w, o.memory
	return d
}

// rolloutThatUses returns the Argo Rollout that runs the template of a Deployment without pods, or else the target.
func (s *site) rolloutThatUses(ctx context.Context, reads cluster.Reader, target cluster.Object) cluster.Object {
	if _, selected := s.referrers[target.Ref()]; selected || !target.Is(cluster.Deployments) ||
		!workload.WantsNoPods(target) {
		return target
	}
	if served, _ := reads.Serves(ctx, cluster.ArgoRollouts); !served {
		return target
	}
	// A role that may not list them could not judge one either.
	query := cluster.Query{Resource: cluster.ArgoRollouts.Resource, Namespace: target.GetNamespace()}
	rollouts, _ := reads.List(ctx, query)
	for _, rollout := range rollouts {
		if holder, refers := workload.TemplateSource(rollout); refers && holder.Ref() == target.Ref() {
			return rollout
		}
	}
	return target
}

// reasonToLeave picks a workload that needs no look-up to be left alone.
func (s *site) reasonToLeave(target cluster.Object) (reconcile.Finding, bool) {
	ref := target.Ref()
	if owner, controlled := target.Controller(); controlled {
		return reconcile.Note(code.ControlledByOwner, ref, "controlled by %s", owner), true
	}
	if rollout, referred := s.referrers[ref]; referred {
		return reconcile.Note(code.ControlledByOwner, ref, "its template is rolled out through %s", rollout), true
	}
	if target.GetDeletionTimestamp() != nil {
		return reconcile.Note(code.BeingDeleted, ref, "it is being deleted"), true
	}
	if target.Is(cluster.DeploymentConfigs) && workload.Paused(target) && !s.options.Inspect {
		return reconcile.Error(code.Paused, ref, "it is paused").WithCommand("oc rollout resume %s", ref.Args()), true
	}
	return reconcile.Finding{}, false
}

// observe asks the Source and the gates, and reads what else the step of a workload depends on.
func (s *site) observe(ctx context.Context, reads cluster.Reader, w workload.Workload) observation {
	var o observation
	var reading sync.WaitGroup
	reading.Go(func() { o = observeRollout(ctx, reads, w, s.options.Now()) })
	var frozen freeze.Status
	if s.Freezes != nil {
		reading.Go(func() { frozen = s.Freezes.Status(ctx, w.GetNamespace(), s.options.Now()) })
	}
	resolution := s.passGates(ctx, reads, w, s.Source(ctx, reads, w))
	reading.Wait()
	o.resolution, o.freeze = resolution, frozen
	if s.options.Wait != NoWait || s.options.Inspect {
		o.memory = record.Read(ctx, reads, w)
		if o.needsPods() {
			o.pods, _ = ReadPods(ctx, reads, w) // Without them, the workload's status decides.
		}
	}
	return o
}
