package status

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
)

// wayBack says how to return a failing workload to the last template that still serves, or else to the one before.
func wayBack(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.WayBack {
	w, failure := rollout.ReadWorkload(ctx, reads, target)
	if failure != nil {
		return reconcile.WayBack{}
	}
	changes := timeline.Read(ctx, reads, w, record.Read(ctx, reads, w))
	pods, _ := rollout.ReadPods(ctx, reads, w) // Without them, no earlier template is known to serve.
	if good, serves := changes.LastServing(pods); serves {
		return changes.WayBackTo(good)
	}
	return changes.WayBack()
}

// rejectedImagesIn warns of each image that was taken back, and that another tool has put in the template again.
func rejectedImagesIn(
	ctx context.Context, reads cluster.Reader, target cluster.Object, images rollout.Data,
) (findings []reconcile.Finding) {
	if images.Step.Past.Newest.Time.IsZero() {
		return nil
	}
	w, failure := rollout.ReadWorkload(ctx, reads, target)
	if failure != nil {
		return nil
	}
	memory := record.Read(ctx, reads, w)
	if _, own := memory.LastWrite(); own {
		return nil
	}
	for _, c := range images.Containers {
		if slices.ContainsFunc(memory.RejectedImages(c.Name), func(rejected string) bool { return has(c, rejected) }) {
			findings = append(findings, reconcile.Warning(code.RejectedImageIsBack, w.Ref(),
				"container %s has %s again, which was taken back before", c.Name, c.Current).
				WithHint("change the manifest that brought it back, or every apply will"))
		}
	}
	return findings
}

// has takes a version's bare tag for the same image, as pods may tell only of one platform's digest, or of none yet.
func has(c rollout.Container, pinned string) bool {
	own, _ := image.Parse(c.Current)
	other, _ := image.Parse(pinned)
	return image.Same(c.Ran(), pinned) || own.Digest == "" && image.IsVersion(own.Tag) && own == other.Pinned("")
}

func runsRejectedImage(item Item) bool {
	return slices.ContainsFunc(
		item.Findings,
		func(f reconcile.Finding) bool { return f.Code == code.RejectedImageIsBack },
	)
}
