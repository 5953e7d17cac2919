package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

var errBlobTooLarge = limitError("its configuration or signature is larger than 4 MiB")

// Document is a manifest or an index.
type Document struct {
	// Digest is that of the document itself.
	Digest       string            `json:"-"`
	MediaType    types.MediaType   `json:"mediaType"`
	ArtifactType string            `json:"artifactType"`
	Annotations  map[string]string `json:"annotations"`
	// Manifests is set in an index, and Config and Layers in a manifest.
	Manifests []v1.Descriptor `json:"manifests"`
	Config    v1.Descriptor   `json:"config"`
	Layers    []v1.Descriptor `json:"layers"`
}

// Document fetches what ref's digest, or else its tag, names. Docker Hub counts that as a pull.
func (s Session) Document(ctx context.Context, ref image.Reference) (Document, error) {
	return withCredentials(ctx, s, ref, func(r repositoryClient) (Document, error) {
		return r.document(ctx, r.named(ref))
	})
}

func (r repositoryClient) named(ref image.Reference) name.Reference {
	if ref.Digest != "" {
		return r.repository.Digest(ref.Digest)
	}
	return r.repository.Tag(ref.Tag)
}

func (r repositoryClient) document(ctx context.Context, wanted name.Reference) (Document, error) {
	return r.client.documents.Do(r.request(":"+wanted.Identifier()), func() (Document, error) {
		return fetch(ctx, r, errManifestTooLarge, func(options ...remote.Option) (document Document, _ error) {
			reply, err := remote.Get(wanted, options...)
			if err != nil {
				return document, err
			}
			if err := json.Unmarshal(reply.Manifest, &document); err != nil {
				return Document{}, fmt.Errorf("reading the manifest: %w", err)
			}
			document.MediaType = cmp.Or(document.MediaType, reply.MediaType)
			document.Digest = reply.Digest.String()
			return document, nil
		})
	})
}

// Children returns the digests of the images in the index that ref's digest names.
func (s Session) Children(ctx context.Context, ref image.Reference) (digests []string, _ error) {
	index, err := s.Document(ctx, ref)
	for _, child := range index.Manifests {
		digests = append(digests, child.Digest.String())
	}
	return digests, err
}

// Blob fetches a configuration or a signature, and checks it against ref's digest.
func (s Session) Blob(ctx context.Context, ref image.Reference) ([]byte, error) {
	return withCredentials(ctx, s, ref, func(r repositoryClient) ([]byte, error) {
		return s.client.blobs.Do(r.request("@"+ref.Digest), func() ([]byte, error) {
			return fetch(ctx, r, errBlobTooLarge, func(options ...remote.Option) ([]byte, error) {
				layer, err := remote.Layer(r.repository.Digest(ref.Digest), options...)
				if err != nil {
					return nil, err
				}
				body, err := layer.Compressed()
				if err != nil {
					return nil, err
				}
				defer func() { _ = body.Close() }()
				return io.ReadAll(body)
			})
		})
	})
}

// Referrers lists what refers to ref's digest, by the referrers API and by its fallback tag.
// A registry that has the API may still have been given that tag by a copy.
func (s Session) Referrers(ctx context.Context, ref image.Reference) ([]v1.Descriptor, error) {
	byAPI, err := withCredentials(ctx, s, ref, func(r repositoryClient) ([]v1.Descriptor, error) {
		return s.client.referrers.Do(r.request("@"+ref.Digest), func() ([]v1.Descriptor, error) {
			return fetch(ctx, r, errManifestTooLarge, func(options ...remote.Option) ([]v1.Descriptor, error) {
				index, err := remote.Referrers(r.repository.Digest(ref.Digest), options...)
				if err != nil {
					return nil, err
				}
				manifest, err := index.IndexManifest()
				if err != nil {
					return nil, err
				}
				return manifest.Manifests, nil
			})
		})
	})
	tag := image.Reference{Repository: ref.Repository, Tag: strings.Replace(ref.Digest, ":", "-", 1)}
	byTag, tagErr := s.Document(ctx, tag)
	if failure, answered := errors.AsType[*Error](tagErr); answered && failure.Code == code.UnknownTag {
		tagErr = nil
	}
	all := slices.Clone(byAPI)
	for _, referrer := range byTag.Manifests {
		if !slices.ContainsFunc(byAPI, func(known v1.Descriptor) bool { return known.Digest == referrer.Digest }) {
			all = append(all, referrer)
		}
	}
	return all, cmp.Or(err, tagErr)
}

// fetch gives one look-up its login, its time and its limit on size.
func fetch[T any](
	ctx context.Context, r repositoryClient, tooLarge error, get func(...remote.Option) (T, error),
) (none T, _ error) {
	ctx, cancel := r.withLimits(ctx, maxManifestBytes, tooLarge)
	defer cancel()
	loggedIn, err := r.login(ctx)
	if err != nil {
		return none, err
	}
	return get(remote.WithContext(ctx), remote.WithTransport(loggedIn))
}
