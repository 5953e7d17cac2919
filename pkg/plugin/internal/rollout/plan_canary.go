package rollout

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/canary"
)

// shipsImages picks a step that moves forwards to another image.
func (s Step) shipsImages() bool { return s.Action == Write && s.Reversal == nil && s.HasMoves() }

// planCanaries gives a canary to each Deployment that is to get an image, and has pods.
func (s *site) planCanaries(ctx context.Context, drafts []*draft) {
	concurrent.Each(drafts, s.options.Concurrency, func(_ int, d *draft) {
		switch w := d.workload; {
		case !s.options.Canary.IsSet() || !d.shipsImages():
		case !w.Is(cluster.Deployments):
			d.Add(reconcile.Note(code.NoCanary, cluster.Ref{},
				"a %s can have no canary, so it goes after those of the Deployments", w.GetKind()))
		case workload.WantsNoPods(w.Object):
			d.Add(
				reconcile.Note(code.NoCanary, d.Target, "it has no pods for a canary to stand beside, so it gets none"),
			)
		default:
			findings := canary.Inspect(ctx, s.reads, w)
			d.Add(findings...)
			if refusal, refused := reconcile.FirstError(findings); refused {
				d.decline(refusal)
				return
			}
			d.CanaryPods = s.options.Canary.atLeast(workload.WantedPods(w.Object))
			d.Add(reconcile.Note(code.Canary, cluster.Ref{},
				"a canary comes first, whose pods take real traffic (%d extra)", d.CanaryPods))
		}
	})
}

// requireACanary refuses a run that would ship with none, unless it is finishing one that was cut short.
// Under --watch, a plan has only some of the workloads.
func requireACanary(drafts []*draft, options Options) {
	images := imagesToShip(drafts)
	triesOrHasTried := func(d *draft) bool {
		hasImage := slices.ContainsFunc(d.Containers, func(c Container) bool {
			return c.State == Current && image.Among(images, c.Current)
		})
		return d.CanaryPods > 0 || d.refusesRun() || hasImage && d.workload.Is(cluster.Deployments) && d.TriesImages
	}
	if !options.Canary.IsSet() || options.Watching || slices.ContainsFunc(drafts, triesOrHasTried) {
		return
	}
	for _, d := range drafts {
		if d.shipsImages() {
			d.Findings = slices.DeleteFunc(
				d.Findings,
				func(f reconcile.Finding) bool { return f.Code == code.NoCanary },
			)
			d.decline(reconcile.Error(code.CanaryRefused, cluster.Ref{},
				"nothing here can have a canary, as that takes a Deployment with pods").
				WithHint("ship it without --canary"))
		}
	}
}
