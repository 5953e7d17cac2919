package trigger

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// wantedSpec is the Subscription that the controller would make.
// It always leads to broker-filter, never to the subscriber.
func (o observation) wantedSpec() subscriptionSpec {
	b := o.broker
	filter := destination{
		URI: fmt.Sprintf("http://broker-filter.%s.svc.%s%s%s", b.system, b.domain, o.filterPath(), o.GetUID()),
	}
	if b.features.tls {
		filter.URI = strings.Replace(filter.URI, "http:", "https:", 1)
		filter.CACerts = b.features.caCerts
	}
	spec := subscriptionSpec{
		Subscriber: &filter,
		Delivery:   o.effectiveDelivery(),
		Reply: &destination{
			Ref: &reference{
				APIVersion: b.ref.APIVersion,
				Kind:       b.ref.Kind,
				Namespace:  b.ref.Namespace,
				Name:       b.ref.Name,
			},
		},
	}
	spec.Channel, _ = b.channelRef()
	if o.spec.BrokerRef != nil {
		spec.Channel.Namespace = b.ref.Namespace
	}
	if !b.features.oidc {
		return spec
	}
	// With OIDC, replies and dead letters pass through broker-filter too, which holds the Trigger's identity.
	filter.Audience = ptr.To("mt-broker-filter")
	through := func(path string) *destination {
		return &destination{URI: filter.URI + path, CACerts: filter.CACerts, Audience: filter.Audience}
	}
	spec.Reply = through("/reply")
	if spec.Delivery.deadLetterSink() != nil {
		spec.Delivery = new(*spec.Delivery)
		spec.Delivery.DeadLetterSink = through("/dls")
	}
	return spec
}

// filterPath is where broker-filter serves any Trigger of this name, up to the UID.
func (o observation) filterPath() string {
	return fmt.Sprintf("/triggers/%s/%s/", o.GetNamespace(), o.GetName())
}

// effectiveDelivery is one whole block or the other. They are never merged.
func (o observation) effectiveDelivery() *delivery {
	if o.spec.Delivery != nil {
		return o.spec.Delivery
	}
	return o.broker.delivery
}

func (o observation) ownerReference(blockDeletion bool) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion:         o.GetAPIVersion(),
		Kind:               o.GetKind(),
		Name:               o.GetName(),
		UID:                o.GetUID(),
		Controller:         ptr.To(true),
		BlockOwnerDeletion: &blockDeletion,
	}}
}

func (o observation) wantedSubscription() cluster.Object {
	subscription := subscriptions.Stub(o.GetNamespace(), o.subscription.ref.Name)
	subscription.SetLabels(map[string]string{brokerLabel: o.broker.ref.Name, triggerLabel: o.GetName()})
	subscription.SetOwnerReferences(o.ownerReference(true))
	subscription.Set(o.wantedSpec(), "spec")
	return subscription
}

func (o observation) wantedAccount() cluster.Object {
	account := cluster.ServiceAccounts.Stub(o.GetNamespace(), accountName(o.GetName()))
	account.SetLabels(map[string]string{"eventing.knative.dev/oidc": "enabled"})
	account.Annotate("description", fmt.Sprintf("Service Account for OIDC Authentication for Trigger %q", o.GetName()))
	account.SetOwnerReferences(o.ownerReference(false))
	return account
}

func specOf(subscription cluster.Object) subscriptionSpec {
	// One that does not decode differs from any other.
	spec, _ := cluster.Decode[subscriptionSpec](subscription, "spec")
	return spec
}

// specDiff is how a live Subscription differs from the wanted one.
type specDiff struct {
	fields []string
	// misroutes says that events come from the wrong channel or go to the wrong subscriber.
	misroutes bool
}

// differences finds the fields of the live Subscription that the controller would not accept.
// Its comparison is one-sided: what the wanted spec leaves unset may be anything.
func (o observation) differences() (diff specDiff) {
	wanted := o.wantedSpec()
	live := o.liveSpec
	for _, field := range []struct {
		name         string
		wanted, live any
		routes       bool
	}{
		{name: "channel", wanted: wanted.Channel, live: live.Channel, routes: true},
		{name: "subscriber", wanted: wanted.Subscriber, live: live.Subscriber, routes: true},
		{name: "reply", wanted: wanted.Reply, live: live.Reply},
		{name: "delivery", wanted: wanted.Delivery, live: live.Delivery},
	} {
		if !equality.Semantic.DeepDerivative(field.wanted, field.live) {
			diff.fields = append(diff.fields, field.name)
			diff.misroutes = diff.misroutes || field.routes
		}
	}
	return diff
}

// holdsRemovedSettings reports whether the Subscription has delivery settings that are no longer wanted,
// which the controller's one-sided comparison misses.
func (o observation) holdsRemovedSettings() bool {
	wanted := ptr.Deref(o.wantedSpec().Delivery, delivery{})
	live := ptr.Deref(o.liveSpec.Delivery, delivery{})
	return !equality.Semantic.DeepEqual(wanted, live)
}

// provablyOurs reports whether a sibling was made for this Trigger or for an earlier one of its name.
func (o observation) provablyOurs(sibling cluster.Object) bool {
	if owner := metav1.GetControllerOfNoCopy(sibling); owner != nil {
		return isTrigger(owner)
	}
	return len(sibling.GetOwnerReferences()) == 0 && o.targetsThisTrigger(sibling)
}

func (o observation) targetsThisTrigger(subscription cluster.Object) bool {
	uri := specOf(subscription).subscriberURI()
	return strings.Contains(uri, "://broker-filter.") && strings.Contains(uri, o.filterPath())
}
