package node

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// wholePod is the field path of an event that is about no one container.
const wholePod = ""

// event is what two of a pod's events must share to be counted as one.
type event struct{ kind, fieldPath, reason, message string }

func (w *podWorker) inform(ctx context.Context, fieldPath, reason, format string, args ...any) {
	w.record(ctx, event{corev1.EventTypeNormal, fieldPath, reason, fmt.Sprintf(format, args...)})
}

func (w *podWorker) warn(ctx context.Context, fieldPath, reason, format string, args ...any) {
	w.record(ctx, event{corev1.EventTypeWarning, fieldPath, reason, fmt.Sprintf(format, args...)})
}

// record stores one of the kubelet's events, or raises its count. An event that cannot be stored is dropped.
func (w *podWorker) record(ctx context.Context, e event) {
	events := w.client.CoreV1().Events(w.pod.Namespace)
	stored, repeated := w.events[e]
	if !repeated {
		stored = w.newEvent(e)
		stored.Source = corev1.EventSource{Component: "kubelet", Host: Name}
		stored.ReportingController = "kubelet"
		stored.FirstTimestamp = metav1.Now()
		w.events[e] = stored
	}
	stored.Count++
	stored.LastTimestamp = metav1.Now()
	if repeated {
		// The API server creates the event again if it is gone.
		_, _ = events.Update(ctx, stored, metav1.UpdateOptions{})
	} else {
		_, _ = events.Create(ctx, stored, metav1.CreateOptions{})
	}
}

// recordScheduling stores one of the scheduler's events. Those have an eventTime, and no count or timestamps.
func (w *podWorker) recordScheduling(ctx context.Context, action string, e event) {
	stored := w.newEvent(e)
	stored.Action = action
	stored.ReportingController = corev1.DefaultSchedulerName
	stored.EventTime = metav1.NowMicro()
	_, _ = w.client.CoreV1().Events(w.pod.Namespace).Create(ctx, stored, metav1.CreateOptions{})
}

func (w *podWorker) newEvent(e event) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", w.pod.Name, time.Now().UnixNano())},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1",
			Kind:       "Pod",
			Namespace:  w.pod.Namespace,
			Name:       w.pod.Name,
			UID:        w.pod.UID,
			FieldPath:  e.fieldPath,
		},
		Type:              e.kind,
		Reason:            e.reason,
		Message:           e.message,
		ReportingInstance: Name,
	}
}
