package rollout

import (
	"context"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

func (r *Resolution) noteSightings(w workload.Workload, minAge time.Duration, now time.Time) {
	var err error
	if r.firstSeen, err = gate.ReadFirstSeen(w.Holder); err != nil {
		r.Add(reconcile.Warning(code.FirstSeenUnreadable, w.Ref(), "%s; every image's wait starts anew", err))
	}
	for _, c := range r.Containers {
		// The wait of a tag that someone has tried to release is none of a follower's business.
		followed := func(name string) bool {
			ref, _ := image.Parse(name)
			return r.Rankings[c.Name] == nil || r.Rankings[c.Name].Covers(ref.Tag)
		}
		switch waiting := r.firstSeen[c.Name]; {
		case c.Moves() && r.Follows:
			r.firstSeen[c.Name] = waiting.With(c.Current, c.Latest, now).UpTo(c.Latest, followed, minAge)
		case c.Moves():
			r.firstSeen[c.Name] = waiting.With(c.Current, c.Latest, now)
		case c.State == Current && r.Follows:
			r.firstSeen[c.Name] = waiting.Without(followed) // Its tag has been moved back.
		}
	}
}

// withSightings has a plan that writes no image still store when the waiting ones were first seen.
func withSightings(p Plan, w workload.Workload, seen gate.FirstSeen) Plan {
	for _, c := range p.Data.Containers {
		if !c.Due.IsZero() && (p.RetryAt.IsZero() || c.Due.Before(p.RetryAt)) {
			p.RetryAt = c.Due
		}
	}
	if seen == nil || len(p.Changes) > 0 {
		return p
	}
	change, err := reconcile.Edit(w.Holder, func(holder cluster.Object) error { return seen.Store(holder, nil) })
	if err == nil && !change.Empty() {
		p.Changes, p.Data.onlySightings = []reconcile.Change{change}, true
	}
	return p
}

// StoreSightings returns the verb that writes no more than the sightings which previews have made.
func StoreSightings(previews []Result) run.Verb[Data] {
	byTarget := dataByTarget(previews)
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		w, failure := ReadWorkload(ctx, reads, target)
		if failure != nil {
			return Plan{}.Fail(*failure)
		}
		return withSightings(Plan{}, w, byTarget[target.Ref()].resolution.firstSeen)
	}
	return run.Verb[Data]{Planner: run.Always(planner)}
}
