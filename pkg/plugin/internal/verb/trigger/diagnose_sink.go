package trigger

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// sinkRole is what a destination is to its Trigger.
type sinkRole struct {
	// step and under place the destination on the event's path.
	step, under string
	// severity is that of a destination which resolves, but cannot be reached.
	severity reconcile.Severity

	missing, notReady, unresolved, portMissing, noEndpoints code.Code
}

var (
	subscriberRole = sinkRole{
		step:        "Subscriber",
		severity:    reconcile.SeverityError,
		missing:     code.SubscriberMissing,
		notReady:    code.SubscriberNotReady,
		unresolved:  code.SubscriberUnresolved,
		portMissing: code.SubscriberPortMissing,
		noEndpoints: code.SubscriberNoEndpoints,
	}
	deadLetterRole = sinkRole{
		step:        "Dead letter sink",
		under:       "Delivery",
		severity:    reconcile.SeverityWarning,
		missing:     code.DeadLetterSinkMissing,
		notReady:    code.DeadLetterSinkNotReady,
		unresolved:  code.DeadLetterSinkUnresolved,
		portMissing: code.DeadLetterSinkPortMissing,
		noEndpoints: code.DeadLetterSinkNoEndpoints,
	}
)

// checkSink looks behind a destination, where the controller does not.
func (d *diagnosis) checkSink(role sinkRole, s sink) {
	name := "the " + strings.ToLower(role.step)
	found, err := s.resolve(d.broker.domain)
	d.step(role.step, role.under, "%s", s)
	if err == nil && s.Ref != nil {
		d.currentStep().Detail += " at " + found.URL
	}
	ref := s.target.ref
	state := s.target.ready()
	switch {
	case d.unreadable(s.target):
	case ref != cluster.Ref{} && s.target.missing():
		d.report(reconcile.Error(role.missing, ref, "%s %s in namespace %s", name, absence(s.target), ref.Namespace).
			WithHint("%s", s.alternatives()))
	case s.isCoreService() && err == nil:
		d.checkService(role, s)
	case state.Type != "" && !state.isTrue():
		finding := notReady(role.notReady, ref, state, name).WithCommand("kubectl describe %s", ref.Args())
		// A Knative Service whose newest revision has failed goes on serving the one before.
		stillServes := s.target.status.Conditions.get("RoutesReady").isTrue()
		if err == nil && (role.severity == reconcile.SeverityWarning || stillServes) {
			finding = finding.As(reconcile.SeverityWarning)
		} else if err != nil {
			finding = finding.As(reconcile.SeverityError)
		}
		d.report(finding)
	case err != nil:
		d.report(reconcile.Error(role.unresolved, d.Ref(), "%s has no address: %s", name, err).
			WithHint("give it a ref to something addressable, or an absolute uri"))
	}
}

func (s sink) alternatives() string {
	if s.Ref == nil {
		return "create it, or correct the uri"
	}
	var elsewhere []string
	for _, other := range s.similar {
		if other.GetNamespace() == s.Ref.Namespace {
			return fmt.Sprintf("%s is there: set the ref's apiVersion to %s", other.Ref(), other.GetAPIVersion())
		}
		if other.GetAPIVersion() == s.Ref.APIVersion {
			elsewhere = append(elsewhere, other.GetNamespace())
		}
	}
	if len(elsewhere) > 0 {
		return "there is one of that name in namespace " + reconcile.Some(elsewhere) +
			": set the ref's namespace, or create it here"
	}
	return "create it, or correct the ref"
}

// port is the scheme's default unless a uri says otherwise, as a ref resolves to an address without one.
func (s sink) port() int32 {
	address, err := url.Parse(s.URI)
	if s.Ref != nil || err != nil {
		address = &url.URL{}
	}
	if number, err := strconv.ParseUint(address.Port(), 10, 16); err == nil {
		return int32(number)
	}
	if address.Scheme == "https" || s.Ref != nil && s.secure() {
		return 443
	}
	return 80
}

