package bump

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Source decides which image each place should name.
type Source interface {
	// check may refuse the run, before anything is looked up.
	check(files []*file) error
	// concerns reports whether the source has anything to say of a place. The others are not listed.
	concerns(place *manifest.Place) bool
	// want returns the image with its digest, as far as that is known. Otherwise it has settled p.
	want(ctx context.Context, p *placePlan) (image.Reference, bool)
	// follows says that it takes whatever is newest. Any other source is an order, to be met whole or not at all.
	follows() bool
}

func (f *file) plan(ctx context.Context, o Options) {
	if len(f.Places()) == 0 {
		return
	}
	var plans []*placePlan
	for _, place := range f.Parsed.Places {
		if o.Source.concerns(place) {
			plans = append(plans, &placePlan{Place: place, Options: o, where: fmt.Sprintf("%s:%d", f.Path, place.Line)})
		}
	}
	moves := manifest.Moves{}
	for _, p := range plans {
		p.row = Image{Line: p.Line, Current: strings.TrimPrefix(p.Image.String(), ":")}
		p.row.loneTag = p.Image.Repository == ""
		if to, moving := p.resolve(ctx); moving {
			moves[p.Place] = to
		}
	}
	clashes := f.Parsed.Clashes(moves)
	f.result.Outcome, f.result.Message = reconcile.Skipped, "every image is left alone"
	for _, p := range plans {
		if other := clashes[p.Place]; other != nil {
			delete(moves, p.Place)
			p.unclear(fmt.Sprintf("it shares a value with %s on line %d, which is not to move with it",
				cmp.Or(other.Image.Repository, "the image"), other.Line))
		}
		anchors := func(other *manifest.Place) bool { return other.Line == p.AnchorLine }
		if p.row.moves() && p.AnchorLine != 0 && !slices.ContainsFunc(f.Parsed.Places, anchors) {
			p.add(reconcile.Warning(code.SharedValue, cluster.Ref{},
				"its value is an alias, so line %d changes, for all else that uses it too", p.AnchorLine))
		}
		f.result.Data.Images = append(f.result.Data.Images, p.row)
		f.result.Add(p.findings...)
		if p.row.State == rollout.Current {
			f.result.Outcome, f.result.Message = reconcile.Unchanged, "up to date"
		}
	}
	f.edit(moves)
	f.Parsed = nil
}

func (f *file) edit(moves manifest.Moves) {
	if failure, failed := reconcile.FirstError(f.result.Findings); failed {
		f.result.Fail(failure)
		return
	}
	if len(moves) == 0 {
		return
	}
	after, content, err := f.Parsed.Edit(moves)
	if err != nil {
		f.fail(code.FileRefused, err)
		return
	}
	f.content = f.Parsed.Content()
	f.edited, f.result.Message = content, "moves "+render.Count(len(moves), "image")
	f.result.Data.before, f.result.Data.after = f.Parsed.Text(), after.Text()
}
