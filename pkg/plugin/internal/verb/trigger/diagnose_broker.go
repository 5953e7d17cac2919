package trigger

import (
	"cmp"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

func (d *diagnosis) checkBroker() {
	b := d.broker
	if b.class() == "" {
		d.step("Broker", "", "%s", b.ref.Name)
	} else {
		d.step("Broker", "", "%s, of class %s", b.ref.Name, b.class())
	}
	if !d.otherClass() && d.ignoresBrokerRef() {
		d.report(reconcile.Error(code.BrokerRefDisabled, d.Ref(),
			"it uses brokerRef, which the controller ignores while cross-namespace-event-links is off").
			WithHint("enable that in %s, or use spec.broker", b.features.settings.ref.Args()))
	}
	switch state := b.ready(); {
	case d.unreadable(b.lookup):
	case b.ref.Namespace == "":
		d.report(reconcile.Error(code.BrokerMissing, d.Ref(), "its brokerRef has no namespace, and gets no default").
			WithHint("set spec.brokerRef.namespace"))
	case b.missing():
		d.report(reconcile.Error(code.BrokerMissing, b.ref,
			"it does not exist, so no controller looks after its Triggers").
			WithHint("%s", b.alternatives()))
	case state.Type == "":
		d.report(b.withControllerAdvice(reconcile.Error(code.NoController, b.ref,
			"it has no status, so nothing reconciles class %s", cmp.Or(b.class(), "(none)"))))
	case !state.isTrue():
		d.report(notReady(code.BrokerNotReady, b.ref, state, "the Broker").As(reconcile.SeverityError).
			WithCommand("kubectl describe %s", b.ref.Args()))
	case b.status.ObservedGeneration != b.GetGeneration():
		d.report(reconcile.Warning(code.BrokerBehind, b.ref,
			"its controller has not seen its latest change, and its Triggers wait until it has").
			WithHint("check that controller"))
	}
}

func (b *broker) alternatives() string {
	var here, elsewhere []string
	for _, other := range b.otherBrokers {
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

func (b *broker) withControllerAdvice(finding reconcile.Finding) reconcile.Finding {
	switch {
	case b.class() != channelBasedClass:
		return finding.WithHint("check the spelling of the class, and that its controller is installed and running")
	case b.controller.missing():
		return finding.WithHint("there is no %s in %s: install the channel-based Broker and a channel implementation",
			b.controller.ref, b.system)
	default:
		return finding.WithCommand("kubectl logs %s", b.controller.ref.Args())
	}
}

func (d *diagnosis) checkChannel() {
	b := d.broker
	if _, named := b.channelRef(); !named {
		d.step("Channel", "Broker", "none")
		if b.ready().isTrue() {
			d.report(reconcile.Error(code.ChannelMissing, b.ref, "its status names no channel").
				WithCommand("kubectl describe %s", b.ref.Args()))
		} else {
			d.unknown()
		}
		return
	}
	d.step("Channel", "Broker", "%s", b.channel.ref)
	switch {
	case d.unreadable(b.channel):
	case b.channel.missing():
		d.report(reconcile.Error(code.ChannelMissing, b.channel.ref, "the Broker's channel %s", absence(b.channel)).
			WithHint("check the Broker's controller, which makes it"))
	case !b.channel.ready().isTrue():
		d.report(notReady(code.ChannelNotReady, b.channel.ref, b.channel.ready(), "the channel").
			WithCommand("kubectl describe %s", b.channel.ref.Args()))
	}
	// With the feature on, an entry may be that of a Subscription in a namespace that was not read.
	if b.staleSubscribers > 0 && !b.features.crossNamespace {
		d.report(reconcile.Warning(code.SurplusChannelEntry, b.channel.ref,
			"it still sends every event to subscribers that no longer exist (%d)", b.staleSubscribers).
			WithHint("remove the entries of spec.subscribers whose uid no Subscription has"))
	}
}

func (d *diagnosis) checkConsumerGroup() {
	group := d.group
	if group.ref.Name == "" {
		return
	}
	d.step("Consumer group", "Broker", "%s", group.ref.Name)
	switch {
	case d.unreadable(group):
	case group.missing():
		d.report(reconcile.Error(code.ConsumerGroupMissing, group.ref,
			"the Trigger's consumer group %s", absence(group)).
			WithHint("check kafka-controller"))
	case !group.ready().isTrue():
		finding := notReady(code.ConsumerGroupNotReady, group.ref, group.ready(), "the consumer group").
			As(reconcile.SeverityError)
		if d.dispatcher.missing() {
			finding = finding.WithHint("there is no %s in %s to schedule it on: install the Kafka Broker's data plane",
				d.dispatcher.ref, d.broker.system)
		} else {
			finding = finding.WithCommand("kubectl describe %s", group.ref.Args())
		}
		d.report(finding)
	}
}
