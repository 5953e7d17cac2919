package trigger

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// plan diagnoses one Trigger and, if asked, repairs it.
func plan(o observation, options Options) Plan {
	var run *pass
	if !o.otherClass() {
		run = settle(o, options.Prune)
	}
	d := diagnose(o, run, options)
	p := Plan{Findings: d.findings, Details: d.details(), Message: d.verdict(), DependsOn: o.dependencies()}
	switch {
	case !options.Fix:
		return p
	case o.otherClass():
		return p.Skip(reconcile.Note(code.OtherBrokerClass, o.broker.ref, "only Triggers of class %s are repaired", channelBasedClass))
	case o.GetDeletionTimestamp() != nil:
		p.Declined, p.Message = reconcile.Skipped, "it is being deleted"
		return p
	case len(run.unread) > 0:
		return refuse(p, run.unread)
	case run.ignored():
		return p
	default:
		return repair(p, run, options)
	}
}

// ignored reports whether the controller would never look at the Trigger: it takes up only those whose Broker exists.
func (p *pass) ignored() bool {
	return (p.broker.missing() || p.ignoresBrokerRef()) && len(p.stored.Conditions) == 0
}

func (p *pass) statusDiffers() bool {
	return !p.ignored() && !equality.Semantic.DeepEqual(p.status, p.stored)
}

// refuse writes nothing from a guess, as broker-filter routes live events by the status.
func refuse(p Plan, unread []lookup) Plan {
	var refusals []reconcile.Finding
	for _, input := range unread {
		p.Findings = slices.DeleteFunc(p.Findings, func(f reconcile.Finding) bool { return f.Code == code.NotChecked && f.Object == input.ref })
		refusals = append(refusals, reconcile.Error(code.InputUnreadable, input.ref, "nothing is written without it: %s", cluster.Explain(input.err)))
	}
	p = p.Fail(refusals...)
	p.Message = fmt.Sprintf("%s: %s", refusals[0].Object, refusals[0].Message)
	return p
}

func repair(p Plan, run *pass, options Options) Plan {
	p.Changes, p.Rehearse = run.changes, run.replaced
	if options.Prune && run.subscribed && run.confirmed {
		for _, sibling := range run.siblings {
			if run.provablyOurs(sibling) {
				p.Changes = append(p.Changes, reconcile.Change{Action: reconcile.Delete, Object: sibling})
			}
		}
	}
	if run.statusDiffers() {
		change, err := run.statusChange()
		if err != nil {
			return p.Fail(reconcile.Failure(run.Ref(), err))
		}
		p.Changes = append(p.Changes, change)
	}
	if run.subscribed && (run.replaced || run.subscription.missing()) {
		p.Add(reconcile.Note(code.SubscriptionNew, run.Ref(), "events flow once the channel has taken up its new Subscription"))
	}
	if run.replaced {
		p.Changes = append(p.Changes, run.event(corev1.EventTypeNormal, "SubscriptionReplaced", "Replaced "+run.subscription.ref.String()))
	}
	// Only a new failure is recorded, so that a second run writes nothing.
	if run.failure != "" && run.statusDiffers() {
		p.Changes = append(p.Changes, run.event(corev1.EventTypeWarning, "InternalError", run.failure))
	}
	p.OnFailure = run.failureEvent
	if i := slices.IndexFunc(p.Findings, func(f reconcile.Finding) bool { return f.Code == code.NotOwned }); i >= 0 {
		p.Declined, p.Message = reconcile.Failed, p.Findings[i].Message
	}
	return p
}

var statusFields = []string{
	"observedGeneration", "conditions", "subscriberUri", "subscriberCACerts", "subscriberAudience",
	"deadLetterSinkUri", "deadLetterSinkCACerts", "deadLetterSinkAudience", "auth",
}

// statusChange replaces the controller's own fields, and leaves any other as it is.
func (p *pass) statusChange() (reconcile.Change, error) {
	computed := Triggers.Stub("", "")
	computed.Set(p.status, "status")
	change, err := reconcile.Edit(p.Object, func(edited cluster.Object) error {
		for _, field := range statusFields {
			value, _, _ := unstructured.NestedFieldNoCopy(computed.Object, "status", field)
			edited.Set(value, "status", field)
		}
		return nil
	})
	change.Subresource = "status"
	return change, err
}

func (o observation) failureEvent(culprit reconcile.Change, err error) reconcile.Change {
	reason := "UpdateFailed"
	if culprit.Object.Is(subscriptions) && culprit.Action == reconcile.Delete {
		reason = "SubscriptionDeleteFailed"
	} else if culprit.Object.Is(subscriptions) {
		reason = "SubscriptionCreateFailed"
	}
	return o.event(corev1.EventTypeWarning, reason, fmt.Sprintf("Could not %s %s: %s", culprit.Action, culprit.Object.Ref(), cluster.Explain(err)))
}

func (o observation) event(kind, reason, message string) reconcile.Change {
	event := cluster.Events.Stub(o.GetNamespace(), fmt.Sprintf("%s.%x.%s", o.GetUID(), o.now.UnixNano(), strings.ToLower(reason)))
	about := corev1.ObjectReference{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID()}
	for field, value := range map[string]any{
		"involvedObject": about, "type": kind, "reason": reason, "message": message, "count": 1,
		"source": corev1.EventSource{Component: cluster.FieldManager}, "firstTimestamp": metav1.NewTime(o.now), "lastTimestamp": metav1.NewTime(o.now),
	} {
		event.Set(value, field)
	}
	note := reconcile.Note(code.EventNotRecorded, o.Ref(), "no Event was recorded")
	return reconcile.Change{Action: reconcile.Create, Object: event, Optional: &note}
}
