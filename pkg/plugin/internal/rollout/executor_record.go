package rollout

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// noteVerdict adds a verdict to the item's write, for the next change to its history to store.
// Not knowing is no reason to forget how a rollout ended before.
func (it *item) noteVerdict(v verdict.Verdict, blamed []string) {
	if it.write == nil || v == "" || v == verdict.Unknown && it.write.Verdict != "" {
		return
	}
	judged := *it.write
	judged.Verdict, judged.Moves = v, slices.Clone(judged.Moves)
	for i, move := range judged.Moves {
		judged.Moves[i].Blamed = slices.Contains(blamed, move.Container)
		if judged.Moves[i].Blamed {
			it.blamed = append(it.blamed, move.To)
		}
	}
	it.write = &judged
}

// storeVerdicts stores all that there are so far. runPassed marks the writes of a run that is through.
func (x *execution) storeVerdicts(ctx context.Context, runPassed bool) {
	x.each(x.items, func(it *item) {
		if runPassed && it.write != nil && it.write.ID == x.Run.ID {
			it.write = new(*it.write)
			it.write.RunPassed = true
		}
		x.storeVerdict(ctx, it)
	})
	x.awaitControllers(ctx)
}

// storeVerdict writes an item's verdict to its history, unless that has it already or the cluster cannot be read.
func (x *execution) storeVerdict(ctx context.Context, it *item) {
	if it.write == nil || it.finished || it.judgement.State == "" || it.judgement.Unobserved || ctx.Err() != nil {
		return
	}
	plan := func(_ context.Context, _ cluster.Reader, w workload.Workload) (p reconcile.Plan[Data]) {
		memory, changed := record.Of(w).WithVerdict(*it.write)
		if !changed {
			return p
		}
		change, err := reconcile.Edit(w.Holder, memory.StoreVerdicts)
		if err != nil {
			return p.Fail(reconcile.Failure(it.Target, err))
		}
		p.Changes = []reconcile.Change{change}
		return p
	}
	latest := it.workload.Object
	if it.seen.Exists() && !it.seen.OlderThan(latest.GetResourceVersion()) {
		latest = it.seen
	}
	result := it.site.apply(ctx, it.site.newReader(), cluster.Target{Object: latest}, reconcile.NoDryRun, plan)
	for _, finding := range result.Findings {
		if finding.Severity == reconcile.SeverityError {
			finding = reconcile.Warning(code.VerdictNotStored, it.Target,
				"its verdict may be missing from its history: %s", finding.Message)
		}
		x.emit(FindingMade{About: it.about, Finding: finding})
	}
	if len(result.Applied) > 0 && !it.workload.RefersToTemplate() {
		it.seen = result.Applied[0].After
	}
}

// controllerWait is far longer than a controller that has nothing else to do needs.
const controllerWait = time.Second

// awaitControllers waits for a moment, as a changed annotation gives a Deployment a new generation.
// Until its controller has seen that, the next command would take it for a rollout in progress.
func (x *execution) awaitControllers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, controllerWait)
	defer cancel()
	for _, it := range x.items {
		if !it.seen.Exists() || !it.seen.Is(cluster.Deployments) || !workload.StatusIsStale(it.seen, true) {
			continue
		}
		observed := func(now wait.Snapshot) workload.Progress {
			it.seen = now.Object
			if workload.StatusIsStale(now.Object, true) {
				return workload.Progress{State: workload.Pending}
			}
			return workload.Progress{State: workload.Done}
		}
		it.waiter.Watch(ctx, wait.Condition{Object: it.seen, Judge: observed}, workload.State.AtRest)
	}
}
