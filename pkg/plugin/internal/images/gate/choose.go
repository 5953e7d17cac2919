package gate

import (
	"context"
	"iter"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
)

// maxCandidates bounds the look-ups for one container.
const maxCandidates = 20

// choose returns the first candidate that is an image and is old enough.
func (p *passage) choose(ctx context.Context) (image.Reference, bool) {
	wanted, err := image.Parse(p.Wanted)
	if err != nil || wanted.Digest == "" {
		return wanted, p.passUnpinned()
	}
	tried := 0
	for candidate, err := range p.candidates(ctx, wanted) {
		switch tried++; {
		case err != nil:
			failure, reason := lookup.Failure(p.Owner, "", err)
			failure.Message = err.Error()
			return candidate, p.refuse(reason, failure)
		case tried > maxCandidates:
			return candidate, p.giveUp()
		case image.Same(candidate.String(), p.Runs):
			return candidate, candidate == wanted // A pin, or another tag, brings nothing new to wait for.
		case candidate != wanted && p.Rejected != nil && p.Rejected(candidate.String()):
		case p.Ranking != nil && p.Ranking.Policy.ChoosesTag() && p.isArtifact(ctx, candidate):
			p.note(code.NotAnImage, "passed over %s, as it is not a container image", candidate.Tag)
		case p.isOldEnough(ctx, candidate):
			return candidate, true
		}
	}
	return wanted, false
}

// giveUp is a failure unless an image is held, as there is then no telling whether one should ship.
func (p *passage) giveUp() bool {
	if p.Held {
		p.note(code.NotChecked, "gave up after %d candidates", maxCandidates)
		return false
	}
	return p.refuse("no image found", reconcile.Error(code.NotAnImage, p.Owner,
		"none of the %d highest tags is a container image that may ship", maxCandidates))
}

// passUnpinned is for an ImageStream tag that refers to a tag, and so names no digest to check.
func (p *passage) passUnpinned() bool {
	if p.Signed == nil && p.MinAge == 0 {
		p.Image = p.Wanted
		return false
	}
	about := code.SignatureNotChecked
	if p.Signed == nil {
		about = code.AgeUnknown
	}
	return p.refuse("no digest", reconcile.Error(about, p.Owner, "%s has no digest to check", p.Wanted))
}

// candidates yields wanted, and then what else the source would take, the best first.
func (p *passage) candidates(ctx context.Context, wanted image.Reference) iter.Seq2[image.Reference, error] {
	return func(yield func(image.Reference, error) bool) {
		if !yield(wanted, nil) || !p.Follows {
			return
		}
		rest := p.lowerTags(ctx, wanted)
		if p.NeedsFirstSeen() {
			rest = p.seenEarlier(ctx, wanted)
		}
		rest(yield)
	}
}

func (p *passage) lowerTags(ctx context.Context, wanted image.Reference) iter.Seq2[image.Reference, error] {
	return func(yield func(image.Reference, error) bool) {
		if p.Ranking == nil {
			return
		}
		for tag := range p.Ranking.Best() {
			if tag == wanted.Tag {
				continue
			}
			lower := image.Reference{Repository: wanted.Repository, Tag: tag}
			manifest, err := p.content.Manifest(ctx, lower)
			if !lookup.IsUnknown(err) && !yield(lower.Pinned(manifest.Digest), err) {
				return
			}
		}
	}
}

// seenEarlier leaves out what has been withdrawn since: a tag that is gone, or a digest that is.
func (p *passage) seenEarlier(ctx context.Context, wanted image.Reference) iter.Seq2[image.Reference, error] {
	return func(yield func(image.Reference, error) bool) {
		for _, sighting := range slices.Backward(p.Waiting.Seen) {
			earlier, err := image.Parse(sighting.Image)
			admitted := p.Ranking == nil || p.Ranking.Admits(earlier.Tag)
			if err != nil || earlier.Digest == wanted.Digest || earlier.Repository != wanted.Repository || !admitted {
				continue
			}
			if !p.InCluster {
				_, err = p.content.Manifest(ctx, earlier)
			}
			if !lookup.IsUnknown(err) && !yield(earlier, err) {
				return
			}
		}
	}
}
