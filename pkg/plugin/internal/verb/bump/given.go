package bump

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Given is the Source that sets the repositories of the images on the command line.
type Given struct{ Images image.Given }

func (Given) follows() bool { return false }

// concerns takes a tag of an unknown repository too, so that the user hears of it.
func (s Given) concerns(place *manifest.Place) bool {
	_, given := s.Images.From(place.Image)
	return given || place.Image.Repository == ""
}

func (s Given) check(files []*file) error {
	inUse := map[string]string{}
	for _, place := range placesOf(files) {
		if place.Image.Repository != "" {
			inUse[place.Image.FullName()] = place.Image.Repository
		}
	}
	for _, f := range files {
		if f.result.Outcome == reconcile.Failed {
			return errors.New(f.result.Message)
		}
		for _, mention := range f.Mentions {
			if _, given := s.Images.From(mention.Image); given && f.Malformed != nil {
				return fmt.Errorf("%s:%d names %s, but %w", f.Path, mention.Line, mention.Image.Repository, f.Malformed)
			}
		}
	}
	for _, ref := range s.Images {
		switch _, used := inUse[ref.FullName()]; {
		case len(inUse) == 0:
			return fmt.Errorf("found no place for the repository %s, or for any other", ref.Repository)
		case !used:
			return fmt.Errorf("found no place for the repository %s; the nearest is %s",
				ref.Repository, inUse[ref.Nearest(slices.Collect(maps.Keys(inUse)))])
		}
	}
	return nil
}

func (s Given) want(ctx context.Context, p *placePlan) (image.Reference, bool) {
	if p.Doubt != "" {
		return p.unclear(p.Doubt)
	}
	given, _ := s.Images.From(p.Image)
	if given.Tag == "" && !p.wantsDigest() {
		return p.unclear("it has no digest, and the image has no tag; give a tag, or pass --pin")
	}
	// The tag is asked for if there is one, so that a digest beside it can be compared.
	asked := given
	if asked.Tag != "" {
		asked.Digest = ""
	}
	found, err := p.Content.Manifest(ctx, asked)
	switch {
	case lookup.IsNotAllowed(err) && given.Digest != "":
		return given, true
	case err != nil:
		return p.failLookUp(err)
	case given.Digest != "" && given.Digest != found.Digest:
		return p.fail("tag and digest differ", reconcile.Error(code.DigestMismatch, cluster.Ref{},
			"the registry has %s as %s, not as %s", asked, found.Digest, given.Digest))
	}
	given.Digest = found.Digest
	return given, true
}
