package trigger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

func (d *diagnosis) checkBroker() {
	b := d.broker
	d.step("Broker", "", "%s", strings.TrimSuffix(b.ref.Name+", of class "+b.class(), ", of class "))
	if !d.otherClass() && d.ignoresBrokerRef() {
		d.found(reconcile.Error(code.BrokerRefDisabled, d.Ref(), "it uses brokerRef, which the controller ignores while cross-namespace-event-links is off").
			WithHint("enable that in %s, or use spec.broker", b.features.settings.ref.Args()))
	}
	switch state := b.ready(); {
	case d.unreadable(b.lookup):
	case b.ref.Namespace == "":
		d.found(reconcile.Error(code.BrokerMissing, d.Ref(), "its brokerRef has no namespace, and gets no default").WithHint("set spec.brokerRef.namespace"))
	case b.missing():
		d.found(reconcile.Error(code.BrokerMissing, b.ref, "it does not exist, so no controller looks after its Triggers").WithHint("%s", b.alternatives()))
	case state.Type == "":
		d.found(reconcile.Error(code.NoController, b.ref, "it has no status, so nothing reconciles class %s", cmp.Or(b.class(), "(none)")).WithHint("%s", b.controllerAdvice()))
	case !state.holds():
		d.found(notReady(code.BrokerNotReady, b.ref, state, "the Broker").As(reconcile.SeverityError).WithHint("kubectl describe %s", b.ref.Args()))
	case b.status.ObservedGeneration != b.GetGeneration():
		d.found(reconcile.Warning(code.BrokerBehind, b.ref, "its controller has not seen its latest change, and its Triggers wait until it has").WithHint("check that controller"))
	}
}

func (b *broker) alternatives() string {
	var here, elsewhere []string
	for _, other := range b.neighbours {
		if other.GetNamespace() == b.ref.Namespace {
			here = append(here, other.GetName())
		} else if other.GetName() == b.ref.Name {
			elsewhere = append(elsewhere, other.GetNamespace())
		}
	}
	advice := "create it"
	if len(here) > 0 {
		advice += ", or use one that is here: " + reconcile.Some(here)
	}
	if len(elsewhere) > 0 {
		advice += "; there is one of that name in namespace " + reconcile.Some(elsewhere)
	}
	return advice
}

func (b *broker) controllerAdvice() string {
	switch {
	case b.class() != channelBasedClass:
		return "check the spelling of the class, and that its controller is installed and running"
	case b.controller.missing():
		return fmt.Sprintf("there is no %s in %s: install the channel-based Broker and a channel implementation", b.controller.ref, b.system)
	default:
		return "kubectl logs " + b.controller.ref.Args()
	}
}

func (d *diagnosis) checkChannel() {
	b := d.broker
	if _, named := b.channelRef(); !named {
		if d.step("Channel", "Broker", "none"); b.ready().holds() {
			d.found(reconcile.Error(code.ChannelMissing, b.ref, "its status names no channel").WithHint("kubectl describe %s", b.ref.Args()))
		} else {
			d.unknown()
		}
		return
	}
	d.step("Channel", "Broker", "%s", b.channel.ref)
	switch {
	case d.unreadable(b.channel):
	case b.channel.missing():
		d.found(reconcile.Error(code.ChannelMissing, b.channel.ref, "the Broker's channel %s", absence(b.channel)).WithHint("check the Broker's controller, which makes it"))
	case !b.channel.ready().holds():
		d.found(notReady(code.ChannelNotReady, b.channel.ref, b.channel.ready(), "the channel").WithHint("kubectl describe %s", b.channel.ref.Args()))
	}
	// With the feature on, an entry may be that of a Subscription in a namespace that was not read.
	if b.strays > 0 && !b.features.crossNamespace {
		d.found(reconcile.Warning(code.SurplusChannelEntry, b.channel.ref, "it still sends every event to subscribers that no longer exist (%d)", b.strays).
			WithHint("remove the entries of spec.subscribers whose uid no Subscription has"))
	}
}

func (d *diagnosis) checkSubscription() {
	live, f := d.subscription, d.broker.features
	d.step("Subscription", "Channel", "%s", live.ref.Name)
	if !d.unreadable(f.settings) && f.tls && !d.unreadable(f.authority) && f.authority.missing() {
		d.found(reconcile.Error(code.CertificateMissing, f.authority.ref, "transport encryption is on, and this secret does not exist").WithHint("check cert-manager, which issues it"))
	}
	switch {
	case d.unreadable(live):
	case live.missing():
		d.repairable(reconcile.Error(code.SubscriptionMissing, d.Ref(), "it has no Subscription, so the channel sends it nothing"), d.run.subscribed, false)
	case !metav1.IsControlledBy(live, d):
		d.found(reconcile.Error(code.NotOwned, live.ref, "it has the name of the Subscription of %s, which does not own it", d.Ref()).
			WithHint("if nothing else needs it, delete it and use --fix"))
	default:
		d.checkOwnSubscription()
	}
	d.checkSiblings()
}

