package node

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// pullImage returns the ID of a container's image, or else leaves the container in ErrImagePull.
// Unlike a kubelet it asks the registry every time, so a restart picks up a tag that has moved.
func (w *podWorker) pullImage(ctx context.Context, c container) (imageID string, ok bool) {
	image := c.spec.Image
	pulled, err := w.pull(image)
	present := err == nil && w.pulled[c.spec.Name] == pulled.ImageID
	if present && c.spec.ImagePullPolicy != corev1.PullAlways {
		w.inform(ctx, c.fieldPath(), "Pulled", "Container image %q already present on machine", image)
		return pulled.ImageID, true
	}
	w.inform(ctx, c.fieldPath(), "Pulling", "Pulling image %q", image)
	if err != nil {
		w.warn(ctx, c.fieldPath(), "Failed", "Failed to pull image %q: %v", image, err)
		w.warn(ctx, c.fieldPath(), "Failed", "Error: ErrImagePull")
		setState(c.status, waiting("ErrImagePull", err.Error()))
		return "", false
	}
	w.inform(ctx, c.fieldPath(), "Pulled",
		"Successfully pulled image %q in 1ms (1ms including waiting). Image size: 1024 bytes.", image)
	w.pulled[c.spec.Name] = pulled.ImageID
	w.behaviours.Store(pulled.ImageID, pulled.Behaviour)
	return pulled.ImageID, true
}

// backOffPulling follows ErrImagePull.
func (w *podWorker) backOffPulling(ctx context.Context, c container) time.Duration {
	w.inform(ctx, c.fieldPath(), "BackOff", "Back-off pulling image %q", c.spec.Image)
	w.warn(ctx, c.fieldPath(), "Failed", "Error: ImagePullBackOff")
	message := fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", c.spec.Image, c.status.State.Waiting.Message)
	setState(c.status, waiting("ImagePullBackOff", message))
	return w.retryPause()
}
