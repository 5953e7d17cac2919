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

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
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
		var wanted name.Reference = r.repository.Tag(ref.Tag)
		if ref.Digest != "" {
			wanted = r.repository.Digest(ref.Digest)
		}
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
	ctx, cancel := r.withLimits(ctx, maxManifestBytes, errManifestTooLarge)
	defer cancel()
	loggedIn, err := r.login(ctx)
	if err != nil {
		return nil, err
	}
	options := []remote.Option{remote.WithContext(ctx), remote.WithTransport(loggedIn)}
	descriptor, err := remote.Head(wanted, options...)
	if err == nil || !shouldRetryWithGet(err) {
		return descriptor, err
	}
	manifest, err := remote.Get(wanted, options...)
	if err != nil {
		return nil, err
	}
	return &manifest.Descriptor, nil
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

// Children returns the digests of the images in the index that ref's digest names.
func (s Session) Children(ctx context.Context, ref image.Reference) ([]string, error) {
	return withCredentials(ctx, s, ref, func(r repositoryClient) ([]string, error) {
		return s.client.children.Do(r.request("@"+ref.Digest), func() ([]string, error) {
			return r.children(ctx, ref.Digest)
		})
	})
}

func (r repositoryClient) children(ctx context.Context, digest string) ([]string, error) {
	ctx, cancel := r.withLimits(ctx, maxManifestBytes, errManifestTooLarge)
	defer cancel()
	loggedIn, err := r.login(ctx)
	if err != nil {
		return nil, err
	}
	index, err := remote.Index(r.repository.Digest(digest), remote.WithContext(ctx), remote.WithTransport(loggedIn))
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	digests := make([]string, len(manifest.Manifests))
	for i, child := range manifest.Manifests {
		digests[i] = child.Digest.String()
	}
	return digests, nil
}
