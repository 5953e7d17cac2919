package image

import (
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// RunningDigests returns what each pod runs in a container, or "" where it does not say.
func RunningDigests(pods []corev1.Pod, container string) []string {
	digests := make([]string, len(pods))
	for i, pod := range pods {
		for _, status := range workload.ContainerStatuses(pod) {
			if status.Name == container {
				digests[i] = DigestOf(status.ImageID)
			}
		}
	}
	return digests
}

// ServingDigest returns the digest that most pods run, with any ready pod outweighing all that are not.
func ServingDigest(pods []corev1.Pod, container string) (best string) {
	weights := map[string]int{}
	for i, digest := range RunningDigests(pods, container) {
		if digest == "" {
			continue
		}
		weights[digest]++
		if workload.PodReady(pods[i]) {
			weights[digest] += len(pods)
		}
		if weights[digest] > weights[best] {
			best = digest
		}
	}
	return best
}

// IDInPod returns what a pod runs in a container, with a digest, or nothing if it does not say.
// A digest in the pod's own spec is the index's, whatever the runtime reports.
func IDInPod(pod corev1.Pod, container string) string {
	if own, _ := workload.ContainerOf(pod, container); DigestOf(own.Image) != "" {
		return own.Image
	}
	for _, status := range workload.ContainerStatuses(pod) {
		if status.Name == container && DigestOf(status.ImageID) != "" {
			return strings.TrimPrefix(status.ImageID, "docker-pullable://")
		}
	}
	return ""
}

// SameInPod compares a template's image with a pod's. It allows for an admission webhook that sends pods to a mirror.
func SameInPod(wanted, running string) bool {
	return Same(wanted, running) || path.Base(wanted) == path.Base(running)
}

// Earlier is what a container had before a rollout.
type Earlier struct {
	// Image is spelt as in the template.
	Image string `json:"image,omitempty"`
	// Ran holds the imageIDs that its pods reported, if Image has no digest. The most used comes first.
	Ran []string `json:"ran,omitempty"`
}
