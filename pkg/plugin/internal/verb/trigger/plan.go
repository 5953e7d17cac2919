package trigger

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// plan diagnoses one Trigger and, if asked, repairs it.
func plan(o observation, options Options) Plan {
	var sim *simulation
	if !o.otherClass() {
		sim = simulateUntilStable(o, options.Prune)
	}
	d := diagnose(o, sim, options)
	p := Plan{
		Findings:  d.allFindings(),
		Data:      d.details(),
		Reworded:  d.repairs,
		Message:   d.summary(),
		DependsOn: o.dependencies(),
	}
	if options.Event != nil {
		passage, findings := follow(o.station, o.onward)
		p.Data.Event = passage
		p = withJourney(p, findings)
	}
	switch {
	case !options.Fix:
		return p
	case o.otherClass():
		return p.Skip(reconcile.Note(code.OtherBrokerClass, o.broker.ref,
			"only Triggers of class %s are repaired", channelBasedClass))
	case o.GetDeletionTimestamp() != nil:
		p.Declined = reconcile.Skipped
		p.Message = "it is being deleted"
		return p
	case len(sim.unread) > 0:
		return refuse(p, sim.unread)
	case sim.ignored():
		return p
	default:
		return repair(p, sim, options)
	}
}

// withJourney adds what was found along an event's way, which may be a fault that the Trigger's own path lacks.
func withJourney(p Plan, findings []reconcile.Finding) Plan {
	isError := func(f reconcile.Finding) bool { return f.Severity == reconcile.SeverityError }
	if i := slices.IndexFunc(findings, isError); i >= 0 && !slices.ContainsFunc(p.Findings, isError) {
		p.Message = fmt.Sprintf("%s: %s", findings[i].Object, findings[i].Message)
		p.Findings = slices.DeleteFunc(p.Findings, func(f reconcile.Finding) bool { return f.Code == code.PathClear })
	}
	p.Add(findings...)
	return p
}

// ignored reports whether the controller would never look at the Trigger, as its Broker does not exist.
func (sim *simulation) ignored() bool {
	return (sim.broker.missing() || sim.ignoresBrokerRef()) && len(sim.stored.Conditions) == 0
}

func (sim *simulation) statusDiffers() bool {
	return !sim.ignored() && !equality.Semantic.DeepEqual(sim.status, sim.stored)
}

// refuse writes nothing from a guess, as broker-filter routes live events by the status.
func refuse(p Plan, unread []lookup) Plan {
	var refusals []reconcile.Finding
	for _, input := range unread {
		p.Findings = slices.DeleteFunc(p.Findings, func(f reconcile.Finding) bool {
			return f.Code == code.NotChecked && f.Object == input.ref
		})
		refusals = append(refusals, reconcile.Error(code.InputUnreadable, input.ref,
			"nothing is written without it: %s", cluster.Explain(input.err)))
	}
	p = p.Fail(refusals...)
	p.Message = fmt.Sprintf("%s: %s", refusals[0].Object, refusals[0].Message)
	return p
}

func repair(p Plan, sim *simulation, options Options) Plan {
	p.Changes = sim.changes
	p.Rehearse = sim.replaced
	if options.Prune && sim.subscribed && sim.confirmed {
		for _, sibling := range sim.siblings {
			if sim.provablyOurs(sibling) {
				p.Changes = append(p.Changes, reconcile.Change{Action: reconcile.Delete, Object: sibling})
			}
		}
	}
	if sim.statusDiffers() {
		change, err := sim.statusChange()
		if err != nil {
			return p.Fail(reconcile.Failure(sim.Ref(), err))
		}
		p.Changes = append(p.Changes, change)
	}
	if sim.subscribed && (sim.replaced || sim.subscription.missing()) {
		p.Add(reconcile.Note(code.SubscriptionNew, sim.Ref(),
			"events flow once the channel has taken up its new Subscription"))
	}
	if sim.replaced {
		message := "Replaced " + sim.subscription.ref.String()
		p.Changes = append(p.Changes, sim.event(corev1.EventTypeNormal, "SubscriptionReplaced", message))
	}
	// Only a new failure is recorded, so that a second run writes nothing.
	if sim.failure != "" && sim.statusDiffers() {
		p.Changes = append(p.Changes, sim.event(corev1.EventTypeWarning, "InternalError", sim.failure))
	}
	p.OnFailure = sim.failureEvent
	notOwned := func(f reconcile.Finding) bool { return f.Code == code.NotOwned }
	if i := slices.IndexFunc(p.Findings, notOwned); i >= 0 {
		p.Declined = reconcile.Failed
		p.Message = p.Findings[i].Message
	}
	return p
}

var statusFields = []string{
	"observedGeneration", "conditions", "subscriberUri", "subscriberCACerts", "subscriberAudience",
	"deadLetterSinkUri", "deadLetterSinkCACerts", "deadLetterSinkAudience", "auth",
}

// statusChange replaces the controller's own fields, and leaves any other as it is.
func (sim *simulation) statusChange() (reconcile.Change, error) {
	computed := Triggers.Stub("", "")
	computed.Set(sim.status, "status")
	change, err := reconcile.Edit(sim.Object, func(edited cluster.Object) error {
		for _, field := range statusFields {
			value, _, _ := unstructured.NestedFieldNoCopy(computed.Object, "status", field)
			edited.Set(value, "status", field)
		}
		return nil
	})
	change.Subresource = "status"
	return change, err
}
