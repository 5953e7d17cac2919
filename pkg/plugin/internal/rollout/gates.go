package rollout

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// passGates returns a resolution with only the moves that may ship. One that takes a run back is never held.
func (s *site) passGates(ctx context.Context, reads cluster.Reader, w workload.Workload, r Resolution) Resolution {
	gates := s.options.Gates
	_, broken := reconcile.FirstError(r.Findings)
	if s.options.Content == nil || r.Reversal != nil || broken || !r.HasMoves() && !gates.NeedsFirstSeen() {
		return r
	}
	content := s.options.Content(ctx, reads, w)
	memory := sync.OnceValue(func() record.Memory { return record.Read(ctx, reads, w) })
	pods := sync.OnceValues(func() ([]corev1.Pod, error) { return ReadPods(ctx, reads, w) })
	request := func(c Container) gate.Request {
		return gate.Request{
			Owner:   w.Ref(),
			Place:   "container " + c.Name,
			Runs:    c.Ran(),
			Wanted:  c.Latest,
			Follows: r.Follows,
			Ranking: r.Rankings[c.Name],
			Rejected: func(name string) bool {
				return memory().IsRejected(c.Name, name) || r.HoldUndone && memory().WasUndone(c.Name, name)
			},
			Waiting:   r.FirstSeen[c.Name],
			Misfit:    gate.Placement{Reads: reads, Workload: w, Pods: pods}.Misfit,
			InCluster: c.Stream != "",
		}
	}
	if gates.NeedsFirstSeen() {
		for i, c := range r.Containers {
			if c.Moves() && r.Rankings[c.Name] != nil {
				r.applyGate(i, gates.PassOverArtifacts(ctx, content, request(c)))
			}
		}
		r.noteFirstSeen(w, gates.MinAge, s.options.Now())
	}
	for i, c := range r.Containers {
		if c.Moves() {
			r.applyGate(i, gates.Pass(ctx, content, request(c), s.options.Now()))
		}
	}
	r.holdForBareTag(w.Ref())
	r.Causes = slices.DeleteFunc(r.Causes, r.isHeldBack)
	return r
}

// holdForBareTag starts no new pods while a container's own tag leads to a held image, which they would pull.
func (r *Resolution) holdForBareTag(owner cluster.Ref) {
	bare := slices.IndexFunc(r.Containers, func(c Container) bool {
		current, _ := image.Parse(c.Current)
		held, _ := image.Parse(c.Latest)
		return c.State == Held && current.Digest == "" && current.FollowedTag() == held.Tag
	})
	if bare < 0 || !r.Restart && !r.HasMoves() {
		return
	}
	r.Add(reconcile.Note(code.TooYoung, owner,
		"nothing is rolled out, as new pods would pull the held image of container %s by its tag",
		r.Containers[bare].Name))
	r.Restart = false
	for i, c := range r.Containers {
		if c.Moves() {
			r.applyGate(i, gate.Verdict{Held: true, Due: r.Containers[bare].Due})
		}
	}
}

func (r *Resolution) applyGate(index int, decision gate.Verdict) {
	c := &r.Containers[index]
	r.Add(decision.Findings...)
	c.Due = decision.Due
	wanted := c.Latest
	switch _, refused := reconcile.FirstError(decision.Findings); {
	case refused && decision.Reason != gate.HeldReason:
		c.State, c.Reason = Unresolved, decision.Reason
	case decision.Image != "":
		c.Latest = decision.Image
	case decision.Held:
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

// noteFirstSeen starts the wait of each image that is new to the workload.
func (r *Resolution) noteFirstSeen(w workload.Workload, minAge time.Duration, now time.Time) {
	var err error
	if r.FirstSeen, err = gate.ReadFirstSeen(w.Holder); err != nil {
		r.Add(reconcile.Warning(code.FirstSeenUnreadable, w.Ref(), "%s; every image's wait starts anew", err))
	}
	for _, c := range r.Containers {
		// The wait of a tag that someone has tried to release is none of a follower's business.
		followed := func(name string) bool {
			ref, _ := image.Parse(name)
			return r.Rankings[c.Name] == nil || r.Rankings[c.Name].Covers(ref.Tag)
		}
		switch waiting := r.FirstSeen[c.Name]; {
		case c.Moves() && r.Follows:
			r.FirstSeen[c.Name] = waiting.With(c.Current, c.Latest, now).UpTo(c.Latest, followed, minAge)
		case c.Moves():
			r.FirstSeen[c.Name] = waiting.With(c.Current, c.Latest, now)
		case c.State == Current && r.Follows:
			r.FirstSeen[c.Name] = waiting.Without(followed) // Its tag has been moved back.
		}
	}
}
