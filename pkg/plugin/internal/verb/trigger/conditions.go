package trigger

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The types of a Trigger's conditions.
const (
	ready              = "Ready"
	brokerReady        = "BrokerReady"
	deadLetterResolved = "DeadLetterSinkResolved"
	dependencyReady    = "DependencyReady"
	identityCreated    = "OIDCIdentityCreated"
	subscriberResolved = "SubscriberResolved"
	subscriptionReady  = "SubscriptionReady"
)

var ownConditions = []string{
	brokerReady,
	deadLetterResolved,
	dependencyReady,
	identityCreated,
	subscriberResolved,
	subscriptionReady,
}

// conditionSet edits stored conditions by Knative's rules, under which Ready follows each single change.
type conditionSet struct {
	stored, current conditions
	// changed lists the types that this reconcile has changed, the latest last.
	changed []string
}

func newConditionSet(stored conditions) *conditionSet {
	s := &conditionSet{stored: stored, current: slices.Clone(stored)}
	if s.current.get(ready).Type == "" {
		s.set(condition{Type: ready, Status: corev1.ConditionUnknown})
	}
	initial := corev1.ConditionUnknown
	if s.current.get(ready).isTrue() {
		initial = corev1.ConditionTrue
	}
	for _, kind := range ownConditions {
		if s.current.get(kind).Type == "" {
			s.set(condition{Type: kind, Status: initial})
		}
	}
	return s
}

func sameButForTime(a, b condition) bool {
	a.LastTransitionTime = b.LastTransitionTime
	return a == b
}

func (s *conditionSet) set(c condition) {
	if sameButForTime(s.current.get(c.Type), c) {
		return
	}
	s.changed = append(slices.DeleteFunc(s.changed, func(kind string) bool { return kind == c.Type }), c.Type)
	s.current = append(slices.DeleteFunc(s.current, func(old condition) bool { return old.Type == c.Type }), c)
	slices.SortFunc(s.current, func(a, b condition) int { return strings.Compare(a.Type, b.Type) })
}

func (s *conditionSet) markFalse(kind, reason, message string) {
	s.set(condition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message})
	s.set(condition{Type: ready, Status: corev1.ConditionFalse, Reason: reason, Message: message})
}

func (s *conditionSet) markUnknown(kind, reason, message string) {
	s.set(condition{Type: kind, Status: corev1.ConditionUnknown, Reason: reason, Message: message})
	isFalse := func(kind string) bool { return s.current.get(kind).Status == corev1.ConditionFalse }
	if !slices.ContainsFunc(ownConditions, isFalse) {
		s.set(condition{Type: ready, Status: corev1.ConditionUnknown, Reason: reason, Message: message})
	} else if !isFalse(ready) {
		s.markFalse(ready, reason, message)
	}
}

func (s *conditionSet) markTrue(kind, reason, message string) {
	s.set(condition{Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message})
	// Foreign conditions count too. Ready copies the newest False one, or else the newest Unknown one.
	candidates := slices.DeleteFunc(slices.Clone(s.current), func(c condition) bool {
		return c.Type == ready || c.Severity != ""
	})
	slices.SortStableFunc(candidates, s.newestFirst)
	for _, status := range []corev1.ConditionStatus{corev1.ConditionFalse, corev1.ConditionUnknown} {
		if i := slices.IndexFunc(candidates, func(c condition) bool { return c.Status == status }); i >= 0 {
			s.set(condition{Type: ready, Status: status, Reason: candidates[i].Reason, Message: candidates[i].Message})
			return
		}
	}
	s.set(condition{Type: ready, Status: corev1.ConditionTrue})
}

func (s *conditionSet) newestFirst(a, b condition) int {
	if order := slices.Index(s.changed, b.Type) - slices.Index(s.changed, a.Type); order != 0 {
		return order
	}
	first, _ := time.Parse(time.RFC3339, a.LastTransitionTime)
	second, _ := time.Parse(time.RFC3339, b.LastTransitionTime)
	return second.Compare(first)
}

// mirror copies another object's Ready. noun is how Knative's reasons name that object.
func (s *conditionSet) mirror(kind, noun string, source condition) {
	// The controller uses the message as a format, which garbles any % in it.
	message := fmt.Sprintf(source.Message, []any{}...)
	switch {
	case source.Type == "":
		s.markUnknown(kind, noun+"NotConfigured", noun+" has not yet been reconciled.")
	case source.isTrue():
		s.markTrue(kind, "", "")
	case source.Status == corev1.ConditionFalse:
		s.markFalse(kind, source.Reason, message)
	case source.Status == corev1.ConditionUnknown:
		s.markUnknown(kind, source.Reason, message)
	default:
		s.markUnknown(kind, noun+"Unknown", fmt.Sprintf("The status of %s is invalid: %s", noun, source.Status))
	}
}

// finish returns the conditions, with the stored time on each that ends as it began.
func (s *conditionSet) finish(now time.Time) conditions {
	for i, c := range s.current {
		if stored := s.stored.get(c.Type); sameButForTime(stored, c) {
			s.current[i] = stored
		} else {
			s.current[i].LastTransitionTime = now.UTC().Format(time.RFC3339)
		}
	}
	return s.current
}
