package node

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// volumesTimer is the key of the timer for mounts. No container can have this name.
const volumesTimer = "/volumes"

// podWorker takes one pod through its life, and remembers what the pod's status does not hold.
type podWorker struct {
	*kubelet
	pod       *corev1.Pod
	firstSeen time.Time
	// overwritten is the resource version that the last write replaced.
	overwritten string
	// timers holds the time of each container's next step, by its name.
	timers map[string]time.Time
	// pulled holds the image ID that each container last pulled, by its name.
	pulled map[string]string
	events map[event]*corev1.Event
}

func newPodWorker(k *kubelet, pod *corev1.Pod) *podWorker {
	return &podWorker{
		kubelet:   k,
		pod:       pod,
		firstSeen: time.Now(),
		timers:    map[string]time.Time{},
		pulled:    map[string]string{},
		events:    map[event]*corev1.Event{},
	}
}

// sync takes the steps that are due, and returns the time of the next one, if there is any.
func (w *podWorker) sync(ctx context.Context, pod *corev1.Pod) (next time.Time, err error) {
	if pod.ResourceVersion == w.overwritten {
		return time.Time{}, nil // The informer is behind, and will call again.
	}
	w.pod = pod
	pods := w.client.CoreV1().Pods(pod.Namespace)
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	exitCode, exitErr := strconv.ParseInt(pod.Annotations[ExitCode], 10, 32)
	statusBefore := *pod.Status.DeepCopy()
	timersBefore := maps.Clone(w.timers)
	switch {
	case w.isLost(pod.Spec.NodeName):
		markNotReady(pod)
	case pod.DeletionTimestamp != nil && pod.Annotations[Lingers] != "":
		return time.Time{}, nil
	case pod.DeletionTimestamp != nil && (finished || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways):
		return time.Time{}, pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: ptr.To[int64](0),
			Preconditions:      &metav1.Preconditions{UID: &pod.UID},
		})
	case pod.DeletionTimestamp != nil:
		finish(pod, 137)
	case pod.Spec.NodeName == "":
		return time.Time{}, w.schedule(ctx)
	case finished:
		return time.Time{}, nil
	case exitErr == nil && pod.Status.Phase == corev1.PodRunning:
		finish(pod, int32(exitCode))
	default:
		w.advance(ctx)
		next = w.nextTimer()
	}
	if !equality.Semantic.DeepEqual(statusBefore, pod.Status) {
		err = w.writeStatus(ctx)
	}
	if err != nil {
		w.timers = timersBefore // The same steps are taken again.
		return time.Time{}, err
	}
	return next, nil
}

func (w *podWorker) writeStatus(ctx context.Context) error {
	written, err := w.client.CoreV1().Pods(w.pod.Namespace).UpdateStatus(ctx, w.pod, metav1.UpdateOptions{})
	if err == nil && written.ResourceVersion != w.pod.ResourceVersion {
		w.overwritten = w.pod.ResourceVersion
	}
	return err
}

// advance moves the pod one step on. Each write of its status brings another sync.
func (w *podWorker) advance(ctx context.Context) {
	status := &w.pod.Status
	accepted := len(status.ContainerStatuses) == len(w.pod.Spec.Containers) &&
		len(status.InitContainerStatuses) == len(w.pod.Spec.InitContainers)
	if !accepted {
		accept(w.pod)
	} else if status.PodIP == "" {
		w.whenDue(volumesTimer, func() time.Duration { return w.createSandbox(ctx) })
	}
	if status.PodIP != "" {
		w.advanceContainers(ctx)
	}
	if phase := w.pod.Status.Phase; phase != corev1.PodFailed && phase != corev1.PodSucceeded {
		summarize(w.pod)
	}
}

// createSandbox gives the pod its address, once its volumes can be mounted.
func (w *podWorker) createSandbox(ctx context.Context) time.Duration {
	if !w.mountVolumes(ctx) {
		return w.retryPause()
	}
	w.pod.Status.PodIP = w.addresses.next()
	w.pod.Status.PodIPs = []corev1.PodIP{{IP: w.pod.Status.PodIP}}
	return settled
}

// advanceContainers moves each container one step on, up to the first init container that holds up the rest.
func (w *podWorker) advanceContainers(ctx context.Context) {
	for _, c := range containersOf(w.pod) {
		w.whenDue(c.spec.Name, func() time.Duration { return w.advanceContainer(ctx, c) })
		if c.holdsUpOthers() {
			return
		}
	}
}

// whenDue takes a step unless its timer is still running, and sets the timer to the pause that the step returns.
func (w *podWorker) whenDue(timer string, step func() time.Duration) {
	if time.Now().Before(w.timers[timer]) {
		return
	}
	delete(w.timers, timer)
	pause := step()
	if pause != settled {
		w.timers[timer] = time.Now().Add(pause)
	}
}

func (w *podWorker) nextTimer() time.Time {
	if len(w.timers) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(slices.Collect(maps.Values(w.timers)), time.Time.Compare)
}
