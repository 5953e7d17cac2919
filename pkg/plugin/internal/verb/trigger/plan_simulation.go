package trigger

import (
	"errors"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// simulation is one reconcile of a Trigger, as Knative's controller would do it: it edits the
// stored status and stops at the first failure, leaving what comes after as it was.
// Its reasons and messages must match the controller's to the letter.
type simulation struct {
	observation
	prune      bool
	status     triggerStatus
	conditions *conditionSet
	// changes are those to the ServiceAccount and the Subscription.
	changes []reconcile.Change
	// subscribed says that the reconcile leaves a Subscription in place.
	subscribed bool
	// replaced says that it deletes the Subscription and creates another.
	replaced bool
	// failure is what the controller would report in an Event.
	failure string
	// unread are the inputs that were needed and could not be read.
	unread []lookup
	// incomplete says that the simulation stopped at one of them.
	incomplete bool
}

// simulateUntilStable reconciles repeatedly, as the controller does when its own write wakes it.
// Which condition Ready copies depends on their times, so one reconcile may not be enough.
func simulateUntilStable(o observation, prune bool) *simulation {
	sim := simulate(o, o.stored, prune)
	for range len(ownConditions) {
		if equality.Semantic.DeepEqual(sim.status, o.stored) {
			break
		}
		next := simulate(o, sim.status, prune)
		if equality.Semantic.DeepEqual(next.status, sim.status) {
			break
		}
		sim = next
	}
	return sim
}

func simulate(o observation, from triggerStatus, prune bool) *simulation {
	sim := &simulation{observation: o, prune: prune, status: from, conditions: newConditionSet(from.Conditions)}
	if from.ObservedGeneration != o.GetGeneration() {
		sim.conditions.markUnknown(ready, "NewObservedGenFailure", "unsuccessfully observed a new generation")
	}
	for _, step := range []func() bool{
		sim.checkBroker,
		sim.resolveSubscriber,
		sim.resolveDeadLetterSink,
		sim.reconcileServiceAccount,
		sim.subscribe,
		sim.checkDependency,
	} {
		if !step() {
			break
		}
	}
	sim.status.ObservedGeneration = o.GetGeneration()
	sim.status.Conditions = sim.conditions.finish(o.now)
	return sim
}

// require reports whether an input is known, and marks the simulation incomplete if it is not.
func (sim *simulation) require(input lookup) bool {
	if input.err != nil {
		sim.unread = append(sim.unread, input)
		sim.incomplete = true
	}
	return input.err == nil
}

// assume lets the simulation go on without an input. Its result can be shown, but not written.
func (sim *simulation) assume(input lookup) {
	if input.err != nil {
		sim.unread = append(sim.unread, input)
	}
}

var errNoAddress = errors.New("it has no address to tell Knative's namespace and the cluster's domain from")

func (sim *simulation) assumeDomain() {
	if sim.broker.domain == "" {
		sim.assume(lookup{ref: sim.broker.ref, err: errNoAddress})
	}
}

func (sim *simulation) fail(kind, reason string, err error) bool {
	sim.failure = err.Error()
	sim.conditions.markFalse(kind, reason, sim.failure)
	return false
}

// ignoresBrokerRef reports whether the controller looks for a Broker without a name, as the feature is off.
func (o observation) ignoresBrokerRef() bool {
	return o.spec.BrokerRef != nil && !o.broker.features.crossNamespace && o.broker.features.settings.err == nil
}

func (sim *simulation) checkBroker() bool {
	b := sim.broker
	name := b.ref.Name
	if sim.spec.BrokerRef != nil {
		sim.assume(b.features.settings)
	}
	if sim.ignoresBrokerRef() {
		name = sim.spec.Broker
	} else if !sim.require(b.lookup) {
		return false
	}
	if !b.Exists() || sim.ignoresBrokerRef() {
		sim.conditions.markFalse(brokerReady, "BrokerDoesNotExist", fmt.Sprintf("Broker %q does not exist", name))
		return false
	}
	sim.conditions.mirror(brokerReady, "Broker", b.ready())
	if !b.ready().isTrue() || b.status.ObservedGeneration != b.GetGeneration() {
		return false
	}
	if _, named := b.channelRef(); !named {
		err := controllerError("Failed to get broker %q annotations: Broker.Status.Annotations nil or missing values",
			sim.spec.Broker)
		return sim.fail(brokerReady, "MissingBrokerChannel", err)
	}
	return true
}

// controllerError is an error in the controller's own words, capitals and all.
func controllerError(format string, args ...any) error { return fmt.Errorf(format, args...) }

func (sim *simulation) resolve(s sink) (address, error) {
	if s.isCoreService() {
		sim.assumeDomain()
	}
	return s.resolve(sim.broker.domain)
}

func (sim *simulation) resolveSubscriber() bool {
	if !sim.require(sim.subscriber.target) {
		return false
	}
	found, err := sim.resolve(sim.subscriber)
	sim.status.SubscriberURI = found.URL
	sim.status.SubscriberCACerts = found.CACerts
	sim.status.SubscriberAudience = found.Audience
	if err != nil {
		return sim.fail(subscriberResolved, "Unable to get the Subscriber's URI", err)
	}
	sim.conditions.markTrue(subscriberResolved, "", "")
	return true
}

func (sim *simulation) resolveDeadLetterSink() bool {
	switch b := sim.broker; {
	case sim.spec.Delivery.deadLetterSink() != nil:
		if !sim.require(sim.deadLetterSink.target) {
			return false
		}
		found, err := sim.resolve(sim.deadLetterSink)
		sim.status.DeadLetter = DeadLetter{URI: found.URL, CACerts: found.CACerts, Audience: found.Audience}
		if err != nil {
			return sim.fail(deadLetterResolved, "Unable to get the dead letter sink's URI", err)
		}
	case b.delivery.deadLetterSink() == nil:
		sim.status.DeadLetter = DeadLetter{}
		sim.conditions.markTrue(deadLetterResolved, "DeadLetterSinkNotConfigured", "No dead letter sink is configured.")
		return true
	case b.status.URI == "":
		sim.status.DeadLetter = DeadLetter{}
		sim.failure = fmt.Sprintf("Broker %s didn't set status.deadLetterSinkURI", b.ref.Name)
		sim.conditions.markFalse(deadLetterResolved, sim.failure, "")
		return false
	default:
		sim.status.DeadLetter = b.status.DeadLetter
	}
	sim.conditions.markTrue(deadLetterResolved, "", "")
	return true
}

func (sim *simulation) reconcileServiceAccount() bool {
	sim.assume(sim.broker.features.settings)
	sim.assume(sim.account)
	owned := sim.account.Exists() && metav1.IsControlledBy(sim.account, sim)
	if !sim.broker.features.oidc {
		sim.status.Auth = nil
		if owned {
			sim.change(reconcile.Delete, sim.account.Object)
		}
		sim.conditions.markTrue(identityCreated, "authentication-oidc feature disabled", "")
		return true
	}
	sim.status.Auth = &authStatus{ServiceAccountName: accountName(sim.GetName())}
	if sim.account.missing() {
		sim.change(reconcile.Create, sim.wantedAccount())
	} else if sim.account.Exists() && !owned {
		return sim.fail(identityCreated, "Unable to resolve service account for OIDC authentication",
			fmt.Errorf("service account %s not owned by Trigger %s", sim.account.GetName(), sim.GetName()))
	}
	sim.conditions.markTrue(identityCreated, "", "")
	return true
}

func (sim *simulation) change(action reconcile.Action, object cluster.Object) {
	sim.changes = append(sim.changes, reconcile.Change{Action: action, Object: object})
}

func (sim *simulation) subscribe() bool {
	f := sim.broker.features
	live := sim.subscription
	sim.assumeDomain()
	sim.assume(f.caSecret)
	if f.tls && f.caSecret.missing() {
		err := fmt.Errorf("failed to get CA certs: failed to get CA certs from %s/%s: secret %[2]q not found",
			f.caSecret.ref.Namespace, f.caSecret.ref.Name)
		return sim.fail(subscriptionReady, "NotSubscribed", err)
	}
	if !sim.require(live) {
		return false
	}
	if live.Exists() && !metav1.IsControlledBy(live, sim) {
		err := fmt.Errorf("trigger %q does not own subscription %q", sim.GetName(), live.GetName())
		return sim.fail(subscriptionReady, "NotSubscribed", err)
	}
	// A difference from a guess proves nothing.
	sim.replaced = live.Exists() && sim.subscriptionInputsKnown() &&
		(len(sim.differences().fields) > 0 || sim.prune && sim.holdsRemovedSettings())
	if sim.replaced {
		sim.change(reconcile.Delete, live.Object)
	}
	if sim.replaced || !live.Exists() {
		sim.change(reconcile.Create, sim.wantedSubscription())
		live = lookup{}
	}
	sim.subscribed = true
	sim.conditions.mirror(subscriptionReady, "Subscription", live.ready())
	return true
}

// subscriptionInputsKnown reports whether everything that shapes the Subscription is known.
func (o observation) subscriptionInputsKnown() bool {
	_, hasChannel := o.broker.channelRef()
	return hasChannel && o.broker.domain != "" && o.broker.features.settings.err == nil &&
		o.broker.features.caSecret.err == nil
}

func (sim *simulation) checkDependency() bool {
	switch d := sim.dependency; {
	case sim.dependencyErr != nil:
		err := controllerError("Unable to unmarshal objectReference from dependency annotation of trigger: %v",
			sim.dependencyErr)
		return sim.fail(dependencyReady, "ReferenceError", err)
	case d == nil:
		sim.conditions.markTrue(dependencyReady, "", "")
	case !sim.require(*d):
		return false
	case d.notServed:
		sim.failure = fmt.Sprintf("the cluster does not serve the dependency's kind, %s", d.ref.GroupKind())
	case d.missing():
		err := controllerError("Dependency does not exist: %s %q not found",
			typeOf(d.ref).Resource.GroupResource(), d.ref.Name)
		return sim.fail(dependencyReady, "DependencyDoesNotExist", err)
	case d.GetGeneration() != d.status.ObservedGeneration:
		// The controller prints the numbers as characters.
		message := fmt.Sprintf(
			"The dependency's metadata.generation, %s, is not equal to its status.observedGeneration, %s.",
			strconv.QuoteRune(rune(d.GetGeneration())), strconv.QuoteRune(rune(d.status.ObservedGeneration)))
		sim.conditions.markUnknown(dependencyReady, "GenerationNotEqual", message)
	default:
		sim.conditions.mirror(dependencyReady, "Dependency", d.ready())
	}
	return true
}
