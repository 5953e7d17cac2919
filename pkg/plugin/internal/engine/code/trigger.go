package code

// Codes of trigger-status about Brokers, channels and Subscriptions.
const (
	// BrokerMissing means that the Trigger's Broker does not exist, or its `brokerRef` has no namespace.
	// Create the Broker, or correct `spec.broker` or `spec.brokerRef`.
	BrokerMissing Code = "BrokerMissing"

	// BrokerNotReady means that the Trigger's Broker is not ready.
	// Find the cause with `kubectl describe` on the Broker.
	BrokerNotReady Code = "BrokerNotReady"

	// BrokerBehind means that the Broker's controller has not seen the Broker's latest change, and its Triggers
	// wait until it has.
	// Check that controller if this lasts.
	BrokerBehind Code = "BrokerBehind"

	// BrokerRefDisabled means that the Trigger uses `brokerRef`, which is ignored while the feature
	// `cross-namespace-event-links` is off.
	// Enable that feature in the ConfigMap `config-features`, or use `spec.broker`.
	BrokerRefDisabled Code = "BrokerRefDisabled"

	// NoController means that the Broker or the Trigger has no status, so no controller is reconciling its Broker
	// class.
	// Check the Broker's class, and that the controller for that class is installed and running.
	NoController Code = "NoController"

	// ChannelMissing means that the Broker's channel does not exist, or the Broker's status names none.
	// Check the Broker's controller, which makes the channel.
	ChannelMissing Code = "ChannelMissing"

	// ChannelNotReady means that the Broker's channel is not ready.
	// Find the cause with `kubectl describe` on the channel.
	ChannelNotReady Code = "ChannelNotReady"

	// SurplusChannelEntry means that the channel still sends every event to subscribers whose Subscriptions no
	// longer exist.
	// Remove the entries of its `spec.subscribers` whose `uid` no Subscription has.
	SurplusChannelEntry Code = "SurplusChannelEntry"

	// SubscriptionMissing means that the Trigger has no Subscription, so the channel sends it nothing.
	// Create it with `--fix`, after you have dealt with the Trigger's other errors.
	SubscriptionMissing Code = "SubscriptionMissing"

	// SubscriptionDiffers means that the Subscription differs from what the Trigger needs, which is an error if it
	// misroutes events.
	// Repair it with `--fix`.
	SubscriptionDiffers Code = "SubscriptionDiffers"

	// SubscriptionNotReady means that the Trigger's Subscription is not ready, or is being deleted.
	// Follow the hint to the channel's dispatcher, `eventing-controller` or the Subscription's own status.
	SubscriptionNotReady Code = "SubscriptionNotReady"

	// SurplusSubscription means that an extra Subscription duplicates the Trigger's events, or is left from an
	// earlier Trigger of its name.
	// Delete it with `--fix --prune`, or through its owner if something else owns it.
	SurplusSubscription Code = "SurplusSubscription"

	// SubscriptionNew means that `--fix` makes a new Subscription, and events flow once the channel has taken it
	// up.
	// Nothing is needed, but run `trigger-status` again to see it become ready.
	SubscriptionNew Code = "SubscriptionNew"

	// NotOwned means that an object that the Trigger does not own has the name of its Subscription or service
	// account.
	// Delete that object if nothing else needs it, then use `--fix`.
	NotOwned Code = "NotOwned"

	// IdentityMissing means that OIDC authentication is on, and the Trigger's service account does not exist.
	// Create it with `--fix`.
	IdentityMissing Code = "IdentityMissing"

	// CertificateMissing means that transport encryption is on, and the secret `mt-broker-filter-server-tls` does
	// not exist.
	// Check cert-manager, which issues it.
	CertificateMissing Code = "CertificateMissing"

	// ConsumerGroupMissing means that the ConsumerGroup of a Kafka Broker's Trigger does not exist.
	// Check `kafka-controller`, which makes it.
	ConsumerGroupMissing Code = "ConsumerGroupMissing"

	// ConsumerGroupNotReady means that the ConsumerGroup of a Kafka Broker's Trigger is not ready.
	// Find the cause with `kubectl describe` on it, and check that the Kafka Broker's data plane is installed.
	ConsumerGroupNotReady Code = "ConsumerGroupNotReady"

	// OtherBrokerClass means that the Broker's class is not `MTChannelBasedBroker`, so `--fix` skips its Triggers
	// and the verdicts of `--event` may not hold.
	// Rely on that class's own controller and documentation.
	OtherBrokerClass Code = "OtherBrokerClass"
)

