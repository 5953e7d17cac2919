package ship

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// passGates returns a resolution with only the moves that may ship. One that takes a run back is never held.
func (p planner) passGates(ctx context.Context, reads cluster.Reader, w workload.Workload, r Resolution) Resolution {
	gates := p.options.Gates
	_, broken := reconcile.FirstError(r.Findings)
	if p.options.Content == nil || r.Undo != nil || broken || len(r.Moves) == 0 && !gates.NeedsFirstSeen() {
		return r
	}
	if gates.NeedsFirstSeen() {
		r.noteSightings(w, gates.MinAge, p.options.Now())
	}
	content := p.options.Content(ctx, reads, w)
	memory := sync.OnceValue(func() record.Memory { return record.Read(ctx, reads, w) })
	pods := sync.OnceValues(func() ([]corev1.Pod, error) { return ReadPods(ctx, reads, w) })
	for i, c := range r.Containers {
		if !c.Moves() {
			continue
		}
		r.applyVerdict(i, gates.Pass(ctx, content, gate.Request{
			Owner:     w.Ref(),
			Place:     "container " + c.Name,
			Runs:      c.ran(),
			Wanted:    c.Latest,
			Follows:   r.Follows,
			Ranking:   r.Rankings[c.Name],
			Rejected:  func(name string) bool { return memory().IsRejected(c.Name, name) },
			Waiting:   r.firstSeen[c.Name],
			Misfit:    gate.Placement{Reads: reads, Workload: w, Pods: pods}.Misfit,
			InCluster: c.Stream != "",
		}, p.options.Now()))
	}
	r.Moves = MovesOf(w.Ref(), r.Containers)
	r.Causes = slices.DeleteFunc(r.Causes, r.isHeldBack)
	return r
}

func (r *Resolution) noteSightings(w workload.Workload, minAge time.Duration, now time.Time) {
	var err error
	if r.firstSeen, err = record.ReadFirstSeen(w.Holder); err != nil {
		r.Add(reconcile.Warning(code.FirstSeenUnreadable, w.Ref(), "%s; every image's wait starts anew", err))
	}
	for _, c := range r.Containers {
		switch waiting := r.firstSeen[c.Name]; {
		case c.Moves() && r.Follows:
			r.firstSeen[c.Name] = waiting.WithNewest(c.Current, c.Latest, now, minAge)
		case c.Moves():
			r.firstSeen[c.Name] = waiting.With(c.Current, c.Latest, now)
		case c.State == Current && r.Follows:
			delete(r.firstSeen, c.Name) // Its tag has been moved back, so what was waiting is withdrawn.
		}
	}
}

func (r *Resolution) applyVerdict(index int, verdict gate.Verdict) {
	c := &r.Containers[index]
	r.Add(verdict.Findings...)
	c.Due = verdict.Due
	wanted := c.Latest
	switch _, refused := reconcile.FirstError(verdict.Findings); {
	case refused && verdict.Reason != gate.HeldReason:
		c.State, c.Reason = Unresolved, verdict.Reason
	case verdict.Image != "":
		c.Latest = verdict.Image
	case verdict.Held:
		c.State = Held
	default:
		c.State, c.Latest = Current, c.Current
	}
	// A trigger must not be marked as having fired for an image that is not written.
	for trigger, name := range r.TriggerImages {
		if name == wanted && c.Moves() {
			r.TriggerImages[trigger] = c.Latest
		} else if name == wanted {
			delete(r.TriggerImages, trigger)
		}
	}
}

func (r *Resolution) isHeldBack(cause Cause) bool {
	from := cause.ImageTrigger.From
	return slices.ContainsFunc(r.Containers, func(c Container) bool {
		return c.State == Held && c.Stream == from.Namespace+"/"+from.Name
	})
}

// withSightings has a plan that writes no image still store when the waiting ones were first seen.
func withSightings(p Plan, w workload.Workload, seen record.FirstSeen) Plan {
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
