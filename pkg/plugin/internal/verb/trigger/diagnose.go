package trigger

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// diagnosis walks an event's whole path. Unlike a simulation, it goes on past the first failure.
type diagnosis struct {
	observation
	options Options
	// sim is nil for other Broker classes.
	sim      *simulation
	steps    []Step
	findings []reconcile.Finding
	// consequences are the faults that cannot be repaired until another is.
	consequences []reconcile.Finding
	repairs      []reconcile.Rewording
	fixable      bool
	prunable     bool
}

func diagnose(o observation, sim *simulation, options Options) *diagnosis {
	d := &diagnosis{observation: o, options: options, sim: sim}
	d.checkBroker()
	if o.otherClass() {
		d.checkConsumerGroup()
	} else if o.broker.Exists() {
		d.checkChannel()
		d.checkSubscription()
		d.checkIdentity()
	}
	d.checkFilter()
	d.checkSink(subscriberRole, o.subscriber)
	d.checkDelivery()
	d.checkDependency()
	d.checkStatus()
	return d
}

// allFindings puts consequences last, so that the first cause is one that can be repaired.
func (d *diagnosis) allFindings() []reconcile.Finding {
	return slices.Concat(d.findings, d.consequences)
}

// step starts a stage of the path. What is found from then on counts against it.
func (d *diagnosis) step(name, under, format string, args ...any) {
	d.steps = append(d.steps, Step{Name: name, Under: under, State: stateOK, Detail: fmt.Sprintf(format, args...)})
}

func (d *diagnosis) currentStep() *Step { return &d.steps[len(d.steps)-1] }

func (d *diagnosis) report(finding reconcile.Finding) {
	d.findings = append(d.findings, finding)
	d.markStep(finding)
}

// markStep makes the current step's state at least as bad as the finding.
func (d *diagnosis) markStep(finding reconcile.Finding) {
	switch step := d.currentStep(); {
	case finding.Severity == reconcile.SeverityError:
		step.State = stateBroken
	case finding.Severity == reconcile.SeverityWarning && step.State != stateBroken:
		step.State = stateWarning
	case finding.Code == code.NotChecked:
		d.unknown()
	}
}

// unknown marks a step that cannot be judged, for a reason that another step reports.
func (d *diagnosis) unknown() {
	if step := d.currentStep(); step.State == stateOK {
		step.State = stateUnknown
	}
}

// remedies say what has been done about a fault, once it has.
var remedies = map[code.Code]string{
	code.SubscriptionMissing: "created its missing Subscription",
	code.SubscriptionDiffers: "replaced it with one that fits the Trigger",
	code.StaleDelivery:       "replaced it with one without the removed delivery settings",
	code.SurplusSubscription: "deleted it, as it was surplus",
	code.IdentityMissing:     "created the service account that OIDC needs",
	code.StaleTarget:         "pointed its status at its subscriber",
	code.StaleStatus:         "brought its status up to date",
}

// repairable reports a fault that --fix repairs, or --fix --prune. reached says that the simulation got that far.
func (d *diagnosis) repairable(finding reconcile.Finding, reached, needsPrune bool) {
	if !reached {
		finding = finding.WithHint("it follows from the Trigger's other findings; mend those first")
		d.consequences = append(d.consequences, finding)
		d.markStep(finding)
		return
	}
	flags := "--fix"
	if needsPrune {
		flags += " --prune"
		d.prunable = true
	} else {
		d.fixable = true
	}
	requested := d.options.Fix && (d.options.Prune || !needsPrune)
	if !requested || len(d.sim.unread) > 0 || d.GetDeletionTimestamp() != nil {
		d.report(finding.WithCommand("kubectl deploy trigger-status %s -n %s %s", d.GetName(), d.GetNamespace(), flags))
		return
	}
	planned, repaired := finding.As(reconcile.SeverityNote), finding.As(reconcile.SeverityNote)
	planned.Message = "--fix repairs this: " + finding.Message
	repaired.Message = "repaired: " + remedies[finding.Code]
	d.repairs = append(d.repairs, reconcile.Rewording{Planned: planned, Done: repaired})
	d.report(planned)
}

