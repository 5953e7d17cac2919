package lookup

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// AssumesDockerHub reports whether an image would be looked up on Docker Hub only for want of a host.
// A node may resolve such a name elsewhere, as CRI-O does with its search registries.
func (a Access) AssumesDockerHub(ref image.Reference) bool {
	if !ref.IsShort() {
		return false
	}
	_, mirrored := a.Mirrors.Locate(ref)
	return !mirrored
}

// PulledElsewhere returns a warning if a container's pods got its short name from another registry than Docker Hub.
func PulledElsewhere(
	owner cluster.Ref, pods []corev1.Pod, container string, ref image.Reference,
) (warning reconcile.Finding, found bool) {
	for _, pod := range pods {
		// A pod of an earlier revision, under another name, says nothing about this one.
		own, _ := workload.ContainerOf(pod, container)
		if named, err := image.Parse(own.Image); err != nil || named.Repository != ref.Repository {
			continue
		}
		for _, status := range workload.ContainerStatuses(pod) {
			origin, err := image.Parse(strings.TrimPrefix(status.ImageID, "docker-pullable://"))
			onHub := origin.Host() == image.DockerHub || origin.Host() == "registry-1.docker.io"
			if status.Name == container && err == nil && !onHub {
				return reconcile.Warning(code.ShortNameElsewhere, owner,
					"container %s is left alone: its pods got %s from %s, not from Docker Hub",
					container, ref.Repository, origin.Host()).
					WithHint("write the registry into the image's name, or pass --registry-mirror %s=%s",
						ref.FullName(), origin.Repository), true
			}
		}
	}
	return reconcile.Finding{}, false
}
