package status

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/latest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/scale"
)

// workloadData is what two verbs have to say of one workload.
type workloadData struct {
	images         rollout.Data
	counts         scale.Details
	ready, desired *int32
	restarts       int32
	paused         bool
	parkedCronJob  bool
	// scalingUnknown says that an autoscaler could have been missed.
	scalingUnknown bool
	// wayBack is set for a workload that is failing.
	wayBack reconcile.WayBack
	// wouldRoll says that rollout-latest would write to it, or may once it can ask a registry.
	wouldRoll bool
}

func (d workloadData) parked() bool {
	return d.counts.Parked != nil && d.desired != nil && *d.desired == 0
}

func (s Survey) workloads(ctx context.Context) (items []Item, _ error) {
	previews, unchecked, err := preview(ctx, s, s.workloadVerb())
	for _, w := range previews {
		data := &w.Data
		actions := imageActions(w)
		if data.parked() {
			actions = append(actions, action{verb: "scale", flags: "--restore", searches: true})
		}
		if data.parkedCronJob {
			actions = append(actions, action{verb: "scale", flags: "--restore --cronjobs"})
		}
		details := Details{
			Ready:    data.ready,
			Desired:  data.desired,
			Paused:   data.paused,
			Restarts: data.restarts,
			Rollout:  &data.images.Details,
			Scale:    &data.counts,
		}
		item := newItem(w, workloadView, details, actions...)
		if (data.wouldRoll || s.Answers.None) && !slices.Contains(actions, rollOut) {
			item.Data.spareFrom = rollOut.verb
		}
		items = append(items, item)
	}
	return append(items, unchecked...), err
}

var rollOut = action{verb: "rollout-latest", searches: true}

// imageActions sends a failing workload back, or on to a newer image that may mend it.
// Pinning its tags would only add a revision, and hide the one to go back to.
func imageActions(w workloadResult) []action {
	images, onTrial := w.Data.images, w.Data.images.Step.Past.OnTrial
	failing := isFailing(w.Findings, images)
	switch {
	case images.Refused:
		return nil
	case failing && onTrial != nil && onTrial.ID != "" && !onTrial.TakesBack():
		actions := []action{{verb: "undo", flags: "--wait"}}
		if images.Has(rollout.Behind) {
			actions = append(actions, ifPlanned(w.Outcome, rollOut)...)
		}
		return actions
	case !failing || images.Has(rollout.Behind):
		return ifPlanned(w.Outcome, rollOut)
	case images.Step.MovesToRollBack(onTrial) != nil && w.Outcome != reconcile.Planned:
		return []action{{verb: "rollout-latest", flags: "--rollback-on-failure"}}
	case w.Data.wayBack != (reconcile.WayBack{}):
		return []action{{verb: "way back", wayBack: w.Data.wayBack}}
	default:
		return nil
	}
}

func isFailing(findings []reconcile.Finding, images rollout.Data) bool {
	return slices.ContainsFunc(findings, podsFailing) || images.Before == workload.Failed
}

// workloadVerb inspects each workload's images and its count.
func (s Survey) workloadVerb() run.Verb[workloadData] {
	inspect := rollout.Options{Inspect: true, Content: s.Answers.Shared, KeepObjects: s.KeepObjects, Now: time.Now}
	images := latest.Verb(s.Selection, s.Answers, latest.Options{}).Preview(inspect)
	return run.Verb[workloadData]{
		Selector: images.Selector,
		Related:  images.Related,
		Planner: func(selected iter.Seq[cluster.Target]) reconcile.Planner[workloadData] {
			planImages := images.Planner(selected)
			planCounts := scale.Verb(s.Selection, scale.Options{Mode: scale.Inspect}).Planner(selected)
			return func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[workloadData] {
				images := planImages(ctx, reads, target)
				// The judge says more of a rollout that has failed.
				images.Findings = slices.DeleteFunc(images.Findings, func(f reconcile.Finding) bool {
					return f.Code == code.LastRolloutUnfinished
				})
				health, restarts := checkHealth(ctx, reads, target, images.Data.Step, time.Now())
				images.Add(health...)
				images.Add(rejectedImagesIn(ctx, reads, target, images.Data)...)
				plan := planWorkload(target, images, planCounts(ctx, reads, target))
				plan.Data.restarts = restarts
				if isFailing(health, images.Data) {
					plan.Data.wayBack = wayBack(ctx, reads, target)
				}
				return plan
			}
		},
	}
}

func planWorkload(
	target cluster.Object, images reconcile.Plan[rollout.Data], counts scale.Plan,
) reconcile.Plan[workloadData] {
	data := workloadData{
		images:         images.Data,
		counts:         counts.Data.Details,
		ready:          counts.Data.Ready,
		desired:        counts.Data.From,
		paused:         workload.Paused(target),
		parkedCronJob:  scale.IsParkedCronJob(target),
		wouldRoll:      len(images.Changes) > 0 || images.Data.Has(rollout.Unresolved),
		scalingUnknown: counts.Declined != reconcile.Failed && len(counts.Findings) > 0,
	}
	if target.Is(cluster.DaemonSets) {
		data.ready, data.desired = workload.DaemonCounts(target)
	}
	p := reconcile.Plan[workloadData]{
		Changes:  images.Changes,
		Findings: images.Findings,
		Message:  images.Message,
		Declined: images.Declined,
		Shown:    images.Shown,
		Data:     data,
	}
	if data.scalingUnknown {
		p.Add(counts.Findings...)
	}
	// Parking takes away the pods that vouched for a bare tag, which is no drift.
	if data.parked() && len(p.Changes) > 0 && images.Data.OnlyPins() {
		p.Changes = nil
		p.Declined, p.Message = reconcile.Skipped, "it is parked"
	}
	return p
}