// unreadable reports, and notes, that it is not known whether an object exists.
func (d *diagnosis) unreadable(l lookup) bool {
	if l.err != nil {
		d.report(reconcile.NotChecked(l.ref, "it", l.err))
	}
	return l.err != nil
}

func (d *diagnosis) hint(about code.Code, format string, args ...any) {
	if d.options.Explain {
		d.report(reconcile.Note(about, d.Ref(), format, args...))
	}
}

func (d *diagnosis) checkDependency() {
	const consequence = "; that holds Ready, though it does not stop other sources' events"
	dependency := d.dependency
	if d.dependencyErr != nil {
		d.step("Dependency", "", "unreadable")
		d.report(reconcile.Error(code.DependencyMalformed, d.Ref(),
			"annotation %s is not JSON of the right form: %s", dependencyAnnotation, d.dependencyErr).
			WithHint(`write it as {"apiVersion": ..., "kind": ..., "name": ...}`))
	}
	if dependency == nil {
		return
	}
	d.step("Dependency", "", "%s", dependency.ref)
	switch state := dependency.ready(); {
	case d.unreadable(*dependency):
	case dependency.missing():
		d.report(reconcile.Error(code.DependencyMissing, dependency.ref,
			"the dependency %s%s", absence(*dependency), consequence).
			WithHint("create it, or remove the annotation %s", dependencyAnnotation))
	case dependency.GetGeneration() != dependency.status.ObservedGeneration:
		d.report(reconcile.Warning(code.DependencyNotReady, dependency.ref,
			"its controller has not seen its latest change%s", consequence).
			WithHint("check that controller"))
	case !state.isTrue():
		d.report(notReady(code.DependencyNotReady, dependency.ref, state, "the dependency").
			WithCommand("kubectl describe %s", dependency.ref.Args()))
	}
}

func absence(l lookup) string {
	if l.notServed {
		return fmt.Sprintf("is a %s of %s, which this cluster does not serve", l.ref.Kind, l.ref.APIVersion)
	}
	return "does not exist"
}

// notReady is an error for a Ready that is False, and a warning for one that is not known.
func notReady(about code.Code, ref cluster.Ref, state condition, role string) reconcile.Finding {
	if state.Status == corev1.ConditionFalse {
		return reconcile.Error(about, ref, "%s is not ready: %s", role, state.why())
	}
	return reconcile.Warning(about, ref, "%s is not known to be ready: %s", role, state.why())
}

func (d *diagnosis) firstCause() (reconcile.Finding, bool) {
	findings := d.allFindings()
	if cause, broken := reconcile.FirstError(findings); broken {
		return cause, true
	}
	isWarning := func(f reconcile.Finding) bool { return f.Severity == reconcile.SeverityWarning }
	if i := slices.IndexFunc(findings, isWarning); i >= 0 {
		return findings[i], true
	}
	return reconcile.Finding{}, false
}

func (d *diagnosis) summary() string {
	if cause, found := d.firstCause(); found {
		return fmt.Sprintf("%s: %s", cause.Object, cause.Message)
	}
	return "no fault found"
}

func (d *diagnosis) details() Details {
	cause, _ := d.firstCause()
	details := Details{
		Broker:      d.broker.ref.Name,
		Class:       d.broker.class(),
		Subscriber:  d.spec.Subscriber.String(),
		StoredReady: string(d.stored.Conditions.get(ready).Status),
		Filter:      d.spec.String(),
		Cause:       cause.Code,
		Fixable:     d.fixable,
		Prunable:    d.prunable,
	}
	if d.broker.ref.Namespace != d.GetNamespace() {
		details.Broker = d.broker.ref.Namespace + "/" + details.Broker
	}
	if found, err := d.subscriber.resolve(d.broker.domain); err == nil {
		details.SubscriberURI = found.URL
	}
	if d.sim != nil && !d.sim.incomplete {
		details.ComputedReady = string(d.sim.status.Conditions.get(ready).Status)
	}
	if d.options.Explain {
		details.Path = d.steps
	}
	return details
}
