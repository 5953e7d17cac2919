package gate

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
)

// isArtifact is true only for what is known not to be a container image, where one is needed.
func (p *passage) isArtifact(ctx context.Context, ref image.Reference) bool {
	if p.ForArtifact {
		return false
	}
	document, err := p.content.Document(ctx, ref)
	return err == nil && !lookup.IsImage(document)
}

// isRunnable lets an image pass wherever the answer cannot be told.
func (p *passage) isRunnable(ctx context.Context, ref image.Reference) bool {
	if p.Force || p.ForArtifact {
		return true
	}
	const hint = "if that is wrong, pass --force"
	document, err := p.content.Document(ctx, ref)
	if err == nil && !lookup.IsImage(document) {
		return p.refuse("not an image",
			reconcile.Error(code.NotAnImage, p.Owner, "%s is not a container image", ref).WithHint(hint))
	}
	var platforms []image.Platform
	if err == nil && p.Misfit != nil {
		platforms, err = lookup.Platforms(ctx, p.content, ref, document)
	}
	if err != nil && !p.InCluster && !lookup.IsNotAllowed(err) {
		p.note(code.NotChecked, "could not check that the image can run: %s", err)
	}
	if len(platforms) == 0 {
		return true
	}
	needed, err := p.Misfit(ctx, platforms)
	// Few users may list nodes, so that is worth a word only for an image that most nodes cannot run.
	if err != nil && !slices.Contains(platforms, image.Platform{OS: "linux", Architecture: "amd64"}) {
		p.note(code.NotChecked, "could not check that its nodes can run an image for %s: %s", list(platforms), err)
	}
	if needed == "" {
		return true
	}
	return p.refuse("wrong platform", reconcile.Error(code.PlatformMissing, p.Owner,
		"%s is built for %s, and its pods run on %s", ref, list(platforms), needed).WithHint(hint))
}

func list(platforms []image.Platform) string {
	names := sets.New[string]()
	for _, platform := range platforms {
		names.Insert(platform.String())
	}
	return reconcile.Some(sets.List(names))
}
