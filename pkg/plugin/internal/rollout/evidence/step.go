package evidence

import (
	"context"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// OfPods returns the step that adds to a result why the pods of a query are not ready. It reads no logs.
func OfPods[D any](result *reconcile.Result[D], owner cluster.Object, queries []cluster.Query) run.Step[D] {
	return run.Read[D](func(ctx context.Context, reads cluster.Reader) run.Step[D] {
		var problems []workload.Problem
		for _, query := range queries {
			selected, _ := reads.List(ctx, query)
			pods, _ := workload.OwnPods(owner, selected)
			problems = append(problems, workload.Problems(pods, nil)...)
		}
		result.Evidence = Collect(ctx, reads, owner, problems, 0)
		return nil
	})
}
