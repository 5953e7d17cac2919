package rollout

import (
	"context"
	"slices"
	"sync"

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
func (p planner) passGates(ctx context.Context, reads cluster.Reader, w workload.Workload, r Resolution) Resolution {
	gates := p.options.Gates
	_, broken := reconcile.FirstError(r.Findings)
	if p.options.Content == nil || r.Undo != nil || broken || len(r.Moves) == 0 && !gates.NeedsFirstSeen() {
		return r
	}
	content := p.options.Content(ctx, reads, w)
	memory := sync.OnceValue(func() record.Memory { return record.Read(ctx, reads, w) })
	pods := sync.OnceValues(func() ([]corev1.Pod, error) { return ReadPods(ctx, reads, w) })
	request := func(c Container) gate.Request {
		return gate.Request{
			Owner:   w.Ref(),
			Place:   "container " + c.Name,
			Runs:    c.ran(),
			Wanted:  c.Latest,
			Follows: r.Follows,
			Ranking: r.Rankings[c.Name],
			Rejected: func(name string) bool {
				return memory().IsRejected(c.Name, name) || r.HoldUndone && memory().WasUndone(c.Name, name)
			},
			Waiting:   r.firstSeen[c.Name],
			Misfit:    gate.Placement{Reads: reads, Workload: w, Pods: pods}.Misfit,
			InCluster: c.Stream != "",
		}
	}
	if gates.NeedsFirstSeen() {
		for i, c := range r.Containers {
			if c.Moves() && r.Rankings[c.Name] != nil {
				r.applyVerdict(i, gates.PassOverArtifacts(ctx, content, request(c)))
			}
		}
		r.noteSightings(w, gates.MinAge, p.options.Now())
	}
	for i, c := range r.Containers {
		if c.Moves() {
			r.applyVerdict(i, gates.Pass(ctx, content, request(c), p.options.Now()))
		}
	}
	r.holdForBareTag(w.Ref())
	r.Moves = MovesOf(w.Ref(), r.Containers)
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
	if bare < 0 || !r.Restart && !slices.ContainsFunc(r.Containers, Container.Moves) {
		return
	}
	r.Add(reconcile.Note(code.TooYoung, owner,
		"nothing is rolled out, as new pods would pull the held image of container %s by its tag",
		r.Containers[bare].Name))
	r.Restart = false
	for i, c := range r.Containers {
		if c.Moves() {
			r.applyVerdict(i, gate.Verdict{Held: true, Due: r.Containers[bare].Due})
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
