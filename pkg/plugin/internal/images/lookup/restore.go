package lookup

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
)

// Restored is the image that a rollback or an undo writes to one container.
type Restored struct {
	Image string
	// Digest is that of the image, where it is known.
	Digest string
	// Caveat, if set, is the code of a way in which the image may not be exactly what ran.
	Caveat code.Code
}

// maxTagsSearched bounds the search for the index that an image of one platform belongs to.
const maxTagsSearched = 25

// Restore works out how to name what ran before. The earlier spelling is kept if it still names that,
// so that the pods which run it stay. Otherwise it gets a digest that its repository is known to have.
func Restore(ctx context.Context, images Registry, back image.Earlier) Restored {
	ref, err := image.Parse(back.Image)
	if err != nil || ref.Digest != "" {
		return Restored{Image: back.Image, Digest: ref.Digest}
	}
	if len(back.Ran) == 0 {
		return Restored{Image: back.Image, Caveat: code.RestoredMovingTag}
	}
	pinned := func(digest string, caveat code.Code) Restored {
		return Restored{Image: ref.Pinned(digest).String(), Digest: digest, Caveat: caveat}
	}
	tag, tagErr := images.Manifest(ctx, ref.Pinned(""))
	if tagErr == nil && Covers(ctx, images, ref, tag, image.DigestOf(back.Ran[0])) {
		return Restored{Image: back.Image, Digest: tag.Digest}
	}
	for _, id := range back.Ran {
		digest := image.DigestOf(id)
		manifest, err := images.Manifest(ctx, ref.Pinned(digest))
		switch {
		case err == nil && !manifest.Index && tag.Index:
			if index, found := findIndex(ctx, images, ref, digest, back.Ran); found {
				return pinned(index, "")
			}
			return pinned(digest, code.RestoredOnePlatform)
		case err == nil, !IsUnknown(err) && pulledFrom(id, ref):
			return pinned(digest, "")
		}
	}
	return Restored{Image: back.Image, Caveat: code.RestoredMovingTag}
}

// IsGone reports whether a registry says that it lacks an image. A short name may mean another registry to a node.
func IsGone(ctx context.Context, images Registry, name string) bool {
	ref, err := image.Parse(name)
	if err != nil || ref.IsShort() {
		return false
	}
	_, err = images.Manifest(ctx, ref)
	return IsUnknown(err)
}

// Covers reports whether a manifest is the one with a digest, or an index that holds it.
func Covers(ctx context.Context, images Registry, ref image.Reference, manifest registry.Manifest, digest string) bool {
	if manifest.Digest == digest || !manifest.Index {
		return manifest.Digest == digest
	}
	children, _ := images.Children(ctx, ref.Pinned(manifest.Digest))
	return slices.Contains(children, digest)
}

// findIndex looks among what other pods reported, and then among the last tags. A registry cannot be asked for it.
func findIndex(ctx context.Context, images Registry, ref image.Reference, digest string, ran []string) (string, bool) {
	var candidates []image.Reference
	for _, id := range ran {
		candidates = append(candidates, ref.Pinned(image.DigestOf(id)))
	}
	tags, _ := images.Tags(ctx, ref)
	tags = slices.Sorted(slices.Values(tags))
	for _, tag := range slices.Backward(tags[max(len(tags)-maxTagsSearched, 0):]) {
		candidates = append(candidates, image.Reference{Repository: ref.Repository, Tag: tag})
	}
	for _, candidate := range candidates {
		manifest, err := images.Manifest(ctx, candidate)
		if err == nil && manifest.Index && Covers(ctx, images, ref, manifest, digest) {
			return manifest.Digest, true
		}
	}
	return "", false
}

// pulledFrom reports whether a node says that it got an image from ref's repository.
func pulledFrom(imageID string, ref image.Reference) bool {
	pulled, err := image.Parse(imageID)
	return err == nil && pulled.SameRepository(ref)
}
