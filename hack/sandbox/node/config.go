package node

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// checkEnvironment fails, in the kubelet's words, if a ConfigMap or Secret behind the container's variables is missing.
func (k *kubelet) checkEnvironment(ctx context.Context, pod *corev1.Pod, container corev1.Container) error {
	var missing []error
	for _, source := range container.EnvFrom {
		if ref := source.ConfigMapRef; ref != nil {
			missing = append(missing, k.needConfigMap(ctx, pod, ref.Name, ref.Optional))
		}
		if ref := source.SecretRef; ref != nil {
			missing = append(missing, k.needSecret(ctx, pod, ref.Name, ref.Optional))
		}
	}
	for _, variable := range container.Env {
		source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if ref := source.ConfigMapKeyRef; ref != nil {
			missing = append(missing, k.needConfigMap(ctx, pod, ref.Name, ref.Optional))
		}
		if ref := source.SecretKeyRef; ref != nil {
			missing = append(missing, k.needSecret(ctx, pod, ref.Name, ref.Optional))
		}
	}
	return errors.Join(missing...)
}

// mountVolumes reports whether every volume's source exists. As with a kubelet, only an event says which does not.
func (w *podWorker) mountVolumes(ctx context.Context) bool {
	for _, volume := range w.pod.Spec.Volumes {
		var err error
		if source := volume.ConfigMap; source != nil {
			err = w.needConfigMap(ctx, w.pod, source.Name, source.Optional)
		} else if source := volume.Secret; source != nil {
			err = w.needSecret(ctx, w.pod, source.SecretName, source.Optional)
		}
		if err != nil {
			w.warn(ctx, wholePod, "FailedMount", "MountVolume.SetUp failed for volume %q : %v", volume.Name, err)
			return false
		}
	}
	return true
}

func (k *kubelet) needConfigMap(ctx context.Context, pod *corev1.Pod, name string, optional *bool) error {
	_, err := k.client.CoreV1().ConfigMaps(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil && !ptr.Deref(optional, false) {
		return fmt.Errorf("configmap %q not found", name)
	}
	return nil
}

func (k *kubelet) needSecret(ctx context.Context, pod *corev1.Pod, name string, optional *bool) error {
	_, err := k.client.CoreV1().Secrets(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil && !ptr.Deref(optional, false) {
		return fmt.Errorf("secret %q not found", name)
	}
	return nil
}
