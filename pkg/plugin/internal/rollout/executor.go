package rollout

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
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
	// storedGeneration is the generation that storing its verdict has led to.
	storedGeneration int64
	finished         bool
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
		it.write, it.runMoves, it.blamed = it.Past.Open, it.Past.RunMoves, slices.Clip(it.Past.Blamed)
		x.items = append(x.items, it)
	}
	x.startWaiters(watching)
	x.emit(RunStarted{Plan: p.Plan})

	x.maintain(ctx)
	for _, batch := range x.Batches {
		if x.goesOn(ctx) {
			x.take(ctx, batch)
		}
	}
	x.goesOn(ctx)
	if dryRun == reconcile.NoDryRun {
		x.takeBack(ctx)
	}
	x.each(x.items, func(it *item) { x.storeVerdict(ctx, it) })
	x.awaitControllers(ctx)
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

// maintain makes the writes that start no rollout, such as when an image was first seen, whether or not the run goes on.
func (x *execution) maintain(ctx context.Context) {
	x.each(x.items, func(it *item) {
		if it.Action != Write && len(it.Containers) > 0 {
			x.apply(ctx, it, it.site.reads, cluster.Target{Object: it.workload.Object})
		}
	})
}

// take writes a batch, and returns when all its rollouts and all earlier ones have a verdict that still holds.
func (x *execution) take(ctx context.Context, batch Batch) {
	if x.dryRun == reconcile.NoDryRun {
		x.emit(BatchStarted{Batch: batch})
	}
	items := x.itemsOf(batch)
	round := x.newRound(ctx, len(items))
	defer round.end()
	x.perSite(items, func(s *site, items []*item) {
		reads, targets := x.readTargets(ctx, s, items)
		concurrent.Each(items, x.options.Concurrency, func(i int, it *item) {
			if it.Action == Write && x.goesOn(ctx) {
				x.apply(ctx, it, reads, targets[i])
			}
			round.add(it)
		})
	})
}

// readTargets returns the workloads to write to. In a Staged run, hours may have passed since the plan.
func (x *execution) readTargets(ctx context.Context, s *site, items []*item) (cluster.Reader, []cluster.Target) {
	targets := make([]cluster.Target, len(items))
	for i, it := range items {
		targets[i].Object = it.workload.Object
	}
	writes := slices.ContainsFunc(items, func(it *item) bool { return it.Action == Write })
	if !x.Staged || !writes || x.dryRun != reconcile.NoDryRun {
		return s.reads, targets
	}
	targets = s.Cluster.Reread(ctx, targets)
	return s.Cluster.NewReader(cluster.NewScope(targets, RelatedQueries)), targets
}

// apply has the engine make the changes of an item's step.
func (x *execution) apply(ctx context.Context, it *item, reads cluster.Reader, target cluster.Target) {
	result := it.site.write(ctx, reads, target, it.Step, x.dryRun)
	if result.Outcome == reconcile.Skipped && result.Data.Step.Target != it.Target {
		return // It was interrupted before any change.
	}
	planned := it.Step
	if result.Data.Step.Target == it.Target {
		it.Step = result.Data.Step
	}
	x.emit(StepApplied{About: it.about, Result: result})

	written := it.Action == Write && len(result.Applied) > 0
	if written || it.Action == Write && reconcile.InDoubt(result.Findings) {
		own := slices.DeleteFunc(slices.Clone(result.Data.write.Moves), func(m record.Move) bool { return m.Inherited })
		it.runMoves = slices.Concat(it.runMoves, own)
	}
	switch {
	case written && x.judges():
		it.phase = Written
		it.adopt(result)
	case written:
		it.phase = Written
	case it.Action == Write, planned.Action == Write && result.Outcome == reconcile.Failed && it.Action == NoAction:
		it.phase = WriteFailed
	case planned.Action == Write:
		it.write, it.workload = it.Past.Open, result.Data.workload
	}
	if failure, failed := reconcile.FirstError(result.Findings); failed && planned.Declined != reconcile.Failed {
		x.stopAt(it, verdictOfWrite(failure), "has failed")
	}
}

// adopt has the item follow the rollout that a write has begun.
func (it *item) adopt(result Result) {
	before, holder := result.Data.workload, result.Applied[0].After
	object := holder
	if before.RefersToTemplate() {
		object = before.Object
	}
	it.workload = workload.Workload{Object: object, Holder: holder}
	if written, err := workload.Read(object, holder); err == nil {
		it.workload = written
	}
	it.write = nil
	if len(result.Data.write.Moves) > 0 {
		it.write = &result.Data.write
	}
}

// verdictOfWrite tells a write that cannot be made from one that only got no answer.
func verdictOfWrite(failure reconcile.Finding) verdict.Verdict {
	switch failure.Code {
	case code.Forbidden, code.Invalid, code.NotFound, code.WriteDropped, code.ChangedSince, code.RolloutInProgress:
		return verdict.Failed
	default:
		return verdict.Unknown
	}
}

func (x *execution) judges() bool { return x.Wait != NoWait && x.dryRun == reconcile.NoDryRun }

// stopAt ends a Staged run because of one workload. The first reason stands, unless a later one is evidence.
func (x *execution) stopAt(it *item, v verdict.Verdict, predicate string) {
	stop := &Stop{Verdict: v, Reason: it.subject(predicate)}
	if !x.Staged || x.stop.CompareAndSwap(nil, stop) {
		return
	}
	if first := x.stop.Load(); v == verdict.Failed && first.Verdict != verdict.Failed {
		x.stop.CompareAndSwap(first, stop)
	}
}

func (x *execution) goesOn(ctx context.Context) bool {
	if ctx.Err() != nil {
		x.stop.CompareAndSwap(nil, &Stop{Verdict: verdict.Unknown, Reason: "the run was interrupted"})
	}
	return x.stop.Load() == nil
}

// ending says why the run has not passed. It is nil if it has, or is not Staged and was not interrupted.
func (x *execution) ending() *Stop {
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
	if it.phase == Planned && it.Action != NoAction && x.ending() != nil {
		it.phase = NotReached
	}
	x.emit(StepFinished{About: it.about, Phase: it.phase, Stop: x.ending(), Holder: it.workload.Holder})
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
