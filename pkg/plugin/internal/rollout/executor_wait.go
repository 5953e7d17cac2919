package rollout

import (
	"context"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// waits returns the items as one group, in which a rollout that has passed is watched until the run ends.
func (x *execution) waits() wait.Group[*item] {
	return wait.Group[*item]{Members: x.items, Await: x.judgeRollout, Watched: (*item).watched}
}

func (it *item) watched() (wait.Watched, bool) {
	if it.judge == nil {
		return wait.Watched{}, false
	}
	return wait.Watched{Waiter: it.waiter, Condition: it.condition(), Last: it.judgement.Progress}, true
}

func (it *item) condition() wait.Condition { return it.judge.Condition(it.site.options.Now()) }

// startWaiters gives the items of each site one set of watches, which lasts until ctx ends.
func (x *execution) startWaiters(ctx context.Context) {
	if !x.judges() {
		return
	}
	x.perSite(x.items, func(s *site, items []*item) {
		if s.Err != nil {
			return
		}
		waiter := &wait.Waiter{
			Source:    s.Cluster.Watch(ctx, cluster.NewScope(s.Targets, RelatedQueries)),
			NewReader: s.Cluster.NewReader,
			Timeout:   x.Timeout,
			Reporter:  waitReporter{context: s.Context, emit: x.emit},
		}
		for _, it := range items {
			it.waiter = waiter
		}
	})
}

// waitReporter turns the progress of a site's waits into events.
type waitReporter struct {
	context string
	emit    Observer
}

func (r waitReporter) Update(target cluster.Ref, progress workload.Progress, elapsed time.Duration) {
	r.emit(Waiting{Context: r.context, Target: target, Progress: progress, Elapsed: elapsed})
}

func (r waitReporter) Done(target cluster.Ref) { r.emit(Waiting{Context: r.context, Target: target}) }
