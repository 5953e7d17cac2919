package await

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// workloadJudge asks the judge that release asks.
type workloadJudge struct {
	*verdict.Judge
	logLines int
	last     verdict.Judgement
}

func (j *workloadJudge) conclude(progress workload.Progress) conclusion {
	j.last = j.Conclude(progress)
	ref := j.Workload.Ref()
	c := ended(ref, j.last.Verdict, progress, j.last.FailureCode())
	c.JudgedBy, c.Images, c.object = ByPods, imagesOf(j.Workload.Containers), j.last.Object
	c.mayChange = progress.State.AtRest() && !j.last.Controller.Pausing
	switch j.last.Verdict {
	case verdict.Passed:
		j.Standard = verdict.OnePod // From now on, only a crash counts against it.
		c.findings = j.last.Caveats()
	case "":
		c.findings[0].Object = ref
		if len(j.last.OldPods) > 0 {
			c.findings[0].Severity = reconcile.SeverityWarning
		}
	}
	c.Checks, c.findings = j.last.Checks, append(c.findings, check.Notes(ref, j.last.Checks)...)
	return c
}

func (j *workloadJudge) investigate(ctx context.Context, reads cluster.Reader, c *conclusion) {
	live := cmp.Or(j.last.Object, j.Workload.Object)
	c.evidence = j.last.Evidence(ctx, reads, j.logLines)
	for _, pod := range workload.BlockingPods(live, j.last.OldPods) {
		ref := cluster.Pods.Ref(pod.Namespace, pod.Name)
		c.findings = append(c.findings, reconcile.Warning(code.StuckPod, ref,
			"it is of an earlier revision and holds up the rollout, and its controller will not replace it").
			WithCommand("kubectl delete %s", ref.Args()))
	}
	if w, failure := rollout.ReadWorkload(ctx, reads, live); failure == nil {
		j.explainChange(timeline.Read(ctx, reads, w, record.Read(ctx, reads, w)), c)
	}
}

// explainChange says what sets the template apart from the last good one. Only a failure calls for going back.
func (j *workloadJudge) explainChange(changes timeline.Timeline, c *conclusion) {
	current := changes.Current()
	good, known := changes.LastServing(j.last.OldPods)
	since := fmt.Sprintf("revision %d, which still serves", good.Revision)
	if !known {
		good, known = changes.Previous()
		since = "the revision before"
	}
	message := fmt.Sprintf("its last change was made by %s", current.Author())
	if !current.Time.IsZero() {
		message += " at " + current.Time.UTC().Format(time.RFC3339)
	}
	switch {
	case current.Created:
		message = "this is its first revision, so there is none to go back to"
	case known:
		c.Differences, c.ComparedWith = changes.DifferencesFrom(good), good.Revision
		message += fmt.Sprintf("; since %s: %s", since, timeline.Describe(c.Differences))
	case changes.Err != nil:
		message += "; its earlier revisions could not be read"
	}
	note := reconcile.Note(code.WhatChanged, j.Workload.Ref(), "%s", message)
	if slices.ContainsFunc(c.Checks, func(result check.Result) bool { return result.FailsOnOldPods }) {
		note = note.WithHint("the old pods fail the check too, so going back would not help")
	} else if c.Verdict == verdict.Failed {
		note = note.WithWayBack(changes.WayBackTo(good))
	}
	c.findings = append(c.findings, note)
}
