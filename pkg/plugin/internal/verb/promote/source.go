package promote

import (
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
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// source is the verb's rollout.Source.
type source struct {
	*pairs
	answers *lookup.Answers
}

func (s source) resolve(ctx context.Context, reads cluster.Reader, w workload.Workload) (r rollout.Resolution) {
	n, from := s.namesakes[w.Ref()], s.From.describe(w.GetNamespace())
	selected := slices.DeleteFunc(slices.Clone(w.Containers), func(c workload.Container) bool {
		return !s.Containers.Selects(c.Name)
	})
	switch {
	case n.unread != nil:
		failure := *n.unread
		failure.Object = w.Ref()
		failure.Message = fmt.Sprintf("cannot read its namesake in %s: %s", from, failure.Message)
		r.Add(failure)
		return r
	case !n.exists():
		r.Skipped = "not in the source"
		r.Add(reconcile.Note(code.NoNamesake, w.Ref(), "it has no namesake in %s", from))
		return r
	case len(selected) == 0:
		r.Add(s.Containers.NoneIn(w.Ref()))
		return r
	}
	if !n.sharesContainerWith(w, s.Containers) {
		r.Add(reconcile.Warning(code.NoNamesake, w.Ref(),
			"it has no container in common with its namesake in %s", from))
	}
	r.Add(n.findings...)
	present := rollout.Present{Workload: w, Memory: record.Read(ctx, reads, w)}
	if slices.ContainsFunc(selected, func(c workload.Container) bool { return image.DigestOf(c.Image) == "" }) {
		var err error
		present.Pods, err = rollout.ReadPods(ctx, reads, w)
		r.AddPodsError(w, err)
	}
	p := promotion{Resolution: &r, namesake: n, target: w.Ref(), from: from, force: s.Force}
	p.images = s.answers.Settled(ctx, reads, w)
	for _, c := range selected {
		if _, shared := n.workload.Container(c.Name); !shared {
			r.LeaveAlone(c, "not in the source")
		} else if !s.Exempt(&r, w, c) {
			s.Assign(&r, present, c, p.want(ctx, c))
			if assigned := &r.Containers[len(r.Containers)-1]; !s.Pin && n.runsInAll(*assigned, present.Pods) {
				assigned.State, assigned.Latest = rollout.Current, assigned.Current
			}
		}
	}
	for _, c := range n.workload.Containers {
		if _, shared := w.Container(c.Name); !shared && s.Containers.Selects(c.Name) {
			r.LeaveAlone(workload.Container{Name: c.Name, Init: c.Init}, "only in the source")
		}
	}
	if n.crashed != "" && n.unhealthy == "" && r.HasMoves() && s.Force {
		r.Add(reconcile.Warning(code.SourceUnhealthy, w.Ref(),
			"its namesake in %s has crashed lately: %s", from, n.crashed))
	}
	if n.podless() && r.HasMoves() {
		r.Add(reconcile.Note(code.SourceUntried, w.Ref(), "its namesake in %s has no pods to show that it works", from))
	}
	return r
}
