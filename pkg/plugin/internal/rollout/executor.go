package rollout

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// execution is one walk through a plan. It is the only code that knows the order of things.
type execution struct {
	Plan
	options Options
	dryRun  reconcile.DryRun
	items   []*item
	emit    Observer

	// stop holds why the run starts nothing more, once it does. Any item's goroutine may set it.
	stop atomic.Pointer[Stop]
}

// item is one workload's state. During a batch, only the item's own goroutine touches it.
type item struct {
	Step
	about  About
	site   *site
	waiter *wait.Waiter
	// workload is as it was read, or as the run's last write left it.
	workload workload.Workload
	// seen is its latest state that a wait has shown. A verdict that is stored on that meets no conflict.
	seen cluster.Object

	phase Phase
	// write is the entry in its history that the rollout belongs to, with the verdict so far. It may be nil.
	write *record.Write
	// runMoves are the moves of this run that may still be in place.
	runMoves []record.Move
	// judge is set while its rollout is watched, and judgement is what that said last.
	judge     *verdict.Judge
	judgement verdict.Judgement
	// blamed are the images that have failed in its pods.
	blamed []string
	// heldBack says why it is not written, although the run may go on for others.
	heldBack *Stop
	finished bool
}

// Execute carries out the plan, or only shows it if the options ask for a dry run.
// Once ctx ends it starts nothing new.
func (p *Prepared) Execute(ctx context.Context, observers ...Observer) {
	p.execute(ctx, p.options.DryRun, observers)
}

// Preview shows the plan, and sends no write.
func (p *Prepared) Preview(ctx context.Context, observers ...Observer) {
	p.execute(ctx, reconcile.ClientDryRun, observers)
}

func (p *Prepared) execute(ctx context.Context, dryRun reconcile.DryRun, observers []Observer) {
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	x := &execution{Plan: p.Plan, options: p.options, dryRun: dryRun, emit: serialized(observers)}
	for i, d := range p.drafts {
		it := &item{Step: p.Plan.Steps[i], about: About{Step: i}, site: d.site, workload: d.workload}
		it.write, it.runMoves, it.blamed = it.Past.OnTrial, it.Past.RunMoves, slices.Clip(it.Past.Blamed)
		x.items = append(x.items, it)
	}
	x.startWaiters(watching)
	x.emit(RunStarted{Plan: p.Plan})

	x.storeMetadata(ctx)
	for i, batch := range x.Batches {
		if i > 0 && x.mayContinue(ctx) {
			obeyFreezes := x.lookForFreezes(ctx, batch)
			x.storeVerdicts(ctx, false) // A run that is killed leaves those of its earlier batches.
			obeyFreezes()
		}
		if x.mayContinue(ctx) {
			x.take(ctx, batch)
		}
	}
	restsHalfWay := func(it *item) bool { return it.judgement.Verdict == "" && len(it.judgement.OldPods) > 0 }
	passed := x.mayContinue(ctx) && x.Stop == nil && !slices.ContainsFunc(x.items, restsHalfWay)
	if dryRun == reconcile.NoDryRun {
		x.takeBack(ctx)
	}
	x.storeVerdicts(ctx, x.Staged && passed)
	for _, it := range x.items {
		x.finish(it)
	}
}

func serialized(observers []Observer) Observer {
	var mu sync.Mutex
	return func(e Event) {
		mu.Lock()
		defer mu.Unlock()
		for _, observe := range observers {
			observe(e)
		}
	}
}

// take carries out a batch. A preview makes no Job and no pod, so it passes over the preludes.
func (x *execution) take(ctx context.Context, batch Batch) {
	switch {
	case batch.Kind == Rollouts:
		x.runBatch(ctx, batch)
		return
	case x.dryRun != reconcile.NoDryRun:
		return
	case batch.Kind == Migrations:
		x.runMigrations(ctx, batch)
	default:
		x.runCanaries(ctx, batch)
	}
	x.waits().Confirm(ctx) // An earlier wave may have failed in the meantime.
}

