// Package canary runs pods with a new image beside a Deployment's own.
//
// Their ReplicaSet is controlled by a Job that never has a pod, so the Deployment does not adopt it. That Job is a
// lease: it has a short deadline, which the plugin keeps moving. If the plugin stops, the Job fails, the TTL controller
// deletes it, and the garbage collector removes the rest.
package canary

import (
	"fmt"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// lease is how long a canary outlives its last renewal. With a pod's usual 30 s to stop, it is gone in two minutes.
	lease        = 45 * time.Second
	renewalPause = 10 * time.Second
)

// objects are a canary's, before they are created.
type objects struct{ job, replicaSet cluster.Object }

// objectsFor takes the Deployment's template as it is, but for the images of some containers.
// Neither object gets the Deployment's own labels or annotations, which can mark it as Helm's or Argo CD's.
func objectsFor(w workload.Workload, images map[string]string, pods int) (objects, error) {
	id := rand.String(5)
	name := cluster.NameWithSuffix(w.GetName(), "canary-"+id)
	withImages := w.Copy()
	for _, container := range w.Containers {
		if image, moves := images[container.Name]; moves {
			if err := workload.SetImage(withImages, container, image); err != nil {
				return objects{}, fmt.Errorf("cannot set the image of container %s: %w", container.Name, err)
			}
		}
	}
	template := withImages.Part("spec", "template")

	job := cluster.Jobs.Stub(w.GetNamespace(), name)
	job.Label(workload.CanaryLabel, id)
	// No pod is made from its template. The app's own is sure to pass the namespace's admission rules.
	job.Set(template, "spec", "template")
	job.Set(corev1.RestartPolicyNever, "spec", "template", "spec", "restartPolicy")
	job.Set(0, "spec", "parallelism")
	job.Set(0, "spec", "ttlSecondsAfterFinished")
	job.Set(int(lease.Seconds()), "spec", "activeDeadlineSeconds")

	// With the app's labels on it, a ReplicaSet that loses its owner is emptied by the Deployment.
	// The label of a revision would make people and queries take its pods for that revision's.
	labels := map[string]string{}
	maps.Copy(labels, w.Template.Metadata.Labels)
	labels[workload.CanaryLabel] = id
	delete(labels, appsv1.DefaultDeploymentUniqueLabelKey)
	replicaSet := cluster.ReplicaSets.Stub(w.GetNamespace(), name)
	replicaSet.SetLabels(labels)
	replicaSet.Set(pods, "spec", "replicas")
	replicaSet.Set(template, "spec", "template")
	replicaSet.Set(labels, "spec", "template", "metadata", "labels")
	replicaSet.Set(labels, "spec", "selector", "matchLabels")
	return objects{job: job, replicaSet: replicaSet}, nil
}

// controlledBy does not block its owner's deletion, as the edit role may not do that where admission checks it.
func controlledBy(job cluster.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: job.GetAPIVersion(), Kind: job.GetKind(), Name: job.GetName(), UID: job.GetUID(),
		Controller: new(true),
	}}
}
