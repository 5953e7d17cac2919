package lookup

import (
	"context"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
)

// firstAnswers holds the digest of each tag, and the tags of each repository, as they were when a run first asked.
type firstAnswers struct{ digests, tags sync.Map }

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

func (s settled) Tags(ctx context.Context, ref image.Reference) ([]string, error) {
	tags, err := s.Registry.Tags(ctx, ref)
	if err != nil {
		return nil, err
	}
	first, _ := s.first.tags.LoadOrStore(ref.FullName(), tags)
	return first.([]string), nil
}