func (d *diagnosis) checkOwnSubscription() {
	live := d.subscription
	if sure, parts := d.sureOfSubscription(), d.differences(); sure && len(parts) > 0 {
		finding := reconcile.Warning(code.SubscriptionDiffers, live.ref, "it differs from what the Trigger needs in its %s", strings.Join(parts, " and "))
		if slices.Contains(parts, "channel") || slices.Contains(parts, "subscriber") {
			finding = finding.As(reconcile.SeverityError)
		}
		d.repairable(finding, d.run.subscribed, false)
	} else if sure && d.holdsRemovedSettings() {
		d.repairable(reconcile.Warning(code.StaleDelivery, live.ref, "it holds delivery settings that have been removed, which the controller never notices"), d.run.subscribed, true)
	} else if uri := specOf(live.Object).subscriberURI(); !sure && !strings.HasSuffix(uri, d.filterPath()+string(d.GetUID())) {
		d.repairable(reconcile.Error(code.SubscriptionDiffers, live.ref, "it sends events to %s, which is not this Trigger's filter", uri), d.run.subscribed, false)
	}
	switch state := live.ready(); {
	case d.run.replaced && d.options.Fix:
	case live.GetDeletionTimestamp() != nil:
		d.found(reconcile.Error(code.SubscriptionNotReady, live.ref, "it is being deleted").WithHint("see what holds its finalizers, and use --fix once it has gone"))
	case state.Reason == "SubscriptionNotMarkedReadyByChannel" && !state.holds():
		d.found(reconcile.Error(code.SubscriptionNotReady, live.ref, "%s has not acknowledged it; the Trigger itself is not at fault", d.broker.channel.ref).
			WithHint("check the channel's dispatcher, which is imc-dispatcher for an InMemoryChannel"))
	case state.Type == "":
		d.found(reconcile.Error(code.SubscriptionNotReady, live.ref, "it has not been reconciled yet").WithHint("if that lasts, check eventing-controller"))
	case !state.holds():
		d.found(notReady(code.SubscriptionNotReady, live.ref, state, "the Subscription").As(reconcile.SeverityError).WithHint("kubectl describe %s", live.ref.Args()))
	}
}

func (d *diagnosis) checkSiblings() {
	if d.siblingsErr != nil && d.subscription.err == nil {
		d.found(reconcile.NotChecked(subscriptions.Ref(d.GetNamespace(), ""), "for surplus ones", d.siblingsErr))
	}
	for _, sibling := range d.siblings {
		effect := "is left from an earlier Trigger named " + d.GetName() + ", so each event sent to it fails"
		if metav1.IsControlledBy(sibling, d) || strings.HasSuffix(specOf(sibling).subscriberURI(), string(d.GetUID())) {
			effect = "serves " + d.Ref().String() + " under another name, so events can arrive twice"
		}
		finding := reconcile.Warning(code.SurplusSubscription, sibling.Ref(), "it %s", effect)
		if d.provablyOurs(sibling) {
			d.repairable(finding, d.run.subscribed, true)
		} else if d.leadsHere(sibling) {
			d.found(finding.WithHint("something else owns it, so it is never pruned"))
		}
	}
}

func (d *diagnosis) checkIdentity() {
	if !d.broker.features.oidc {
		return
	}
	switch d.step("Identity", "Subscription", "%s", d.account.ref); {
	case d.unreadable(d.account):
	case d.account.missing():
		reached := slices.ContainsFunc(d.run.changes, func(change reconcile.Change) bool { return change.Object.Ref() == d.account.ref })
		d.repairable(reconcile.Error(code.IdentityMissing, d.account.ref, "OIDC is on, and the Trigger's service account does not exist"), reached, false)
	case !metav1.IsControlledBy(d.account, d):
		d.found(reconcile.Error(code.NotOwned, d.account.ref, "it has the name of the service account of %s, which does not own it", d.Ref()).
			WithHint("if nothing else needs it, delete it and use --fix"))
	}
}

func (d *diagnosis) checkConsumerGroup() {
	group := d.group
	if group.ref.Name == "" {
		return
	}
	switch d.step("Consumer group", "Broker", "%s", group.ref.Name); {
	case d.unreadable(group):
	case group.missing():
		d.found(reconcile.Error(code.ConsumerGroupMissing, group.ref, "the Trigger's consumer group %s", absence(group)).WithHint("check kafka-controller"))
	case !group.ready().holds():
		finding := notReady(code.ConsumerGroupNotReady, group.ref, group.ready(), "the consumer group").As(reconcile.SeverityError)
		if finding.Hint = "kubectl describe " + group.ref.Args(); d.dispatcher.missing() {
			finding.Hint = fmt.Sprintf("there is no %s in %s to schedule it on: install the Kafka Broker's data plane", d.dispatcher.ref, d.broker.system)
		}
		d.found(finding)
	}
}
