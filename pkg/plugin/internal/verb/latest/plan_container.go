package latest

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// resolveContainer compares one container with its source, and adds what is worth saying about it.
func (r *resolution) resolveContainer(o observation, s source, options Options) rollout.Container {
	c := rollout.Container{Name: s.Name, Init: s.Init, Current: s.Image, State: s.state, Reason: s.reason}
	if s.needsPods() {
		c.Running = image.ServingDigest(o.pods, s.Name)
	}
	switch {
	case s.followsRegistry():
		c = r.fromRegistry(o, s, c, options)
	case len(s.triggers) > 0:
		c = r.fromTriggers(o, s, c)
	}
	if c.Moves() && o.memory.IsRejected(c.Name, c.Latest) && !options.Force {
		r.Add(reconcile.Note(code.ImageRejected, o.workload.Ref(),
			"container %s skips %s, which was rolled back or undone before", c.Name, c.Latest).
			WithHint("push a newer image, or pass --force"))
		c.State = rollout.Rejected
	}
	if c.Moves() && o.memory.WasUndone(c.Name, c.Latest) {
		c.State = r.respectUndo(o.workload.Ref(), c, options)
	}
	return c
}

// respectUndo lets a person's undo stand against an unattended run, and tells an attended one of it.
func (r *resolution) respectUndo(ref cluster.Ref, c rollout.Container, options Options) rollout.State {
	undone := reconcile.Warning(code.RolloutUndone, ref,
		"container %s was given %s before, and someone has taken it back", c.Name, c.Latest)
	if !options.HoldUndone {
		r.Add(undone)
		return c.State
	}
	r.Add(undone.As(reconcile.SeverityNote).WithHint("push a newer image, or run rollout-latest without --watch"))
	return rollout.Undone
}

func (r *resolution) fromRegistry(o observation, s source, c rollout.Container, options Options) rollout.Container {
	found, ref := o.lookups[s.Name], o.workload.Ref()
	c.Policy = s.policy.String()
	if found.err != nil {
		finding, reason := lookup.Failure(ref, s.Name, found.err)
		r.Add(finding)
		c.State, c.Reason = rollout.Unresolved, reason
		return c
	}
	if found.Lower != "" {
		r.Add(reconcile.Note(code.DowngradeRefused, ref,
			"container %s stays on %s, as the best tag for %s is the lower %s",
			s.Name, found.Tag, s.policy, found.Lower).
			WithHint("pass --allow-downgrade to go down"))
	}
	if found.PassedOver != "" {
		r.Add(reconcile.Note(code.TagPassedOver, ref, "container %s: passed over %s, as %s",
			s.Name, found.PassedOver, found.Why))
	}
	r.Rankings[s.Name] = &found.ranking
	c.Latest = image.Reference{Repository: s.ref.Repository, Tag: found.Tag, Digest: found.digest}.String()
	switch {
	case c.Latest == c.Current:
		c.State = rollout.Current
	case s.ref.Digest != "" || found.Tag != s.ref.FollowedTag():
		c.State = rollout.Behind
	default:
		c.State = unpinnedState(image.RunningDigests(o.pods, s.Name), found, options)
		if apierrors.IsForbidden(o.podsErr) {
			r.Add(reconcile.NotChecked(ref, "what its pods run", o.podsErr).
				WithHint("the tag is pinned, as it is when there are no pods"))
		} else if o.podsErr != nil {
			// Pinning on a passing failure would restart pods that may be up to date.
			r.Add(reconcile.Failure(ref, o.podsErr))
			c.State, c.Reason = rollout.Unresolved, "pods unknown"
		}
	}
	return c
}

// unpinnedState judges a bare tag by what the pods run. An empty digest is a pod that does not say.
func unpinnedState(running []string, found answer, options Options) rollout.State {
	outdated := func(digest string) bool {
		return digest != "" && digest != found.digest && !slices.Contains(found.children, digest)
	}
	switch {
	case slices.ContainsFunc(running, outdated):
		return rollout.Behind
	case len(running) == 0 || slices.Contains(running, "") || options.Pin || options.Force:
		return rollout.Unpinned
	default:
		return rollout.Current
	}
}