// Codes of trigger-status about filters and delivery.
const (
	// FilterOverridden means that the Trigger sets both `filters` and `filter`, so `filter` is ignored.
	// Move what `filter` says into `filters`.
	FilterOverridden Code = "FilterOverridden"

	// LiteralWildcard means that a filter's value has a `*`, which is no wildcard and matches only a `*`.
	// Leave the attribute out to take every value, or use `prefix` or `suffix` under `filters`.
	LiteralWildcard Code = "LiteralWildcard"

	// EmptyFilterValue means that an entry of `filters` has an empty value or attribute name, so it is skipped and
	// lets events through.
	// Fill it in, or take the entry out.
	EmptyFilterValue Code = "EmptyFilterValue"

	// FilterDropped means that an entry of `filters` is empty or its CESQL cannot be parsed, so Knative silently
	// skips it.
	// Correct the entry, or take it out.
	FilterDropped Code = "FilterDropped"

	// FilterNotBoolean means that a CESQL expression is not boolean, which crashes Knative's filter.
	// Make it a comparison.
	FilterNotBoolean Code = "FilterNotBoolean"

	// FilterAmbiguous means that a CESQL expression mixes `AND`, `OR` or `XOR` without parentheses, and Knative
	// groups them to the right.
	// Add parentheses, as `a AND b OR c` is read as `a AND (b OR c)`.
	FilterAmbiguous Code = "FilterAmbiguous"

	// NearMiss means that a filter and the event of `--event` or `--event-file` differ only in case, in spaces or
	// by a likely typo.
	// Correct whichever of the two is misspelt.
	NearMiss Code = "NearMiss"

	// AttributeAssumed means that a filter reads the event's `id` or `source`, which you did not give.
	// Give the real value with `--event`, as the verdict rests on a made-up one.
	AttributeAssumed Code = "AttributeAssumed"

	// EventLoop means that the event of `--event` or `--event-file` would go round a loop of Brokers.
	// Narrow the filter of one Trigger in the loop.
	EventLoop Code = "EventLoop"

	// NoFilter means that the Trigger has no filter, so any event that the subscriber replies with comes back to
	// it.
	// Add a filter if the subscriber replies with events; this note appears only with `--explain` or a single name.
	NoFilter Code = "NoFilter"

	// TargetPortUndeclared means that the Service of a subscriber or dead letter sink has a `targetPort` that its
	// pods do not declare.
	// Correct the `targetPort`, unless the pods do listen there.
	TargetPortUndeclared Code = "TargetPortUndeclared"

	// SubscriberMissing means that the Trigger's subscriber does not exist.
	// Create it, or correct the `ref` or `uri` in `spec.subscriber`.
	SubscriberMissing Code = "SubscriberMissing"

	// SubscriberUnresolved means that the Trigger's subscriber has no address.
	// Give `spec.subscriber` a `ref` to something addressable, or an absolute `uri`.
	SubscriberUnresolved Code = "SubscriberUnresolved"

	// SubscriberNotReady means that the Trigger's subscriber is not ready.
	// Find the cause with `kubectl describe` on the subscriber.
	SubscriberNotReady Code = "SubscriberNotReady"

	// SubscriberPortMissing means that the subscriber's Service lacks the port that events go to, or is headless
	// and so cannot map it to its `targetPort`.
	// Add the port, give a headless Service a cluster IP, or use a `uri` with a port that is served.
	SubscriberPortMissing Code = "SubscriberPortMissing"

	// SubscriberNoEndpoints means that the subscriber's Service has no ready endpoints.
	// Check its selector, and that its pods are ready.
	SubscriberNoEndpoints Code = "SubscriberNoEndpoints"

	// DeadLetterSinkMissing means that the dead letter sink does not exist.
	// Create it, or correct `spec.delivery.deadLetterSink` on the Trigger or its Broker.
	DeadLetterSinkMissing Code = "DeadLetterSinkMissing"

	// DeadLetterSinkUnresolved means that the dead letter sink has no address, or the Broker's status has none for
	// it.
	// Give it a `ref` to something addressable or an absolute `uri`, and check the Broker if the sink is the
	// Broker's.
	DeadLetterSinkUnresolved Code = "DeadLetterSinkUnresolved"

	// DeadLetterSinkNotReady means that the dead letter sink is not ready.
	// Find the cause with `kubectl describe` on the sink.
	DeadLetterSinkNotReady Code = "DeadLetterSinkNotReady"

	// DeadLetterSinkPortMissing means that the dead letter sink's Service lacks the port that events go to, or is
	// headless and so cannot map it to its `targetPort`.
	// Add the port, give a headless Service a cluster IP, or use a `uri` with a port that is served.
	DeadLetterSinkPortMissing Code = "DeadLetterSinkPortMissing"

	// DeadLetterSinkNoEndpoints means that the dead letter sink's Service has no ready endpoints.
	// Check its selector, and that its pods are ready.
	DeadLetterSinkNoEndpoints Code = "DeadLetterSinkNoEndpoints"

	// NoDeadLetterSink means that there is no dead letter sink, so an event is dropped once its delivery has
	// failed.
	// Set `spec.delivery.deadLetterSink` to keep such events; this note appears only with `--explain` or a single
	// name.
	NoDeadLetterSink Code = "NoDeadLetterSink"

	// RetriesDropped means that the Trigger's own `delivery` replaces all of the Broker's, so the Broker's retries
	// are lost.
	// Set `spec.delivery.retry` on the Trigger.
	RetriesDropped Code = "RetriesDropped"

	// StaleDelivery means that the Subscription still holds delivery settings that were removed, which the
	// controller never notices.
	// Replace it with `--fix --prune`.
	StaleDelivery Code = "StaleDelivery"
)

