package trigger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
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
	if d.step(role.step, role.under, "%s", s); err == nil && s.Ref != nil {
		d.steps[len(d.steps)-1].Detail += " at " + found.URL
	}
	switch ref, state := s.target.ref, s.target.ready(); {
	case d.unreadable(s.target):
	case s.Ref != nil && s.target.missing():
		d.found(reconcile.Error(role.missing, ref, "%s %s in namespace %s", name, absence(s.target), ref.Namespace).WithHint("%s", s.alternatives()))
	case s.isCoreService() && err == nil:
		d.checkService(role, s)
	case state.Type != "" && !state.holds():
		finding := notReady(role.notReady, ref, state, name).WithHint("kubectl describe %s", ref.Args())
		// A Knative Service whose newest revision has failed goes on serving the one before.
		if err == nil && (role.severity == reconcile.SeverityWarning || s.target.status.Conditions.get("RoutesReady").holds()) {
			finding = finding.As(reconcile.SeverityWarning)
		} else if err != nil {
			finding = finding.As(reconcile.SeverityError)
		}
		d.found(finding)
	case err != nil:
		d.found(reconcile.Error(role.unresolved, d.Ref(), "%s has no address: %s", name, err).WithHint("give it a ref to something addressable, or an absolute uri"))
	}
}

func (s sink) alternatives() string {
	var elsewhere []string
	for _, other := range s.namesakes {
		if other.GetNamespace() == s.Ref.Namespace {
			return fmt.Sprintf("%s is there: set the ref's apiVersion to %s", other.Ref(), other.GetAPIVersion())
		}
		if other.GetAPIVersion() == s.Ref.APIVersion {
			elsewhere = append(elsewhere, other.GetNamespace())
		}
	}
	if len(elsewhere) > 0 {
		return "there is one of that name in namespace " + reconcile.Some(elsewhere) + ": set the ref's namespace, or create it here"
	}
	return "create it, or correct the ref"
}

// checkService minds that a ref to a core Service gives an address without a port.
func (d *diagnosis) checkService(role sinkRole, s sink) {
	spec, _ := cluster.Decode[corev1.ServiceSpec](s.target.Object, "spec")
	if spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	wanted := int32(80)
	if s.secure() {
		wanted = 443
	}
	var ports []string
	for _, port := range spec.Ports {
		ports = append(ports, fmt.Sprintf("%d/%s", port.Port, cmp.Or(port.Protocol, corev1.ProtocolTCP)))
	}
	ref, headless := s.target.ref, spec.ClusterIP == corev1.ClusterIPNone
	i := slices.Index(ports, fmt.Sprint(wanted, "/TCP"))
	switch {
	case i < 0 && (!headless || len(ports) > 0):
		d.found(reconcile.Error(role.portMissing, ref, "events go to port %d, and it has only %s", wanted, strings.Join(ports, ", ")).As(role.severity).
			WithHint("add port %d, or use a uri with the port in place of the ref", wanted))
	case i >= 0 && headless && spec.Ports[i].TargetPort.Type == intstr.Int && cmp.Or(spec.Ports[i].TargetPort.IntVal, wanted) != wanted:
		d.found(reconcile.Error(role.portMissing, ref, "it is headless, so events go straight to port %d of its pods, not to %d", wanted, spec.Ports[i].TargetPort.IntVal).As(role.severity).
			WithHint("give it a cluster IP, or use a uri with the pods' port"))
	}
	if s.endpointsErr != nil {
		d.found(reconcile.NotChecked(ref, "its endpoints", s.endpointsErr))
		return
	}
	if d.steps[len(d.steps)-1].Detail += fmt.Sprintf(", %d ready", s.endpoints); s.endpoints == 0 {
		d.found(reconcile.Error(role.noEndpoints, ref, "it has no ready endpoints").As(role.severity).WithHint("check its selector, and that its pods are ready"))
	}
}

func (d *diagnosis) checkDelivery() {
	if !d.broker.Exists() && d.spec.Delivery == nil {
		d.step("Delivery", "", "the Broker's")
		d.unknown()
		return
	}
	inForce, origin := ptr.Deref(d.deliveryInForce(), delivery{}), "the Broker's"
	if d.spec.Delivery != nil {
		origin = "the Trigger's own"
	}
	backoff := strings.TrimSpace(ptr.Deref(inForce.BackoffPolicy, "") + " " + ptr.Deref(inForce.BackoffDelay, ""))
	d.step("Delivery", "", "%s: %s", origin, strings.TrimSuffix(fmt.Sprintf("%d retries, %s", inForce.retries(), backoff), ", "))
	if lost := d.broker.delivery.retries(); d.spec.Delivery != nil && inForce.Retry == nil && lost > 0 && !d.otherClass() {
		d.found(reconcile.Warning(code.RetriesDropped, d.Ref(), "its delivery block replaces the Broker's whole, so the Broker's %d retries become none", lost).
			WithHint("set spec.delivery.retry"))
	}
	if d.deadLetterSinkInForce() == nil {
		d.hint(code.NoDeadLetterSink, "with %d retries and no dead letter sink, a failed event is dropped; a reply that is neither empty nor a CloudEvent counts as a failure", inForce.retries())
	} else {
		d.checkSink(deadLetterRole, d.deadLetterSink)
	}
	if b := d.broker; !d.otherClass() && d.spec.Delivery.deadLetterSink() == nil && b.delivery.deadLetterSink() != nil && b.status.URI == "" && b.ready().holds() {
		d.found(reconcile.Error(code.DeadLetterSinkUnresolved, b.ref, "it has a dead letter sink, but its status has no address for it").WithHint("kubectl describe %s", b.ref.Args()))
	}
	if _, found := d.firstCause(); !found && !d.otherClass() {
		d.hint(code.PathClear, "the objects on the path check out; if events still go missing, search mt-broker-filter's log for %s%s, where a 502 comes from the subscriber or its reply",
			d.filterPath(), d.GetUID())
	}
}
