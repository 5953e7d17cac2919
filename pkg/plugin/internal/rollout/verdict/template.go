package verdict

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// MadeFromTemplate returns a test for the pods of a workload's template, for when their revision is not known.
// It compares what admission leaves alone, and allows for what admission adds. With imagesDiffer,
// the images are known to tell, and commands, which some webhooks wrap, are not compared.
func MadeFromTemplate(w workload.Workload, imagesDiffer bool) func(corev1.Pod) bool {
	template, _ := cluster.Decode[corev1.PodTemplateSpec](w.Holder, workload.TemplatePath(w.Holder)...)
	return func(pod corev1.Pod) bool {
		for key, value := range template.Annotations {
			if pod.Annotations[key] != value {
				return false
			}
		}
		for _, wanted := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
			actual, _ := workload.ContainerOf(pod, wanted.Name)
			if !image.SameInPod(wanted.Image, actual.Image) || !imagesDiffer && !sameCommand(wanted, actual) {
				return false
			}
		}
		return labels.SelectorFromValidatedSet(template.Labels).Matches(labels.Set(pod.Labels))
	}
}

func sameCommand(wanted, actual corev1.Container) bool {
	missing := func(variable corev1.EnvVar) bool {
		return !slices.ContainsFunc(actual.Env, func(other corev1.EnvVar) bool {
			return other.Name == variable.Name && other.Value == variable.Value
		})
	}
	return !slices.ContainsFunc(wanted.Env, missing) &&
		slices.Equal(wanted.Command, actual.Command) && slices.Equal(wanted.Args, actual.Args)
}
