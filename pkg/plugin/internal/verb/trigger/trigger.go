// Package trigger works out why a Knative Trigger does not deliver, and repairs
// its Subscription and status exactly as the channel-based Broker's controller would.
package trigger

import (
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger/routing"
)

// Triggers is the kind that the verb acts on.
var Triggers = cluster.NewType("eventing.knative.dev/v1", "Trigger", "triggers")

// Brokers is the kind that Triggers take their events from.
var Brokers = cluster.NewType("eventing.knative.dev/v1", "Broker", "brokers")

var (
	subscriptions  = cluster.NewType("messaging.knative.dev/v1", "Subscription", "subscriptions")
	consumerGroups = cluster.NewType("internal.kafka.eventing.knative.dev/v1alpha1", "ConsumerGroup", "consumergroups")
)

// Options is what the user asked for.
type Options struct {
	// Broker, if set, is the only one whose Triggers are looked at.
	Broker     string
	Fix, Prune bool
	// Explain adds the path of an event, and hints at what no object can show.
	Explain bool
	// Event, if set, is the one whose way is asked for.
	Event *routing.Event
	// Now is the clock, for transition times and Events. It is read before planning.
	Now func() time.Time
}

// Plan is the engine's, with this verb's data.
type Plan = reconcile.Plan[Details]

// Result is the engine's, with this verb's data.
type Result = reconcile.Result[Details]

// Details is the verb's part of a report.
type Details struct {
	Broker     string `json:"broker,omitempty"`
	Class      string `json:"class,omitempty"`
	Subscriber string `json:"subscriber,omitempty"`
	// SubscriberURI is where the subscriber resolves to now.
	SubscriberURI string `json:"subscriberUri,omitempty"`
	StoredReady   string `json:"storedReady,omitempty"`
	// ComputedReady is what the controller would say now. It is left out for
	// other Broker classes, and when something that decides it could not be read.
	ComputedReady string `json:"computedReady,omitempty"`
	// Cause is the code of the first error, or else of the first warning.
	Cause code.Code `json:"cause,omitempty"`
	// Fixable says that --fix has something to do.
	Fixable bool `json:"fixable,omitempty"`
	// Prunable says that --fix --prune has more.
	Prunable bool   `json:"prunable,omitempty"`
	Path     []Step `json:"path,omitempty"`
	// Filter describes the one that is in force.
	Filter string   `json:"filter,omitempty"`
	Event  *Passage `json:"event,omitempty"`
}

// The states of a Step.
const (
	stateOK      = "ok"
	stateWarning = "warning"
	stateBroken  = "broken"
	stateUnknown = "unknown"
)

// Step is one stage on an event's way from the Broker to the subscriber.
type Step struct {
	Name string `json:"name"`
	// State is ok, warning, broken or unknown.
	State  string `json:"state"`
	Detail string `json:"detail"`
	// Under names the step that this one belongs to.
	Under string `json:"under,omitempty"`
}

// brokerOf returns the name of a Trigger's Broker, however it is given.
func brokerOf(object cluster.Object) string {
	spec, _ := cluster.Decode[triggerSpec](object, "spec")
	return spec.brokerRef(object.GetNamespace()).Name
}
