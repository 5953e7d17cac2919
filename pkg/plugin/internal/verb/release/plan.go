package release

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

func resolve(o observation, order rollout.Order, access lookup.Access) (r rollout.Resolution) {
	w := o.Workload
	if len(o.matches) == 0 {
		r.Skipped = "not its image"
		r.Add(reconcile.Warning(code.NotUsingImage, w.Ref(), "none of its containers is from a released repository"))
		return r
	}
	r.AddPodsError(w, o.podsErr)
	for _, m := range o.matches {
		wanted := m.wanted()
		warning, elsewhere := lookup.PulledElsewhere(w.Ref(), o.Pods, m.Name, m.own)
		switch {
		case elsewhere && access.AssumesDockerHub(m.own):
			r.Add(warning)
			r.LeaveAlone(m.Container, "not from Docker Hub")
		// An image that is known to be wrong fails the release, even where it would not be written.
		case wanted.Failure != nil && (m.err == nil || lookup.IsUnknown(m.err)), !order.Exempt(&r, w, m.Container):
			order.Assign(&r, o.Present, m.Container, wanted)
		}
	}
	return r
}

// wanted returns the given image with its digest, as the container spells the repository.
// A failure names no workload, so that it is said once however many it affects.
func (m match) wanted() rollout.Wanted {
	if m.err != nil {
		failure, reason := lookup.Failure(cluster.Ref{}, m.Name, m.err)
		failure.Message = m.err.Error()
		if m.respelt != "" {
			failure = failure.WithHint("did you mean %s:%s?", m.given.Repository, m.respelt)
		}
		return rollout.Wanted{Failure: &failure, Reason: reason}
	}
	if m.given.Digest != "" && m.given.Digest != m.digest {
		failure := reconcile.Error(code.DigestMismatch, cluster.Ref{},
			"the registry has %s as %s, not as %s", m.given.Pinned(""), m.digest, m.given.Digest).
			WithHint("if the tag has moved on, give the digest without it")
		return rollout.Wanted{Failure: &failure, Reason: "tag and digest differ"}
	}
	return rollout.Wanted{Image: image.Reference{Repository: m.own.Repository, Tag: m.given.Tag, Digest: m.digest}}
}
