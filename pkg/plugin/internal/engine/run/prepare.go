package run

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Prepared is a run that has been previewed, and has written nothing yet.
type Prepared[D any] struct {
	Preview []reconcile.Result[D]

	runner *Runner[D]
	// pending holds the targets that the preview would change or wait for, by phase. Only they are run after it.
	pending [][]cluster.Target
	// positions says where each of them stands in the Preview.
	positions []int
	changing  []cluster.Object
}

// Prepare previews the selected targets.
func (r *Runner[D]) Prepare(ctx context.Context, selected Selected) Prepared[D] {
	p := Prepared[D]{Preview: r.Previewing().Run(ctx, selected.Phases), runner: r}
	if ctx.Err() != nil {
		return p
	}
	p.pending = make([][]cluster.Target, len(selected.Phases))
	position := 0
	for phase, targets := range selected.Phases {
		for _, target := range targets {
			changes := len(p.Preview[position].Applied) > 0
			if changes {
				p.changing = append(p.changing, target.Object)
			}
			if changes || p.Preview[position].Unfinished {
				p.pending[phase] = append(p.pending[phase], target)
				p.positions = append(p.positions, position)
			}
			position++
		}
	}
	return p
}

// Commit makes the verb's backup, and then the changes. An error means that nothing was written.
func (p Prepared[D]) Commit(ctx context.Context) ([]reconcile.Result[D], error) {
	if p.runner.Backup != nil && len(p.changing) > 0 {
		if err := p.runner.Backup(p.changing); err != nil {
			return nil, err
		}
	}
	results := slices.Clone(p.Preview)
	for i, result := range p.runner.Run(ctx, p.pending) {
		results[p.positions[i]] = result
	}
	return results, nil
}
