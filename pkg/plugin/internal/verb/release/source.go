package release

import (
	"context"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// source is the verb's rollout.Source.
type source struct {
	Options
	answers *lookup.Answers
}

// match is a container that is from the repository of one of the images.
type match struct {
	workload.Container
	// own is the container's image, and given the one to release.
	own, given image.Reference
	// digest is what the registry says of given, unless it fails with err.
	digest string
	err    error
	// respelt is a tag that the registry has, and that differs from an unknown one only by a leading v.
	respelt string
}

func (o Options) matches(w workload.Workload) (matches []match) {
	for _, c := range w.Containers {
		own, err := image.Parse(c.Image)
		if given, released := o.Images.From(own); err == nil && released && o.Containers.Selects(c.Name) {
			matches = append(matches, match{Container: c, own: own, given: given})
		}
	}
	return matches
}

// observation is everything that a resolution is made from.
type observation struct {
	rollout.Present
	matches []match
	podsErr error
}

func (s source) resolve(ctx context.Context, reads cluster.Reader, w workload.Workload) rollout.Resolution {
	o := observation{Present: rollout.Present{Workload: w}, matches: s.matches(w)}
	images := s.answers.Settled(ctx, reads, w)
	for i, m := range o.matches {
		o.matches[i].digest, o.matches[i].err = s.lookUp(ctx, images, m.given)
		if lookup.IsUnknown(o.matches[i].err) {
			o.matches[i].respelt = respell(ctx, images, m.given)
		}
	}
	if slices.ContainsFunc(o.matches, func(m match) bool { return m.own.Digest == "" || m.own.IsShort() }) {
		o.Pods, o.podsErr = rollout.ReadPods(ctx, reads, w)
	}
	if slices.ContainsFunc(o.matches, func(m match) bool { return !rollout.HasImage(m.Container, m.wanted().Image) }) {
		o.Memory = record.Read(ctx, reads, w)
	}
	return resolve(o, s.Order, s.answers.Access)
}

// lookUp asks for the tag if there is one, so that a digest beside it can be compared.
func (s source) lookUp(ctx context.Context, images lookup.Registry, given image.Reference) (digest string, _ error) {
	if s.answers.None {
		return given.Digest, nil
	}
	if given.Tag != "" {
		given.Digest = ""
	}
	manifest, err := images.Manifest(ctx, given)
	return manifest.Digest, err
}

func respell(ctx context.Context, images lookup.Registry, given image.Reference) string {
	tag, hadPrefix := strings.CutPrefix(given.Tag, "v")
	if !hadPrefix {
		tag = "v" + tag
	}
	if !image.IsNumbered(given.Tag) {
		return ""
	}
	if _, err := images.Manifest(ctx, image.Reference{Repository: given.Repository, Tag: tag}); err != nil {
		return ""
	}
	return tag
}
