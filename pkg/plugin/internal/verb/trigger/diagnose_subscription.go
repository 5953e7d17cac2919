package trigger

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

func (d *diagnosis) checkSubscription() {
	live := d.subscription
	f := d.broker.features
	d.step("Subscription", "Channel", "%s", live.ref.Name)
	if !d.unreadable(f.settings) && f.tls && !d.unreadable(f.caSecret) && f.caSecret.missing() {
		d.report(reconcile.Error(code.CertificateMissing, f.caSecret.ref,
			"transport encryption is on, and this secret does not exist").
			WithHint("check cert-manager, which issues it"))
	}
	switch {
	case d.unreadable(live):
	case live.missing():
		finding := reconcile.Error(code.SubscriptionMissing, d.Ref(),
			"it has no Subscription, so the channel sends it nothing")
		d.repairable(finding, d.sim.subscribed, false)
	case !metav1.IsControlledBy(live, d):
		d.report(reconcile.Error(code.NotOwned, live.ref,
			"it has the name of the Subscription of %s, which does not own it", d.Ref()).
			WithHint("if nothing else needs it, delete it and use --fix"))
	default:
		d.checkOwnSubscription()
	}
	d.checkSiblings()
}

func (d *diagnosis) checkOwnSubscription() {
	live := d.subscription
	known := d.subscriptionInputsKnown()
	diff := d.differences()
	uri := d.liveSpec.subscriberURI()
	switch {
	case known && len(diff.fields) > 0:
		finding := reconcile.Warning(code.SubscriptionDiffers, live.ref,
			"it differs from what the Trigger needs in its %s", strings.Join(diff.fields, " and "))
		if diff.misroutes {
			finding = finding.As(reconcile.SeverityError)
		}
		d.repairable(finding, d.sim.subscribed, false)
	case known && d.holdsRemovedSettings():
		finding := reconcile.Warning(code.StaleDelivery, live.ref,
			"it holds delivery settings that have been removed, which the controller never notices")
		d.repairable(finding, d.sim.subscribed, true)
	case !known && !strings.HasSuffix(uri, d.filterPath()+string(d.GetUID())):
		finding := reconcile.Error(code.SubscriptionDiffers, live.ref,
			"it sends events to %s, which is not this Trigger's filter", uri)
		d.repairable(finding, d.sim.subscribed, false)
	}
	switch state := live.ready(); {
	case d.sim.replaced && d.options.Fix:
	case live.GetDeletionTimestamp() != nil:
		d.report(reconcile.Error(code.SubscriptionNotReady, live.ref, "it is being deleted").
			WithHint("see what holds its finalizers, and use --fix once it has gone"))
	case state.Reason == "SubscriptionNotMarkedReadyByChannel" && !state.isTrue():
		d.report(reconcile.Error(code.SubscriptionNotReady, live.ref,
			"%s has not acknowledged it; the Trigger itself is not at fault", d.broker.channel.ref).
			WithHint("check the channel's dispatcher, which is imc-dispatcher for an InMemoryChannel"))
	case state.Type == "":
		d.report(reconcile.Error(code.SubscriptionNotReady, live.ref, "it has not been reconciled yet").
			WithHint("if that lasts, check eventing-controller"))
	case !state.isTrue():
		d.report(notReady(code.SubscriptionNotReady, live.ref, state, "the Subscription").As(reconcile.SeverityError).
			WithCommand("kubectl describe %s", live.ref.Args()))
	}
}

func (d *diagnosis) checkSiblings() {
	if d.siblingsErr != nil && d.subscription.err == nil {
		d.report(reconcile.NotChecked(subscriptions.Ref(d.GetNamespace(), ""), "for surplus ones", d.siblingsErr))
	}
	for _, sibling := range d.siblings {
		effect := "is left from an earlier Trigger named " + d.GetName() + ", so each event sent to it fails"
		if metav1.IsControlledBy(sibling, d) || strings.HasSuffix(specOf(sibling).subscriberURI(), string(d.GetUID())) {
			effect = "serves " + d.Ref().String() + " under another name, so events can arrive twice"
		}
		finding := reconcile.Warning(code.SurplusSubscription, sibling.Ref(), "it %s", effect)
		if d.provablyOurs(sibling) {
			d.repairable(finding, d.sim.subscribed, true)
		} else if d.targetsThisTrigger(sibling) {
			d.report(finding.WithHint("something else owns it, so it is never pruned"))
		}
	}
}

func (d *diagnosis) checkIdentity() {
	if !d.broker.features.oidc {
		return
	}
	d.step("Identity", "Subscription", "%s", d.account.ref)
	switch {
	case d.unreadable(d.account):
	case d.account.missing():
		reached := slices.ContainsFunc(d.sim.changes, func(change reconcile.Change) bool {
			return change.Object.Ref() == d.account.ref
		})
		finding := reconcile.Error(code.IdentityMissing, d.account.ref,
			"OIDC is on, and the Trigger's service account does not exist")
		d.repairable(finding, reached, false)
	case !metav1.IsControlledBy(d.account, d):
		d.report(reconcile.Error(code.NotOwned, d.account.ref,
			"it has the name of the service account of %s, which does not own it", d.Ref()).
			WithHint("if nothing else needs it, delete it and use --fix"))
	}
}
