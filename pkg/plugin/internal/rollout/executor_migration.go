package rollout

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/migration"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// runMigrations takes the contexts side by side, and the namespaces of each one after another,
// as those are the likeliest to share a database.
func (x *execution) runMigrations(ctx context.Context, batch Batch) {
	x.emit(BatchStarted{Batch: batch})
	x.perSite(x.itemsOf(batch), func(s *site, items []*item) {
		byNamespace := map[string][]*item{}
		for _, it := range items {
			byNamespace[it.Target.Namespace] = append(byNamespace[it.Target.Namespace], it)
		}
		for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
			if x.mayContinue(ctx) {
				x.migrate(ctx, s, byNamespace[namespace])
			}
		}
	})
}

var endOfMigration = map[migration.State]string{
	migration.Due:        "not started",
	migration.Started:    "not seen to end",
	migration.Succeeded:  "succeeded",
	migration.DoneBefore: "succeeded",
	migration.Failed:     "failed",
}

// migrate runs the one migration that the items of a namespace share.
func (x *execution) migrate(ctx context.Context, s *site, items []*item) {
	m := items[0].Migration.Migration
	job, reporter := m.Job(), waitReporter{context: s.Context, emit: x.emit}
	runner := migration.Runner{
		Migration:  m,
		Engine:     s.engine(reconcile.NoDryRun),
		Timeout:    x.Timeout,
		LogLines:   x.options.LogLines,
		Now:        x.options.Now,
		OnProgress: func(progress workload.Progress, elapsed time.Duration) { reporter.Update(job, progress, elapsed) },
		OnLog:      func(line string) { x.emit(LogLine{Context: s.Context, Source: job, Text: line}) },
	}
	began := x.options.Now()
	result := runner.Run(ctx)
	reporter.Update(job, workload.Done.Because("%s", endOfMigration[result.State]), x.options.Now().Sub(began))
	reporter.Done(job)
	_, failed := reconcile.FirstError(result.Findings)
	for i, it := range items {
		ended := MigrationEnded{About: it.about, Result: result}
		if i > 0 {
			ended.Evidence = nil
		}
		x.emit(ended)
		if failed {
			it.Action = NoAction
		}
	}
	if !failed {
		return
	}
	stop := Stop{Verdict: verdict.Unknown, Reason: subjectOf(s.Context, job, "has not ended")}
	if result.State == migration.Failed {
		stop = Stop{Verdict: verdict.Failed, Reason: subjectOf(s.Context, job, "has failed")}
	}
	// Under --watch, the namespace's own items have been stopped, and the others have nothing to do with it.
	if !x.options.Watching {
		x.halt(&stop)
	}
}

func subjectOf(context string, ref cluster.Ref, predicate string) string {
	return Step{Context: context, Target: ref}.subject(predicate)
}
