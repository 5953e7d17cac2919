package ship

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

const (
	// rejectedPrefix, with a container's name, holds an image that was rolled back. It stays readable in every release.
	rejectedPrefix = "rejected.kubectl-deploy/"
	changeCause    = "kubernetes.io/change-cause"
	restartedAt    = "kubectl.kubernetes.io/restartedAt"
)

// ownCause starts the change-cause of every write.
const ownCause = "kubectl deploy rollout-latest: "

// IsRejected reports whether an image was rolled back from a container.
func IsRejected(w workload.Workload, container, candidate string) bool {
	return image.Same(w.Holder.GetAnnotations()[rejectedPrefix+container], candidate)
}
