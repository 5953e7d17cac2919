package trigger

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func (o observation) failureEvent(failed reconcile.Change, err error) reconcile.Change {
	reason := "UpdateFailed"
	if failed.Object.Is(subscriptions) && failed.Action == reconcile.Delete {
		reason = "SubscriptionDeleteFailed"
	} else if failed.Object.Is(subscriptions) {
		reason = "SubscriptionCreateFailed"
	}
	message := fmt.Sprintf("Could not %s %s: %s", failed.Action, failed.Object.Ref(), cluster.Explain(err))
	return o.event(corev1.EventTypeWarning, reason, message)
}

func (o observation) event(kind, reason, message string) reconcile.Change {
	name := fmt.Sprintf("%s.%x.%s", o.GetUID(), o.now.UnixNano(), strings.ToLower(reason))
	event := cluster.Events.Stub(o.GetNamespace(), name)
	about := corev1.ObjectReference{
		APIVersion: o.GetAPIVersion(),
		Kind:       o.GetKind(),
		Namespace:  o.GetNamespace(),
		Name:       o.GetName(),
		UID:        o.GetUID(),
	}
	for field, value := range map[string]any{
		"involvedObject": about,
		"type":           kind,
		"reason":         reason,
		"message":        message,
		"count":          1,
		"source":         corev1.EventSource{Component: cluster.FieldManager},
		"firstTimestamp": metav1.NewTime(o.now),
		"lastTimestamp":  metav1.NewTime(o.now),
	} {
		event.Set(value, field)
	}
	note := reconcile.Note(code.EventNotRecorded, o.Ref(), "no Event was recorded")
	return reconcile.Change{Action: reconcile.Create, Object: event, Optional: &note}
}
