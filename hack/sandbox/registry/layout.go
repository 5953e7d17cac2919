package registry

import (
	"cmp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Load pushes the contents of an OCI layout to a repository, each under the tag that it was pulled by.
// A registry that has the referrers API gets no fallback tags.
func (r *Registry) Load(dir, repository string) error {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return err
	}
	for _, entry := range manifest.Manifests {
		pulled := entry.Annotations["org.opencontainers.image.ref.name"]
		tag := pulled[strings.LastIndex(pulled, ":")+1:]
		to := repository + ":" + tag
		if r.options.Referrers && entry.MediaType.IsIndex() && strings.HasPrefix(tag, "sha256-") {
			to = repository + "@" + entry.Digest.String()
		}
		var content remote.Taggable
		if content, err = index.Image(entry.Digest); entry.MediaType.IsIndex() {
			content, err = index.ImageIndex(entry.Digest)
		}
		ref, refErr := name.ParseReference(to)
		if err := cmp.Or(err, refErr); err != nil {
			return err
		}
		if err := remote.Push(ref, content, r.direct()); err != nil {
			return err
		}
	}
	return nil
}
