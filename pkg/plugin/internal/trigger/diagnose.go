package trigger

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// diagnosis walks an event's whole path. Unlike a pass, it goes on past the first failure.
type diagnosis struct {
	observation
	options Options
	// run is nil for other Broker classes.
	run               *pass
	steps             []Step
	findings          []reconcile.Finding
	fixable, prunable bool
}

func diagnose(o observation, run *pass, options Options) *diagnosis {
	d := &diagnosis{observation: o, options: options, run: run}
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
	// The first cause is to be one that can be mended, wherever on the path it lies.
	slices.SortStableFunc(d.findings, func(a, b reconcile.Finding) int { return remoteness(a) - remoteness(b) })
	return d
}

const consequenceHint = "it follows from the Trigger's other findings; mend those first"

func remoteness(finding reconcile.Finding) int {
	if finding.Hint == consequenceHint {
		return 1
	}
	return 0
}

// step starts a stage of the path. What is found from then on counts against it.
func (d *diagnosis) step(name, under, format string, args ...any) {
	d.steps = append(d.steps, Step{Name: name, Under: under, State: "ok", Detail: fmt.Sprintf(format, args...)})
}

func (d *diagnosis) found(finding reconcile.Finding) {
	d.findings = append(d.findings, finding)
	switch step := &d.steps[len(d.steps)-1]; {
	case finding.Severity == reconcile.SeverityError:
		step.State = "broken"
	case finding.Severity == reconcile.SeverityWarning && step.State != "broken":
		step.State = "warning"
	case finding.Code == code.NotChecked:
		d.unknown()
	}
}

// unknown marks a step that cannot be judged, for a reason that another step reports.
func (d *diagnosis) unknown() {
	if step := &d.steps[len(d.steps)-1]; step.State == "ok" {
		step.State = "unknown"
	}
}

// repairable records a finding that --fix mends, or --fix --prune, if the pass gets that far.
func (d *diagnosis) repairable(finding reconcile.Finding, reached, needsPrune bool) {
	command := "kubectl deploy trigger-status " + d.GetName() + " -n " + d.GetNamespace() + " --fix"
	if needsPrune {
		command += " --prune"
	}
	d.fixable, d.prunable = d.fixable || reached && !needsPrune, d.prunable || reached && needsPrune
	switch {
	case !reached:
		d.found(finding.WithHint(consequenceHint))
	case d.options.Fix && (d.options.Prune || !needsPrune) && len(d.run.unread) == 0 && d.GetDeletionTimestamp() == nil:
		finding.Message = toRepair + finding.Message
		d.found(finding.As(reconcile.SeverityNote))
	default:
		d.found(finding.WithHint("%s", command))
	}
}

// unreadable reports, and notes, that it is not known whether an object exists.
func (d *diagnosis) unreadable(l lookup) bool {
	if l.err != nil {
		d.found(reconcile.NotChecked(l.ref, "it", l.err))
	}
	return l.err != nil
}

func (d *diagnosis) hint(about code.Code, format string, args ...any) {
	if d.options.Explain {
		d.found(reconcile.Note(about, d.Ref(), format, args...))
	}
}