// runBatch writes a batch, and returns when its rollouts and all earlier ones have a verdict that still holds.
func (x *execution) runBatch(ctx context.Context, batch Batch) {
	x.emit(BatchStarted{Batch: batch})
	items, waits := x.itemsOf(batch), x.waits()
	// A rollout on its own has just been seen to pass, and needs no confirmation.
	alone := len(items) == 1 && len(waits.WatchedMembers()) == 0
	round := waits.NewRound(ctx, items)
	x.perSite(items, func(s *site, items []*item) {
		reads, targets := x.readTargets(ctx, s, items)
		concurrent.Each(items, x.options.Concurrency, func(i int, it *item) {
			if it.Action == Write && it.heldBack == nil && x.mayContinue(ctx) {
				x.apply(ctx, it, reads, targets[i])
			}
			if x.judges() && (it.Action == Judge || it.Action == Write && it.phase == Written) {
				it.judge = verdict.New(x.rolloutOf(it), x.Limits).WithChecks(x.checksOf(ctx, it))
				round.Start(it, it.condition())
				return
			}
			// Nothing can change its result now, so --watch need not keep it waiting.
			if x.Wait != WaitForAll {
				x.finish(it)
			}
			round.Skip()
		})
	})
	round.Wait()
	if !alone {
		waits.Confirm(ctx)
	}
}

func (x *execution) judges() bool { return x.Wait != NoWait && x.dryRun == reconcile.NoDryRun }

// stopAt ends a Staged run because of one workload.
func (x *execution) stopAt(it *item, v verdict.Verdict, predicate string) {
	if x.Staged {
		x.halt(&Stop{Verdict: v, Reason: it.subject(predicate)})
	}
}

// halt has the run start nothing more. The first reason stands, unless a later one is evidence.
func (x *execution) halt(stop *Stop) {
	if x.stop.CompareAndSwap(nil, stop) {
		return
	}
	if first := x.stop.Load(); stop.Verdict == verdict.Failed && first.Verdict != verdict.Failed {
		x.stop.CompareAndSwap(first, stop)
	}
}

func (x *execution) mayContinue(ctx context.Context) bool {
	if ctx.Err() != nil {
		x.stop.CompareAndSwap(nil, &Stop{Verdict: verdict.Unknown, Reason: "the run was interrupted"})
	}
	return x.stop.Load() == nil
}

// stopReason says why the run has not passed. It is nil if it has, or if nothing has halted it.
func (x *execution) stopReason() *Stop {
	if stop := x.stop.Load(); x.Stop == nil || stop != nil && stop.Verdict == verdict.Failed {
		return stop
	}
	return x.Stop
}

func (x *execution) finish(it *item) {
	if it.finished {
		return
	}
	it.finished = true
	stop := cmp.Or(x.stopReason(), it.heldBack)
	if it.phase == Planned && it.Action != NoAction && stop != nil {
		it.phase = NotReached
	}
	x.emit(StepFinished{About: it.about, Phase: it.phase, Stop: stop, Holder: it.workload.Holder})
}

func (x *execution) itemsOf(batch Batch) []*item {
	items := make([]*item, len(batch.Steps))
	for i, index := range batch.Steps {
		items[i] = x.items[index]
	}
	return items
}

// perSite calls work for the items of each site, side by side.
func (x *execution) perSite(items []*item, work func(*site, []*item)) {
	bySite := map[*site][]*item{}
	for _, it := range items {
		bySite[it.site] = append(bySite[it.site], it)
	}
	sites := slices.Collect(maps.Keys(bySite))
	concurrent.Each(sites, concurrent.Unlimited, func(_ int, s *site) { work(s, bySite[s]) })
}

// each calls work for the items in their order, with the run's concurrency in each site.
func (x *execution) each(items []*item, work func(*item)) {
	x.perSite(items, func(_ *site, items []*item) {
		concurrent.Each(items, x.options.Concurrency, func(_ int, it *item) { work(it) })
	})
}
