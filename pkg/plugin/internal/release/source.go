package release

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// source is the verb's ship.Source.
type source struct {
	Options
	answers *lookup.Answers
}

// match is a container that is from the repository of one of the images.
type match struct {
	workload.Container
	// own is the container's image, and given the one to release.
	own, given image.Reference
}

func (o Options) matches(w workload.Workload) (matches []match) {
	for _, c := range w.Containers {
		own, err := image.Parse(c.Image)
		if given, released := o.Images.from(own); err == nil && released && o.Containers.Selects(c.Name) {
			matches = append(matches, match{Container: c, own: own, given: given})
		}
	}
	return matches
}

func (s source) resolve(ctx context.Context, reads cluster.Reader, w workload.Workload) (r ship.Resolution) {
	matches := s.matches(w)
	if len(matches) == 0 {
		r.Skipped = "not its image"
		r.Add(reconcile.Warning(code.NotUsingImage, w.Ref(), "none of its containers is from a released repository"))
		return r
	}
	var pods []corev1.Pod
	if slices.ContainsFunc(matches, func(m match) bool { return m.own.Digest == "" || m.own.IsShort() }) {
		pods = r.ReadPods(ctx, reads, w)
	}
	images := s.answers.Settled(ctx, reads, w)
	for _, m := range matches {
		if s.Exempt(&r, w, m.Container) {
			continue
		}
		warning, elsewhere := lookup.PulledElsewhere(w.Ref(), pods, m.Name, m.own)
		if elsewhere && s.answers.AssumesDockerHub(m.own) {
			r.Add(warning)
			r.LeaveAlone(m.Container, "not from Docker Hub")
			continue
		}
		s.Assign(&r, w, m.Container, s.pin(ctx, images, m), pods)
	}
	return r
}

// pin returns the given image with its digest, as the container spells the repository.
// A failure names no workload, so that it is said once however many it affects.
func (s source) pin(ctx context.Context, images lookup.Registry, m match) ship.Wanted {
	wanted := image.Reference{Repository: m.own.Repository, Tag: m.given.Tag, Digest: m.given.Digest}
	if s.answers.None {
		return ship.Wanted{Image: wanted}
	}
	asked := m.given
	if asked.Tag != "" {
		asked.Digest = ""
	}
	manifest, err := images.Manifest(ctx, asked)
	if err != nil {
		failure, reason := lookup.Failure(cluster.Ref{}, m.Name, err)
		failure.Message = err.Error()
		return ship.Wanted{Failure: &failure, Reason: reason}
	}
	if wanted.Digest != "" && wanted.Digest != manifest.Digest {
		failure := reconcile.Error(code.DigestMismatch, cluster.Ref{},
			"the registry has %s as %s, not as %s", asked, manifest.Digest, wanted.Digest).
			WithHint("if the tag has moved on, give the digest without it")
		return ship.Wanted{Failure: &failure, Reason: "tag and digest differ"}
	}
	wanted.Digest = manifest.Digest
	return ship.Wanted{Image: wanted}
}
