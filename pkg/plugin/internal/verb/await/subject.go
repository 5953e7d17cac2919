package await

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// subject is one selected object. Only its own goroutine touches it while it is waited for.
type subject struct {
	site *site
	// judge is nil for an object that needs no wait.
	judge judge
	// known is what was known before any verdict, and result is that with the last conclusion.
	known, result Result
	last          conclusion
}

// judge is the rule for one kind of object.
type judge interface {
	Condition(started time.Time) wait.Condition
	// conclude says what the end of a wait means.
	conclude(progress workload.Progress) conclusion
	// investigate adds to a conclusion why the object has failed, or has run out of time.
	investigate(ctx context.Context, reads cluster.Reader, c *conclusion)
}

// conclusion is a verdict with all that goes with it.
type conclusion struct {
	Details
	progress workload.Progress
	findings []reconcile.Finding
	evidence []reconcile.Evidence
	// object is its last state, if a wait has seen one.
	object cluster.Object
	// mayChange says that the object is at rest, and is to be watched while others are waited for.
	mayChange bool
}

// ended is the conclusion of a wait. failure is the code for an object that has failed.
func ended(ref cluster.Ref, v verdict.Verdict, progress workload.Progress, failure code.Code) conclusion {
	if v == "" {
		return passedOver(progress)
	}
	c := conclusion{Details: Details{Verdict: v, Rollout: progress.State}, progress: progress}
	if v != verdict.Passed {
		c.findings = []reconcile.Finding{wait.Finding(ref, progress, failure)}
	}
	return c
}

// passedOver names no object, so that many of one kind are told of once.
func passedOver(why workload.Progress) conclusion {
	note := reconcile.Note(code.NotJudged, cluster.Ref{}, "not judged: %s", why.Message)
	return conclusion{progress: why, findings: []reconcile.Finding{note}}
}

func unknown(why reconcile.Finding) conclusion {
	return conclusion{
		Details:  Details{Verdict: verdict.Unknown},
		progress: workload.Unknown.Because("%s", why.Message),
		findings: []reconcile.Finding{why},
	}
}

// verdictOfState is for an object that says itself whether it has failed.
func verdictOfState(state workload.State) verdict.Verdict {
	switch state {
	case workload.Done:
		return verdict.Passed
	case workload.Passive:
		return ""
	case workload.Failed:
		return verdict.Failed
	default:
		return verdict.Unknown
	}
}

func (it *subject) condition() wait.Condition {
	condition := it.judge.Condition(it.site.options.Started)
	look := condition.Judge
	condition.Judge = func(now wait.Snapshot) workload.Progress { return it.site.unlessCutShort(look(now), now.Now) }
	return condition
}

func (it *subject) watched() (wait.Watched, bool) {
	if !it.last.mayChange {
		return wait.Watched{}, false
	}
	return wait.Watched{Waiter: it.site.waiter, Condition: it.condition(), Last: it.last.progress}, true
}

func awaitVerdict(ctx context.Context, it *subject, condition wait.Condition) {
	c := it.judge.conclude(it.site.waiter.Until(ctx, condition))
	if c.JudgedBy == ByEnd && c.Verdict == verdict.Failed {
		it.site.noteFailedJob(it.known.Target)
	}
	if c.progress.State == workload.Failed || c.progress.State == workload.TimedOut {
		condition.Related = slices.Concat(condition.Related, timeline.Queries(condition.Object))
		it.judge.investigate(ctx, it.site.waiter.FreshReader(ctx, condition), &c)
	}
	it.conclude(c)
}

func (it *subject) conclude(c conclusion) {
	result := it.known
	result.Data, result.Message, result.Evidence = c.Details, c.progress.Message, c.evidence
	result.Data.Arrived = it.known.Data.Arrived
	if c.Images == nil {
		result.Data.Images = it.known.Data.Images
	}
	result.Findings = slices.Concat(c.findings, it.known.Findings)
	if c.object.Exists() && it.site.KeepObjects {
		result.Objects = []cluster.Object{c.object}
	}
	switch c.Verdict {
	case verdict.Passed:
		result.Outcome = reconcile.Unchanged
	case "":
		result.Outcome = reconcile.Skipped
	default:
		result.Outcome = reconcile.Failed
	}
	it.result, it.last = result, c
}
