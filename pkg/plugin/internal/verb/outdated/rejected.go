package outdated

import (
	"fmt"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// MarkRejected withdraws the advice to take an image that any of the workloads has gone back from, in any context.
func MarkRejected(results []Result) {
	places := map[string]string{}
	for _, result := range slices.Backward(results) {
		for _, rejected := range result.Data.rejected {
			places[image.DigestOf(rejected)] = result.Target.String()
			if result.Context != "" {
				places[image.DigestOf(rejected)] += fmt.Sprintf(" in %s", result.Context)
			}
		}
	}
	for i := range results {
		result := &results[i]
		for j, c := range result.Data.Containers {
			if place, rejected := places[c.nextDigest]; rejected && c.nextDigest != "" {
				result.Data.Containers[j].Rejected = true
				note := reconcile.Note(code.ImageRejected, cluster.Ref{},
					"%s is not advised, as it was taken back on %s", c.Next, place)
				result.Add(reconcile.InContext(result.Context, []reconcile.Finding{note})...)
			}
		}
		if result.Outcome == reconcile.Planned && !slices.ContainsFunc(result.Data.Containers, Container.behind) {
			result.Outcome, result.Message = reconcile.Skipped, "the newer image was taken back"
		}
	}
}