// Codes of trigger-status about dependencies, status and repairs.
const (
	// DependencyMalformed means that the Trigger's annotation `knative.dev/dependency` cannot be read as JSON.
	// Write it as a JSON object with `apiVersion`, `kind` and `name`.
	DependencyMalformed Code = "DependencyMalformed"

	// DependencyMissing means that the object that `knative.dev/dependency` names does not exist, which keeps the
	// Trigger from being ready.
	// Create it, or remove the annotation.
	DependencyMissing Code = "DependencyMissing"

	// DependencyNotReady means that the object that `knative.dev/dependency` names is not ready, or its controller
	// has not seen its latest change.
	// Look at it with `kubectl describe`, and check its controller.
	DependencyNotReady Code = "DependencyNotReady"

	// StaleTarget means that the Trigger's `status.subscriberUri` is missing or out of date, so events go nowhere
	// or to an old address.
	// Repair the status with `--fix`.
	StaleTarget Code = "StaleTarget"

	// StaleStatus means that the Trigger's stored status is out of date.
	// Repair it with `--fix`, or check the controller if the Broker's class is not `MTChannelBasedBroker`.
	StaleStatus Code = "StaleStatus"

	// ForeignCondition means that a condition that another controller has set keeps the Trigger from being ready.
	// Stop that controller from writing to the Trigger, and remove the condition.
	ForeignCondition Code = "ForeignCondition"

	// NotReady means that the controller of a Broker class other than `MTChannelBasedBroker` says that the Trigger
	// is not ready.
	// Find the cause with `kubectl describe` on the Trigger.
	NotReady Code = "NotReady"

	// InputUnreadable means that `--fix` wrote nothing for the Trigger, because something that the repair depends
	// on could not be read.
	// Run it again as a user who may read the object that the message names, often the ConfigMap `config-features`.
	InputUnreadable Code = "InputUnreadable"

	// EventNotRecorded means that `--fix` could not record a Kubernetes Event, which does not affect the repair.
	// Nothing is needed unless you want those Events, which need `create` on events.
	EventNotRecorded Code = "EventNotRecorded"

	// PathClear means that nothing is wrong with the objects on the event's path, which is said only with
	// `--explain` or a single name.
	// If events still go missing, search the log of `mt-broker-filter` for the path that the message gives.
	PathClear Code = "PathClear"
)
