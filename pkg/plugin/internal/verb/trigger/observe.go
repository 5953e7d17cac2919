package trigger

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// observation is everything that a plan is made from.
type observation struct {
	cluster.Object
	now    time.Time
	spec   triggerSpec
	stored triggerStatus
	broker *broker

	subscriber, deadLetterSink sink
	subscription, account      lookup
	// liveSpec is that of the subscription.
	liveSpec subscriptionSpec
	// siblings are the other Subscriptions that appear to serve a Trigger of this name.
	siblings    []cluster.Object
	siblingsErr error
	// confirmed says that the Trigger was still this one after the Subscriptions were read.
	confirmed bool

	dependency    *lookup
	dependencyErr error
	// group and dispatcher are read for a Kafka Broker.
	group, dispatcher lookup

	// station and onward are set if an event is asked about.
	station station
	onward  map[cluster.Ref]brokerStations
}

func (r *observer) observe(ctx context.Context, target cluster.Object, options Options) (o observation, err error) {
	o.Object = target
	o.now = options.Now()
	o.spec, err = cluster.Decode[triggerSpec](target, "spec")
	if err != nil {
		return o, err
	}
	o.stored, err = cluster.Decode[triggerStatus](target, "status")
	if err != nil {
		return o, err
	}
	namespace := target.GetNamespace()
	o.spec.Subscriber.defaultNamespace(namespace)
	o.spec.Delivery.deadLetterSink().defaultNamespace(namespace)
	o.broker = r.broker(ctx, o.spec.brokerRef(namespace))
	o.subscriber = r.sink(ctx, o.spec.Subscriber, o.broker.domain)
	if sink := o.effectiveDeadLetterSink(); sink != nil {
		o.deadLetterSink = r.sink(ctx, *sink, o.broker.domain)
	}
	if o.otherClass() {
		r.observeKafka(ctx, &o)
		return o, nil
	}
	r.observeSubscriptions(ctx, &o)
	if o.subscription.Exists() {
		o.liveSpec = specOf(o.subscription.Object)
	}
	if o.broker.features.oidc || o.stored.Auth != nil {
		o.account = r.find(ctx, cluster.ServiceAccounts.Ref(namespace, accountName(target.GetName())))
	}
	if text, depends := target.GetAnnotations()[dependencyAnnotation]; depends {
		var ref corev1.ObjectReference
		o.dependencyErr = json.Unmarshal([]byte(text), &ref)
		if o.dependencyErr == nil {
			o.dependency = new(r.find(ctx, cluster.Ref{
				APIVersion: ref.APIVersion,
				Kind:       ref.Kind,
				Namespace:  namespace,
				Name:       ref.Name,
			}))
		}
	}
	return o, nil
}

// dependencies leaves out Knative's own ConfigMap and Secret, which are read alone and so never watched.
func (o observation) dependencies() []cluster.Query {
	own := labels.SelectorFromSet(labels.Set{triggerLabel: o.GetName()})
	queries := []cluster.Query{{Resource: subscriptions.Resource, Namespace: o.GetNamespace(), Labels: own}}
	for _, read := range []lookup{
		o.broker.lookup,
		o.broker.channel,
		o.subscription,
		o.account,
		o.subscriber.target,
		o.deadLetterSink.target,
		ptr.Deref(o.dependency, lookup{}),
		o.group,
	} {
		if read.ref.Name != "" {
			queries = append(queries, typeOf(read.ref).Stub(read.ref.Namespace, read.ref.Name).Query())
		}
	}
	for _, s := range []sink{o.subscriber, o.deadLetterSink} {
		if s.isCoreService() {
			queries = append(queries, endpointsOf(s.target.ref))
		}
	}
	return queries
}

func endpointsOf(service cluster.Ref) cluster.Query {
	selector := labels.SelectorFromSet(labels.Set{discoveryv1.LabelServiceName: service.Name})
	return cluster.Query{Resource: cluster.EndpointSlices.Resource, Namespace: service.Namespace, Labels: selector}
}

// otherClass reports whether another controller is in charge.
// Once its Broker is gone, the Trigger's status and finalizers tell.
func (o observation) otherClass() bool {
	if o.broker.Exists() {
		return o.broker.class() != channelBasedClass
	}
	isTriggerFinalizer := func(name string) bool { return strings.HasSuffix(name, "triggers.eventing.knative.dev") }
	return o.consumerGroup() != "" || slices.ContainsFunc(o.GetFinalizers(), isTriggerFinalizer)
}

func (o observation) consumerGroup() string {
	annotations, _ := cluster.Decode[map[string]string](o.Object, "status", "annotations")
	return annotations["group.id"]
}

// effectiveDeadLetterSink falls back on the Broker's, which reaches the Trigger through the channel.
func (o observation) effectiveDeadLetterSink() *destination {
	if own := o.spec.Delivery.deadLetterSink(); own != nil {
		return own
	}
	return o.broker.delivery.deadLetterSink()
}

func (r *observer) observeSubscriptions(ctx context.Context, o *observation) {
	ref := subscriptions.Ref(o.GetNamespace(), subscriptionName(o.broker.ref.Name, o.GetName(), string(o.GetUID())))
	index := r.subscriptionsIn(ctx, ref.Namespace)
	o.siblingsErr = index.err
	if index.err != nil {
		o.subscription = r.find(ctx, ref)
		return
	}
	o.subscription = lookup{ref: ref, Object: index.byName[ref.Name]}
	if o.subscription.Exists() {
		// Knative's own schema guarantees that it decodes.
		o.subscription.status, _ = cluster.Decode[duckStatus](o.subscription.Object, "status")
	}
	o.siblings = slices.DeleteFunc(slices.Clone(index.byTrigger[o.GetName()]), func(other cluster.Object) bool {
		return other.GetName() == ref.Name || other.GetDeletionTimestamp() != nil
	})
}

func (r *observer) observeKafka(ctx context.Context, o *observation) {
	if name := o.consumerGroup(); name != "" {
		o.group = r.find(ctx, consumerGroups.Ref(o.GetNamespace(), name))
	}
	if o.group.Exists() && !o.group.ready().isTrue() {
		o.dispatcher = r.find(ctx, cluster.StatefulSets.Ref(o.broker.system, "kafka-broker-dispatcher"))
	}
}
