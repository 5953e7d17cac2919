package registry

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

const maxManifestBytes = 4 << 20

var errManifestTooLarge = limitError("its manifest is larger than 4 MiB")

// Manifest is what a tag points to.
type Manifest struct {
	// Digest is that of the index, for a multi-architecture image.
	Digest string
	Index  bool
}

// Manifest looks up ref's digest if it has one, and otherwise what its tag points to now.
func (s Session) Manifest(ctx context.Context, ref image.Reference) (Manifest, error) {
	return withCredentials(ctx, s, ref, func(r repositoryClient) (Manifest, error) {
		wanted := r.named(ref)
		return s.client.manifests.Do(r.request(":"+wanted.Identifier()), func() (Manifest, error) {
			descriptor, err := r.describe(ctx, wanted)
			if err != nil {
				return Manifest{}, err
			}
			if descriptor.Size > maxManifestBytes {
				return Manifest{}, errManifestTooLarge
			}
			return Manifest{Digest: descriptor.Digest.String(), Index: descriptor.MediaType.IsIndex()}, nil
		})
	})
}

// describe tries HEAD first, which Docker Hub does not count as a pull.
func (r repositoryClient) describe(ctx context.Context, wanted name.Reference) (*v1.Descriptor, error) {
	return fetch(ctx, r, errManifestTooLarge, func(options ...remote.Option) (*v1.Descriptor, error) {
		descriptor, err := remote.Head(wanted, options...)
		if err == nil || !shouldRetryWithGet(err) {
			return descriptor, err
		}
		manifest, err := remote.Get(wanted, options...)
		if err != nil {
			return nil, err
		}
		return &manifest.Descriptor, nil
	})
}

// shouldRetryWithGet reports whether a failed HEAD may only mean that the registry serves HEAD badly.
func shouldRetryWithGet(err error) bool {
	var reply *transport.Error
	if errors.As(err, &reply) {
		unsupported := []int{
			http.StatusBadRequest,
			http.StatusNotFound,
			http.StatusMethodNotAllowed,
			http.StatusNotImplemented,
		}
		return slices.Contains(unsupported, reply.StatusCode)
	}
	var noReply *url.Error
	return !errors.As(err, &noReply)
}
