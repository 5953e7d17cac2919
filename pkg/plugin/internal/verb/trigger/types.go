package trigger

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger/routing"
)

// These are the fields of Knative's objects that the verb reads or writes.

const (
	classAnnotation      = "eventing.knative.dev/broker.class"
	channelBasedClass    = "MTChannelBasedBroker"
	dependencyAnnotation = "knative.dev/dependency"
	brokerLabel          = "eventing.knative.dev/broker"
	triggerLabel         = "eventing.knative.dev/trigger"
)

type reference struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	Group      string `json:"group,omitempty"`
	Address    string `json:"address,omitempty"`
}

func (r reference) ref() cluster.Ref {
	return cluster.Ref{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

type destination struct {
	Ref      *reference `json:"ref,omitempty"`
	URI      string     `json:"uri,omitempty"`
	CACerts  *string    `json:"CACerts,omitempty"`
	Audience *string    `json:"audience,omitempty"`
}

func (d *destination) defaultNamespace(namespace string) {
	if d != nil && d.Ref != nil {
		d.Ref.Namespace = cmp.Or(d.Ref.Namespace, namespace)
	}
}

func (d destination) String() string {
	if d.Ref != nil {
		return d.Ref.ref().String()
	}
	return d.URI
}

type delivery struct {
	DeadLetterSink *destination `json:"deadLetterSink,omitempty"`
	Retry          *int32       `json:"retry,omitempty"`
	Timeout        *string      `json:"timeout,omitempty"`
	BackoffPolicy  *string      `json:"backoffPolicy,omitempty"`
	BackoffDelay   *string      `json:"backoffDelay,omitempty"`
	RetryAfterMax  *string      `json:"retryAfterMax,omitempty"`
	Format         *string      `json:"format,omitempty"`
}

func (d *delivery) deadLetterSink() *destination {
	if d == nil {
		return nil
	}
	return d.DeadLetterSink
}

func (d *delivery) retries() int32 {
	if d == nil || d.Retry == nil {
		return 0
	}
	return *d.Retry
}

type triggerSpec struct {
	Broker       string     `json:"broker"`
	BrokerRef    *reference `json:"brokerRef"`
	routing.Spec `json:",inline"`
	Subscriber   destination `json:"subscriber"`
	Delivery     *delivery   `json:"delivery"`
}

// brokerRef gives a spec.brokerRef no default namespace, as the controller gives it none.
func (s triggerSpec) brokerRef(namespace string) cluster.Ref {
	if s.BrokerRef != nil {
		return Brokers.Ref(s.BrokerRef.Namespace, s.BrokerRef.Name)
	}
	return Brokers.Ref(namespace, s.Broker)
}

// triggerStatus is every field of a Trigger's status that the controller writes.
type triggerStatus struct {
	ObservedGeneration int64       `json:"observedGeneration,omitempty"`
	Conditions         conditions  `json:"conditions,omitempty"`
	SubscriberURI      string      `json:"subscriberUri,omitempty"`
	SubscriberCACerts  *string     `json:"subscriberCACerts,omitempty"`
	SubscriberAudience *string     `json:"subscriberAudience,omitempty"`
	Auth               *authStatus `json:"auth,omitempty"`
	DeadLetter         `json:",inline"`
}

// DeadLetter is a resolved dead letter sink. Decoding needs an embedded type to be exported.
type DeadLetter struct {
	URI      string  `json:"deadLetterSinkUri,omitempty"`
	CACerts  *string `json:"deadLetterSinkCACerts,omitempty"`
	Audience *string `json:"deadLetterSinkAudience,omitempty"`
}

type authStatus struct {
	ServiceAccountName string `json:"serviceAccountName"`
}

type address struct {
	Name     string  `json:"name"`
	URL      string  `json:"url"`
	CACerts  *string `json:"CACerts"`
	Audience *string `json:"audience"`
}

// duckStatus is what Knative expects of anything that is addressed or depended on.
type duckStatus struct {
	ObservedGeneration int64             `json:"observedGeneration"`
	Conditions         conditions        `json:"conditions"`
	Annotations        map[string]string `json:"annotations"`
	Address            *address          `json:"address"`
	Addresses          []address         `json:"addresses"`
	DeadLetter         `json:",inline"`
}

type subscriptionSpec struct {
	Channel    reference    `json:"channel"`
	Subscriber *destination `json:"subscriber,omitempty"`
	Reply      *destination `json:"reply,omitempty"`
	Delivery   *delivery    `json:"delivery,omitempty"`
}

func (s subscriptionSpec) subscriberURI() string {
	if s.Subscriber == nil {
		return ""
	}
	return s.Subscriber.URI
}

type channelSpec struct {
	Subscribers []struct {
		UID types.UID `json:"uid"`
	} `json:"subscribers"`
}

type condition struct {
	Type               string                 `json:"type"`
	Status             corev1.ConditionStatus `json:"status"`
	Severity           string                 `json:"severity,omitempty"`
	LastTransitionTime string                 `json:"lastTransitionTime,omitempty"`
	Reason             string                 `json:"reason,omitempty"`
	Message            string                 `json:"message,omitempty"`
}

func (c condition) isTrue() bool { return c.Status == corev1.ConditionTrue }

// why joins the reason and the message.
func (c condition) why() string {
	return cmp.Or(strings.Trim(c.Reason+": "+c.Message, ": "), "no reason given")
}

type conditions []condition

// get returns the zero condition for a type that is not there.
func (all conditions) get(kind string) condition {
	if i := slices.IndexFunc(all, func(c condition) bool { return c.Type == kind }); i >= 0 {
		return all[i]
	}
	return condition{}
}
