package moves

import (
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Progress returns the view of a run's events that tells on stderr how far it has got.
func Progress(display render.Progress) rollout.Observer {
	var plan rollout.Plan
	return func(event rollout.Event) {
		switch e := event.(type) {
		case rollout.RunStarted:
			plan = e.Plan
			announce(display, plan, startOf(plan))
		case rollout.BatchStarted:
			announce(display, plan, describeBatch(plan, e.Batch))
		case rollout.LogLine:
			display.InContext(e.Context).Log(e.Source, e.Text)
		case rollout.RollbackStarted:
			line := fmt.Sprintf("%s: rolling back %s", title(plan, e.Batch), workloads(len(e.Batch.Steps)))
			announce(display, plan, line)
		case rollout.Waiting:
			if e.Message == "" {
				display.InContext(e.Context).Done(e.Target)
			} else {
				display.InContext(e.Context).Update(e.Target, e.Progress, e.Elapsed)
			}
		}
	}
}

// announce says nothing of a run that has no stages to tell apart.
func announce(display render.Progress, plan rollout.Plan, line string) {
	if plan.Staged && line != "" {
		display.Announce("%s", line)
	}
}

func startOf(plan rollout.Plan) string {
	writes := 0
	for _, batch := range plan.Batches {
		writes += plan.Writes(batch)
	}
	switch {
	case plan.Stop != nil, !plan.Resumed && writes == 0:
		return ""
	case writes == 0:
		return fmt.Sprintf("Run %s has nothing left to change, and is only judged.", plan.Run.ID)
	case plan.Resumed:
		return fmt.Sprintf("Run %s goes on, with %s left to change.", plan.Run.ID, workloads(writes))
	default:
		return fmt.Sprintf("Run %s is to change %s.", plan.Run.ID, workloads(writes))
	}
}

func describeBatch(plan rollout.Plan, batch rollout.Batch) string {
	switch {
	case !plan.Staged:
		return ""
	case batch.Kind == rollout.Migrations:
		return fmt.Sprintf("%s: migrating", title(plan, batch))
	case batch.Kind == rollout.Canaries:
		return fmt.Sprintf("%s: trying a canary of %s", title(plan, batch), workloads(len(batch.Steps)))
	case batch.Wave == 0:
		return fmt.Sprintf("Checking %s that an earlier call has changed", workloads(len(batch.Steps)))
	case batch.Number == 0:
		return fmt.Sprintf("%s: checking %s with nothing to write", title(plan, batch), workloads(len(batch.Steps)))
	}
	last := 0
	for _, other := range plan.Batches {
		if other.Wave == batch.Wave {
			last = other.Number
		}
	}
	return fmt.Sprintf("%s: batch %d of %d, %s", title(plan, batch), batch.Number, last, workloads(plan.Writes(batch)))
}

func title(plan rollout.Plan, batch rollout.Batch) string {
	contexts := reconcile.Some(plan.Waves[batch.Wave-1])
	return strings.TrimSuffix(fmt.Sprintf("Wave %d of %d (%s)", batch.Wave, len(plan.Waves), contexts), " ()")
}

func workloads(count int) string { return render.Count(count, "workload") }
