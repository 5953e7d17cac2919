package rollout

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// assumesDockerHub reports whether the container would be looked up on Docker Hub only for want of a host.
// A node may resolve such a name elsewhere, as CRI-O does with its search registries.
func (s source) assumesDockerHub() bool { return s.followsRegistry() && s.ref.IsShort() && !s.mirrored }

// checkShortNames stops following a short name whose pods got it from another registry.
func (o *observation) checkShortNames() {
	for i, s := range o.sources {
		if !s.assumesDockerHub() {
			continue
		}
		if o.podsErr != nil && !apierrors.IsForbidden(o.podsErr) {
			o.sources[i] = o.broken(s, "pods unknown", reconcile.Failure(o.workload.Ref(), o.podsErr))
			continue
		}
		if origin, found := pulledElsewhere(o.pods, s); found {
			o.add(reconcile.Warning(code.ShortNameElsewhere, o.workload.Ref(),
				"container %s is left alone: its pods got %s from %s, not from Docker Hub",
				s.Name, s.ref.Repository, origin.Host()).
				WithHint("write the registry into the image's name, or pass --registry-mirror %s=%s",
					s.ref.FullName(), origin.Repository))
			o.sources[i] = s.untracked("not from Docker Hub")
		}
	}
}

func pulledElsewhere(pods []corev1.Pod, s source) (origin image.Reference, found bool) {
	for _, pod := range pods {
		// A pod of an earlier revision, under another name, says nothing about this one.
		if !namesRepository(pod, s) {
			continue
		}
		for _, status := range workload.ContainerStatuses(pod) {
			origin, err := image.Parse(strings.TrimPrefix(status.ImageID, "docker-pullable://"))
			onHub := origin.Host() == image.DockerHub || origin.Host() == "registry-1.docker.io"
			if status.Name == s.Name && err == nil && !onHub {
				return origin, true
			}
		}
	}
	return image.Reference{}, false
}

func namesRepository(pod corev1.Pod, s source) bool {
	containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	return slices.ContainsFunc(containers, func(c corev1.Container) bool {
		ref, err := image.Parse(c.Image)
		return err == nil && c.Name == s.Name && ref.Repository == s.ref.Repository
	})
}