func (d *diagnosis) checkDependency() {
	const consequence = "; that holds Ready, though it does not stop other sources' events"
	dependency := d.dependency
	if d.dependencyErr != nil {
		d.step("Dependency", "", "unreadable")
		d.found(reconcile.Error(code.DependencyMalformed, d.Ref(), "annotation %s is not JSON: %s", dependencyAnnotation, d.dependencyErr).
			WithHint(`write it as {"apiVersion": ..., "kind": ..., "name": ...}`))
	}
	if dependency == nil {
		return
	}
	d.step("Dependency", "", "%s", dependency.ref)
	switch state := dependency.ready(); {
	case d.unreadable(*dependency):
	case dependency.missing():
		d.found(reconcile.Error(code.DependencyMissing, dependency.ref, "the dependency %s%s", absence(*dependency), consequence).
			WithHint("create it, or remove the annotation %s", dependencyAnnotation))
	case dependency.GetGeneration() != dependency.status.ObservedGeneration:
		d.found(reconcile.Warning(code.DependencyNotReady, dependency.ref, "its controller has not seen its latest change%s", consequence).WithHint("check that controller"))
	case !state.holds():
		d.found(notReady(code.DependencyNotReady, dependency.ref, state, "the dependency").WithHint("kubectl describe %s", dependency.ref.Args()))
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

func (d *diagnosis) checkStatus() {
	stored := d.stored.Conditions.get(ready)
	if d.step("Status", "", "Ready is stored as %s", stored.Status); stored.Type == "" {
		d.steps[len(d.steps)-1].Detail = "none is stored"
	}
	if d.GetDeletionTimestamp() != nil {
		d.found(reconcile.Warning(code.BeingDeleted, d.Ref(), "it is being deleted"))
	}
	if d.run == nil {
		d.checkStoredStatus(stored)
		return
	}
	for _, c := range d.stored.Conditions {
		if c.Type != ready && !slices.Contains(ownConditions, c.Type) && c.Severity == "" && !c.holds() {
			d.found(reconcile.Warning(code.ForeignCondition, d.Ref(), "Ready is held by %s=%s, which this Broker class does not set", c.Type, c.Status).
				WithHint("another controller writes to this Trigger; stop it, and remove the condition"))
		}
	}
	if d.run.cutShort || d.run.ignored() {
		d.unknown()
	}
	if d.run.cutShort || !d.run.statusDiffers() {
		return
	}
	// broker-filter sends events to the stored address, whatever the conditions say.
	switch was, now, computed := d.stored.SubscriberURI, d.run.status.SubscriberURI, d.run.status.Conditions.get(ready); {
	case was == "" && now != "":
		d.repairable(reconcile.Error(code.StaleTarget, d.Ref(), "its status has no subscriberUri, so its events have nowhere to go"), true, false)
	case was != now && now != "":
		d.repairable(reconcile.Error(code.StaleTarget, d.Ref(), "its status still sends events to %s, not to %s", was, now), true, false)
	case stored.Status != computed.Status:
		d.repairable(reconcile.Warning(code.StaleStatus, d.Ref(), "its status says Ready is %s, where it should say %s", cmp.Or(string(stored.Status), "unset"), computed.Status), true, false)
	case len(d.run.unread) == 0:
		d.repairable(reconcile.Warning(code.StaleStatus, d.Ref(), "its status is not what the controller would write now"), true, false)
	}
}

// checkStoredStatus is all that can be said of a class whose controller we do not imitate.
func (d *diagnosis) checkStoredStatus(stored condition) {
	switch {
	case stored.Type == "" && d.broker.Exists():
		d.found(reconcile.Error(code.NoController, d.Ref(), "it has no status, so nothing reconciles Triggers of class %s", d.broker.class()).WithHint("check that class's controller"))
	case stored.Type != "" && !stored.holds():
		d.found(reconcile.Error(code.NotReady, d.Ref(), "its controller says that it is not ready: %s", stored.why()).WithHint("kubectl describe %s", d.Ref().Args()))
	case stored.Type != "" && d.stored.ObservedGeneration != d.GetGeneration():
		d.found(reconcile.Warning(code.StaleStatus, d.Ref(), "its status is from before its latest change").WithHint("check the controller of its Broker's class"))
	}
}

func (d *diagnosis) firstCause() (reconcile.Finding, bool) {
	if cause, broken := reconcile.FirstError(d.findings); broken {
		return cause, true
	}
	if i := slices.IndexFunc(d.findings, func(f reconcile.Finding) bool { return f.Severity == reconcile.SeverityWarning }); i >= 0 {
		return d.findings[i], true
	}
	return reconcile.Finding{}, false
}

func (d *diagnosis) verdict() string {
	if cause, found := d.firstCause(); found {
		return fmt.Sprintf("%s: %s", cause.Object, cause.Message)
	}
	return "no fault found"
}

func (d *diagnosis) details() Details {
	cause, _ := d.firstCause()
	details := Details{
		Broker: d.broker.ref.Name, Class: d.broker.class(), Subscriber: d.spec.Subscriber.String(),
		StoredReady: string(d.stored.Conditions.get(ready).Status), Cause: cause.Code, Fixable: d.fixable, Prunable: d.prunable,
	}
	if d.broker.ref.Namespace != d.GetNamespace() {
		details.Broker = d.broker.ref.Namespace + "/" + details.Broker
	}
	if found, err := d.subscriber.resolve(d.broker.domain); err == nil {
		details.SubscriberURI = found.URL
	}
	if d.run != nil && !d.run.cutShort {
		details.ComputedReady = string(d.run.status.Conditions.get(ready).Status)
	}
	if d.options.Explain {
		details.Path = d.steps
	}
	return details
}
