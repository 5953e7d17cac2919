package trigger

import (
	"errors"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// pass is one run of the controller over a Trigger. Like the controller's, it edits the
// stored status and stops at the first failure, leaving what comes after as it was.
// Its reasons and messages are wire values, which must match the controller's to the letter.
type pass struct {
	observation
	prune  bool
	status triggerStatus
	marks  *conditionSet
	// changes are those to the ServiceAccount and the Subscription.
	changes []reconcile.Change
	// subscribed is set when the pass has left a Subscription in place, and replaced when that is a new one for an old.
	subscribed, replaced bool
	// failure is what the controller would report in an Event.
	failure string
	// unread are the inputs that the pass needed and could not read. Unless it could guess them, it is also cut short.
	unread   []lookup
	cutShort bool
}

// settle repeats the pass as the controller would, which wakes on its own writes.
// Which condition speaks for Ready depends on their times, so one pass can leave another to make.
func settle(o observation, prune bool) *pass {
	p := runPass(o, o.stored, prune)
	for range len(ownConditions) {
		if equality.Semantic.DeepEqual(p.status, o.stored) {
			break
		}
		next := runPass(o, p.status, prune)
		if equality.Semantic.DeepEqual(next.status, p.status) {
			break
		}
		p = next
	}
	return p
}

func runPass(o observation, from triggerStatus, prune bool) *pass {
	p := &pass{observation: o, prune: prune, status: from, marks: newConditionSet(from.Conditions)}
	if from.ObservedGeneration != o.GetGeneration() {
		p.marks.markUnknown(ready, "NewObservedGenFailure", "unsuccessfully observed a new generation")
	}
	_ = p.checkBroker() && p.resolveSubscriber() && p.resolveDeadLetterSink() && p.keepIdentity() && p.subscribe() && p.checkDependency()
	p.status.ObservedGeneration, p.status.Conditions = o.GetGeneration(), p.marks.finish(o.now)
	return p
}

// needs reports whether an input is known, and cuts the pass short if it is not.
func (p *pass) needs(input lookup) bool {
	if input.err != nil {
		p.unread, p.cutShort = append(p.unread, input), true
	}
	return input.err == nil
}

// guesses lets the pass go on without an input. Its result can be shown, but not written.
func (p *pass) guesses(input lookup) {
	if input.err != nil {
		p.unread = append(p.unread, input)
	}
}

var errNoAddress = errors.New("it has no address to tell Knative's namespace and the cluster's domain from")

func (p *pass) guessesDomain() {
	if p.broker.domain == "" {
		p.guesses(lookup{ref: p.broker.ref, err: errNoAddress})
	}
}

func (p *pass) fail(kind, reason string, err error) bool {
	p.failure = err.Error()
	p.marks.markFalse(kind, reason, p.failure)
	return false
}

// ignoresBrokerRef reports whether the controller looks for a Broker without a name, as the feature is off.
func (o observation) ignoresBrokerRef() bool {
	return o.spec.BrokerRef != nil && !o.broker.features.crossNamespace && o.broker.features.settings.err == nil
}

func (p *pass) checkBroker() bool {
	b, name := p.broker, p.broker.ref.Name
	if p.spec.BrokerRef != nil {
		p.guesses(b.features.settings)
	}
	if p.ignoresBrokerRef() {
		name = p.spec.Broker
	} else if !p.needs(b.lookup) {
		return false
	}
	if !b.Exists() || p.ignoresBrokerRef() {
		p.marks.markFalse(brokerReady, "BrokerDoesNotExist", fmt.Sprintf("Broker %q does not exist", name))
		return false
	}
	if p.marks.mirror(brokerReady, "Broker", b.ready()); !b.ready().holds() || b.status.ObservedGeneration != b.GetGeneration() {
		return false
	}
	if _, named := b.channelRef(); !named {
		return p.fail(brokerReady, "MissingBrokerChannel", wireError("Failed to get broker %q annotations: Broker.Status.Annotations nil or missing values", p.spec.Broker))
	}
	return true
}

// wireError is an error in the controller's own words, capitals and all.
func wireError(format string, args ...any) error { return fmt.Errorf(format, args...) }

func (p *pass) resolve(s sink) (address, error) {
	if s.isCoreService() {
		p.guessesDomain()
	}
	return s.resolve(p.broker.domain)
}

func (p *pass) resolveSubscriber() bool {
	if !p.needs(p.subscriber.target) {
		return false
	}
	found, err := p.resolve(p.subscriber)
	p.status.SubscriberURI, p.status.SubscriberCACerts, p.status.SubscriberAudience = found.URL, found.CACerts, found.Audience
	if err != nil {
		return p.fail(subscriberResolved, "Unable to get the Subscriber's URI", err)
	}
	p.marks.markTrue(subscriberResolved, "", "")
	return true
}

func (p *pass) resolveDeadLetterSink() bool {
	switch b := p.broker; {
	case p.spec.Delivery.deadLetterSink() != nil:
		if !p.needs(p.deadLetterSink.target) {
			return false
		}
		found, err := p.resolve(p.deadLetterSink)
		if p.status.DeadLetter = (DeadLetter{URI: found.URL, CACerts: found.CACerts, Audience: found.Audience}); err != nil {
			return p.fail(deadLetterResolved, "Unable to get the dead letter sink's URI", err)
		}
	case b.delivery.deadLetterSink() == nil:
		p.status.DeadLetter = DeadLetter{}
		p.marks.markTrue(deadLetterResolved, "DeadLetterSinkNotConfigured", "No dead letter sink is configured.")
		return true
	case b.status.URI == "":
		p.status.DeadLetter, p.failure = DeadLetter{}, fmt.Sprintf("Broker %s didn't set status.deadLetterSinkURI", b.ref.Name)
		p.marks.markFalse(deadLetterResolved, p.failure, "")
		return false
	default:
		p.status.DeadLetter = b.status.DeadLetter
	}
	p.marks.markTrue(deadLetterResolved, "", "")
	return true
}

func (p *pass) keepIdentity() bool {
	p.guesses(p.broker.features.settings)
	p.guesses(p.account)
	owned := p.account.Exists() && metav1.IsControlledBy(p.account, p)
	if !p.broker.features.oidc {
		if p.status.Auth = nil; owned {
			p.change(reconcile.Delete, p.account.Object)
		}
		p.marks.markTrue(identityCreated, "authentication-oidc feature disabled", "")
		return true
	}
	p.status.Auth = &authStatus{ServiceAccountName: accountName(p.GetName())}
	if p.account.missing() {
		p.change(reconcile.Create, p.wantedAccount())
	} else if p.account.Exists() && !owned {
		return p.fail(identityCreated, "Unable to resolve service account for OIDC authentication",
			fmt.Errorf("service account %s not owned by Trigger %s", p.account.GetName(), p.GetName()))
	}
	p.marks.markTrue(identityCreated, "", "")
	return true
}

func (p *pass) change(action reconcile.Action, object cluster.Object) {
	p.changes = append(p.changes, reconcile.Change{Action: action, Object: object})
}

func (p *pass) subscribe() bool {
	f, live := p.broker.features, p.subscription
	p.guessesDomain()
	if p.guesses(f.authority); f.tls && f.authority.missing() {
		return p.fail(subscriptionReady, "NotSubscribed", fmt.Errorf("failed to get CA certs: failed to get CA certs from %s/%s: secret %[2]q not found",
			f.authority.ref.Namespace, f.authority.ref.Name))
	}
	if !p.needs(live) {
		return false
	}
	if live.Exists() && !metav1.IsControlledBy(live, p) {
		return p.fail(subscriptionReady, "NotSubscribed", fmt.Errorf("trigger %q does not own subscription %q", p.GetName(), live.GetName()))
	}
	// A difference from a guess proves nothing.
	if p.replaced = live.Exists() && p.sureOfSubscription() && (len(p.differences()) > 0 || p.prune && p.holdsRemovedSettings()); p.replaced {
		p.change(reconcile.Delete, live.Object)
	}
	if p.replaced || !live.Exists() {
		p.change(reconcile.Create, p.wantedSubscription())
		live = lookup{}
	}
	p.subscribed = true
	p.marks.mirror(subscriptionReady, "Subscription", live.ready())
	return true
}

// sureOfSubscription reports whether everything that shapes the Subscription is known.
func (o observation) sureOfSubscription() bool {
	_, hasChannel := o.broker.channelRef()
	return hasChannel && o.broker.domain != "" && o.broker.features.settings.err == nil && o.broker.features.authority.err == nil
}

func (p *pass) checkDependency() bool {
	switch d := p.dependency; {
	case p.dependencyErr != nil:
		return p.fail(dependencyReady, "ReferenceError", wireError("Unable to unmarshal objectReference from dependency annotation of trigger: %v", p.dependencyErr))
	case d == nil:
		p.marks.markTrue(dependencyReady, "", "")
	case !p.needs(*d):
		return false
	case d.notServed:
		p.failure = fmt.Sprintf("the cluster does not serve the dependency's kind, %s", d.ref.GroupKind())
	case d.missing():
		return p.fail(dependencyReady, "DependencyDoesNotExist", wireError("Dependency does not exist: %s %q not found", typeOf(d.ref).Resource.GroupResource(), d.ref.Name))
	case d.GetGeneration() != d.status.ObservedGeneration:
		// The controller prints the numbers as characters.
		p.marks.markUnknown(dependencyReady, "GenerationNotEqual", fmt.Sprintf("The dependency's metadata.generation, %s, is not equal to its status.observedGeneration, %s.",
			strconv.QuoteRune(rune(d.GetGeneration())), strconv.QuoteRune(rune(d.status.ObservedGeneration))))
	default:
		p.marks.mirror(dependencyReady, "Dependency", d.ready())
	}
	return true
}
