package promote

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// promotion works out the images of one workload from those of its namesake.
type promotion struct {
	*rollout.Resolution
	namesake namesake
	target   cluster.Ref
	// from names the namesake's place.
	from string
	// images answers for the target. The source's registry is never asked.
	images lookup.Registry
	force  bool
}

// want returns the tag and digest that the namesake runs, in the container's own repository.
func (p promotion) want(ctx context.Context, c workload.Container) rollout.Wanted {
	theirs, known := p.namesake.running[c.Name]
	own, err := image.Parse(c.Image)
	switch {
	case p.namesake.unhealthy != "":
		return p.unhealthy("%s", p.namesake.unhealthy)
	case !known:
		return p.unhealthy("container %s has no digest, and no pod says which one it runs", c.Name)
	case err != nil:
		failure := reconcile.Error(code.InvalidImage, p.target, "container %s: %s", c.Name, err)
		return rollout.Wanted{Failure: &failure, Reason: "bad image name"}
	}
	wanted := image.Reference{Repository: own.Repository, Tag: theirs.FollowedTag()}
	digest, single := p.digestOf(ctx, c, wanted, theirs)
	if !single {
		return p.unhealthy("its pods run %d digests in container %s", len(theirs.imageIDs), c.Name)
	}
	wanted.Digest = digest
	if rollout.HasImage(c, wanted) {
		return rollout.Wanted{Image: wanted}
	}
	if p.namesake.crashed != "" && !p.force {
		refused := p.unhealthy("%s", p.namesake.crashed)
		refused.Failure.Hint = "wait until it has been up for longer, or pass --force"
		return refused
	}
	return p.ifPresent(ctx, c, wanted, theirs)
}

func (p promotion) unhealthy(format string, args ...any) rollout.Wanted {
	failure := reconcile.Error(code.SourceUnhealthy, p.target,
		"its namesake in %s cannot be promoted: %s", p.from, fmt.Sprintf(format, args...))
	return rollout.Wanted{Failure: &failure, Reason: "source not healthy"}
}

// digestOf prefers an index to the image of one platform, which is all that some runtimes report for a bare tag.
func (p promotion) digestOf(
	ctx context.Context, c workload.Container, tag image.Reference, theirs running,
) (digest string, single bool) {
	digest = image.DigestOf(theirs.imageIDs[0])
	if theirs.Digest != "" {
		return digest, len(theirs.imageIDs) == 1
	}
	exact := lookup.Restore(ctx, p.images, image.Earlier{Image: tag.String(), Ran: theirs.imageIDs})
	digest = cmp.Or(exact.Digest, digest)
	if exact.Caveat == code.RestoredOnePlatform {
		p.Add(reconcile.Warning(exact.Caveat, p.target,
			"container %s gets the image of one platform, as no index was found that holds it", c.Name))
	}
	if len(theirs.imageIDs) == 1 {
		return digest, true
	}
	manifest, err := p.images.Manifest(ctx, tag.Pinned(digest))
	uncovered := func(id string) bool { return !lookup.Covers(ctx, p.images, tag, manifest, image.DigestOf(id)) }
	return digest, err == nil && !slices.ContainsFunc(theirs.imageIDs, uncovered)
}

// ifPresent checks that the target's repository has the digest. For the source's own, its pods are proof enough.
func (p promotion) ifPresent(
	ctx context.Context, c workload.Container, wanted image.Reference, theirs running,
) rollout.Wanted {
	sameRepository := wanted.FullName() == theirs.FullName()
	// A short name may mean another registry to a node than the one that is asked here.
	pulled, _ := image.Parse(theirs.imageIDs[0])
	pulledElsewhere := wanted.IsShort() && (theirs.Digest != "" || pulled.FullName() != wanted.FullName())
	_, err := p.images.Manifest(ctx, wanted)
	switch {
	case err == nil:
	case lookup.IsUnknown(err) && (!sameRepository || !pulledElsewhere):
		failure := reconcile.Error(code.DigestMissing, p.target,
			"container %s: %s does not have %s", c.Name, wanted.Repository, wanted.Digest).
			WithHint("copy the image there in a way that keeps its digest, as crane copy does")
		return rollout.Wanted{Failure: &failure, Reason: "digest missing"}
	case !sameRepository:
		failure, reason := lookup.Failure(p.target, c.Name, err)
		return rollout.Wanted{Failure: &failure, Reason: reason}
	default:
		p.Add(reconcile.Note(code.NotChecked, cluster.Ref{},
			"could not check that %s still has the image: %s", wanted.Repository, err))
	}
	return rollout.Wanted{Image: wanted}
}
