package check

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

const (
	// tryPause separates the tries of a check that is not waited for.
	tryPause = 300 * time.Millisecond
	// oldPodsAsked is how many old pods an HTTP check is tried on. One that passes shows that their image can.
	oldPodsAsked = 3
	// oldPodsWindow has two samples in it at Prometheus's default interval, however young the old pods are.
	oldPodsWindow = 5 * time.Minute
)

// measureSurely measures again after anything but a pass, so that one stray answer does not decide.
func measureSurely(ctx context.Context, measurer Measurer, c Check, subject Subject) Result {
	result := measurer.Measure(ctx, c, subject)
	for try := 1; try < failureLimit && result.Outcome != Passed; try++ {
		cluster.Sleep(ctx, tryPause)
		if next := measurer.Measure(ctx, c, subject); result.Outcome == Failed || next.Outcome == Passed {
			result = next // It has failed only if every try has.
		}
	}
	return result
}

// measureOldPods returns the best result that the pods of an earlier template have.
func measureOldPods(ctx context.Context, measurer Measurer, c Check, old Subject) (best Result) {
	old.Window = oldPodsWindow
	parts := old.parts(c)
	for _, part := range parts[:min(len(parts), oldPodsAsked)] {
		result := measureSurely(ctx, measurer, c, part)
		if result.Outcome == Passed {
			return result
		}
		if best.Outcome != Failed {
			best = result
		}
	}
	return best
}

// Once measures the checks that repeat, on pods that are not waited for. It returns the worst result of each.
func Once(ctx context.Context, measurer Measurer, checks []Check, subject Subject) []Result {
	worst := make([]Result, len(checks))
	concurrent.Each(checks, concurrent.Unlimited, func(i int, c Check) {
		parts := subject.parts(c)
		results := make([]Result, len(parts))
		concurrent.Each(parts, parallelRequests, func(j int, part Subject) {
			results[j] = measureSurely(ctx, measurer, c, part)
		})
		worst[i] = Worst(results)
	})
	return worst
}

// Worst returns the first failure, or else the first unknown, or else the first of the results, of which there is one.
func Worst(results []Result) Result {
	order := []Outcome{Failed, Unknown, Passed}
	return slices.MinFunc(results, func(a, b Result) int {
		return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome)
	})
}

// Trial is what the old pods have shown of a workload's checks, before anything is written.
type Trial struct {
	// Failing are the names of the checks that they fail.
	Failing []string
	// Findings that are errors tell of a check that could not judge the new pods either.
	Findings []reconcile.Finding
}

// Try tries the checks that repeat on the old pods, if any are ready, and looks for the CronJobs of the others.
func Try(ctx context.Context, measurer Measurer, reads cluster.Reader, checks []Check, old Subject) (trial Trial) {
	for _, c := range checks {
		result := Result{Outcome: Passed}
		if c.Kind.Repeats() && len(old.Pods) > 0 {
			result = measureOldPods(ctx, measurer, c, old)
		}
		if c.Kind == KindJob {
			if _, err := reads.Get(ctx, cluster.CronJobs.Resource, old.Workload.Namespace, c.CronJob); err != nil {
				result = c.result().because(Unknown, "%s", cluster.Explain(err))
			}
		}
		switch ref := old.Workload; {
		case result.Outcome == Failed:
			trial.Failing = append(trial.Failing, c.Name)
			trial.Findings = append(trial.Findings, reconcile.Warning(code.CheckFailsAlready, ref,
				"check %s fails on the old pods, so a failure will not blame the new image: %s", c.Name, result.told()))
		case result.Value == notANumber:
			trial.Findings = append(trial.Findings, reconcile.Warning(code.CheckBroken, ref,
				"check %s will have no result unless the new pods get traffic: %s", c.Name, result.told()))
		case result.Outcome == Unknown:
			trial.Findings = append(trial.Findings, reconcile.Error(code.CheckBroken, ref,
				"check %s does not work, even before the change: %s", c.Name, result.told()).
				WithHint("mend it, or pass --skip-checks=%s", reconcile.ShellWord(c.Name)))
		}
	}
	return trial
}