func (d *diagnosis) checkService(role sinkRole, s sink) {
	spec, _ := cluster.Decode[corev1.ServiceSpec](s.target.Object, "spec")
	if spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	wanted := s.port()
	var ports []string
	for _, port := range spec.Ports {
		ports = append(ports, fmt.Sprintf("%d/%s", port.Port, cmp.Or(port.Protocol, corev1.ProtocolTCP)))
	}
	ref := s.target.ref
	headless := spec.ClusterIP == corev1.ClusterIPNone
	i := slices.IndexFunc(spec.Ports, func(port corev1.ServicePort) bool {
		return port.Port == wanted && cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP
	})
	switch {
	case headless && s.Ref == nil && slices.ContainsFunc(spec.Ports, func(port corev1.ServicePort) bool {
		return port.TargetPort.IntVal == wanted || port.TargetPort.Type == intstr.String
	}):
	case i < 0 && (!headless || len(ports) > 0):
		d.report(reconcile.Error(role.portMissing, ref,
			"events go to port %d, and it has only %s", wanted, strings.Join(ports, ", ")).As(role.severity).
			WithHint("add port %d, or use a uri with one of its ports", wanted))
	case i >= 0 && headless && remapsPort(spec.Ports[i]):
		d.report(reconcile.Error(role.portMissing, ref,
			"it is headless, so events go straight to port %d of its pods, not to %d",
			wanted, spec.Ports[i].TargetPort.IntVal).
			As(role.severity).
			WithHint("give it a cluster IP, or use a uri with the pods' port"))
	case i >= 0 && len(s.podPorts) > 0 && spec.Ports[i].TargetPort.Type == intstr.Int:
		if target := cmp.Or(spec.Ports[i].TargetPort.IntVal, wanted); !slices.Contains(s.podPorts, target) {
			declared := strings.Trim(fmt.Sprint(s.podPorts), "[]")
			d.report(reconcile.Warning(code.TargetPortUndeclared, ref,
				"its targetPort is %d, and its pods declare only %s", target, declared).
				WithHint("correct the targetPort, unless they do listen there"))
		}
	}
	if s.endpointsErr != nil {
		d.report(reconcile.NotChecked(ref, "its endpoints", s.endpointsErr))
		return
	}
	d.currentStep().Detail += fmt.Sprintf(", %d ready", s.endpoints)
	if s.endpoints == 0 {
		d.report(reconcile.Error(role.noEndpoints, ref, "it has no ready endpoints").As(role.severity).
			WithHint("check its selector, and that its pods are ready"))
	}
}

// remapsPort reports whether a Service's port leads to another number on its pods.
func remapsPort(port corev1.ServicePort) bool {
	return port.TargetPort.Type == intstr.Int && cmp.Or(port.TargetPort.IntVal, port.Port) != port.Port
}

func (d *diagnosis) checkDelivery() {
	if !d.broker.Exists() && d.spec.Delivery == nil {
		d.step("Delivery", "", "the Broker's")
		d.unknown()
		return
	}
	effective := ptr.Deref(d.effectiveDelivery(), delivery{})
	origin := "the Broker's"
	if d.spec.Delivery != nil {
		origin = "the Trigger's own"
	}
	backoff := strings.TrimSpace(ptr.Deref(effective.BackoffPolicy, "") + " " + ptr.Deref(effective.BackoffDelay, ""))
	retries := strings.TrimSuffix(fmt.Sprintf("%d retries, %s", effective.retries(), backoff), ", ")
	d.step("Delivery", "", "%s: %s", origin, retries)
	lost := d.broker.delivery.retries()
	if d.spec.Delivery != nil && effective.Retry == nil && lost > 0 && !d.otherClass() {
		d.report(reconcile.Warning(code.RetriesDropped, d.Ref(),
			"its delivery block replaces the Broker's whole, so the Broker's %d retries become none", lost).
			WithHint("set spec.delivery.retry"))
	}
	if d.effectiveDeadLetterSink() == nil {
		d.hint(code.NoDeadLetterSink,
			"with %d retries and no dead letter sink, a failed event is dropped; "+
				"a reply that is neither empty nor a CloudEvent counts as a failure",
			effective.retries())
	} else {
		d.checkSink(deadLetterRole, d.deadLetterSink)
	}
	b := d.broker
	usesBrokersSink := d.spec.Delivery.deadLetterSink() == nil && b.delivery.deadLetterSink() != nil
	if !d.otherClass() && usesBrokersSink && b.status.URI == "" && b.ready().isTrue() {
		d.report(reconcile.Error(code.DeadLetterSinkUnresolved, b.ref,
			"it has a dead letter sink, but its status has no address for it").
			WithCommand("kubectl describe %s", b.ref.Args()))
	}
	if _, found := d.firstCause(); !found && !d.otherClass() {
		d.hint(code.PathClear,
			"the objects on the path check out; if events still go missing, "+
				"search mt-broker-filter's log for %s%s, where a 502 comes from the subscriber or its reply",
			d.filterPath(), d.GetUID())
	}
}
