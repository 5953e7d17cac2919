package latest

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
)

// checkShortNames stops following a short name whose pods got it from another registry.
func (o *observation) checkShortNames() {
	for i, s := range o.sources {
		if !s.assumesDockerHub {
			continue
		}
		if o.podsErr != nil && !apierrors.IsForbidden(o.podsErr) {
			o.sources[i] = o.broken(s, "pods unknown", reconcile.Failure(o.workload.Ref(), o.podsErr))
			continue
		}
		if warning, found := lookup.PulledElsewhere(o.workload.Ref(), o.pods, s.Name, s.ref); found {
			o.add(warning)
			o.sources[i] = s.untracked("not from Docker Hub")
		}
	}
}
