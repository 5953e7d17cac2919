package lookup

import (
	"context"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/registry"
)

// firstAnswers holds the digest that each tag had when a run first asked, by its full name.
type firstAnswers struct{ digests sync.Map }

// settled still asks with each workload's own credentials, so that an answer reaches only those who could get it.
type settled struct {
	Registry
	first *firstAnswers
}

func (s settled) Manifest(ctx context.Context, ref image.Reference) (registry.Manifest, error) {
	manifest, err := s.Registry.Manifest(ctx, ref)
	if err != nil || ref.Digest != "" {
		return manifest, err
	}
	first, _ := s.first.digests.LoadOrStore(ref.FullName()+":"+ref.Tag, manifest.Digest)
	if first == manifest.Digest {
		return manifest, nil
	}
	return s.Registry.Manifest(ctx, ref.Pinned(first.(string)))
}
