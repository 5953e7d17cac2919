package expose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// maxIndexes keeps --per-index from filling a cluster with Services.
const maxIndexes = 1000

// layout is a spec worked out against a target's ports: which Services and hosts there should be.
type layout struct {
	podSource
	spec     Spec
	services []*service
	groups   []*hostGroup
	findings []reconcile.Finding
}

// service is one Service, or one per index.
type service struct {
	// name is the user's. Without one, role follows the target's name.
	name, role string
	kind       ServiceType
	ports      portSet
}

// portSet holds positions in the target's ports, so that order and repeats take care of themselves.
type portSet map[int]bool

// hostGroup is the ports of one Ingress, each with the Service behind it.
type hostGroup struct {
	IngressSettings
	backends map[int]*service
}

func layOut(s podSource, spec Spec) layout {
	l := layout{podSource: s, spec: spec}
	if !spec.ListsPorts() {
		spec.Services = []ServiceEntry{{Type: ClusterIP}}
	}
	for _, entry := range spec.Services {
		ports := l.choose(entry.Ports)
		if len(ports) > 0 || entry.Type == Headless && len(entry.Ports) == 0 {
			l.addService(service{
				name:  entry.Name,
				role:  strings.ToLower(string(entry.Type)),
				kind:  entry.Type,
				ports: ports,
			})
		}
	}
	listed := slices.Clone(l.services)
	for _, entry := range spec.Ingress {
		l.addIngress(entry, listed)
	}
	l.check()
	return l
}

func (l *layout) report(finding reconcile.Finding) {
	if !slices.Contains(l.findings, finding) {
		l.findings = append(l.findings, finding)
	}
}

// choose returns the declared ports that wanted names, or all of them if it is empty.
func (l *layout) choose(wanted []intstr.IntOrString) portSet {
	for _, ref := range wanted {
		if !slices.ContainsFunc(l.ports, func(port declaredPort) bool { return port.matches(ref) }) {
			l.report(reconcile.Error(code.UndeclaredPort, l.Ref(),
				"port %s is not declared; it has %s", ref.String(), l.portList()))
		}
	}
	chosen := portSet{}
	for _, port := range l.ports {
		switch {
		case len(wanted) > 0 && !slices.ContainsFunc(wanted, port.matches):
		case port.onHost:
			l.report(reconcile.Note(code.HostPortSkipped, l.Ref(), "port %s is skipped, as it has a hostPort", port))
		default:
			// Containers share one network, so two that declare a port mean the same one.
			first := slices.IndexFunc(l.ports, func(other declaredPort) bool {
				return other.number == port.number && other.protocol == port.protocol && !other.onHost
			})
			chosen[first] = true
		}
	}
	return chosen
}

// addService merges wanted into the Service of its name or role, and returns that.
func (l *layout) addService(wanted service) *service {
	for _, known := range l.services {
		if known.name != wanted.name || known.name == "" && known.role != wanted.role {
			continue
		}
		if known.role != wanted.role {
			l.report(reconcile.Error(code.InvalidSpec, l.Ref(),
				"Service %s is asked for as both %s and %s", known.name, known.kind, wanted.kind))
		}
		maps.Copy(known.ports, wanted.ports)
		if wanted.kind == ClusterIP {
			known.kind = ClusterIP // A cluster IP also serves the entries that asked for none.
		}
		return known
	}
	l.services = append(l.services, &wanted)
	return &wanted
}

func (l *layout) addIngress(entry IngressEntry, listed []*service) {
	ports := l.httpPorts(entry.Ports)
	if len(ports) == 0 {
		return
	}
	var backend *service
	if i := slices.IndexFunc(listed, func(s *service) bool { return s.ports.holds(ports) }); i >= 0 {
		backend = listed[i]
	} else if entry.UseClusterIP {
		backend = l.addService(service{role: "ingress", kind: ClusterIP, ports: maps.Clone(ports)})
	} else {
		backend = l.addService(service{role: "ingress", kind: Headless, ports: maps.Clone(ports)})
	}
	group := l.groupFor(entry.IngressSettings)
	for _, port := range ports.sorted() {
		conflicts := func(other *hostGroup) bool { return other != group && other.backends[port] != nil }
		if slices.ContainsFunc(l.groups, conflicts) {
			l.report(reconcile.Error(code.InvalidSpec, l.Ref(),
				"port %s is in two ingress entries with different settings, but has only one host name", l.ports[port]))
		}
		group.backends[port] = cmp.Or(group.backends[port], backend)
	}
}

func (l *layout) httpPorts(wanted []intstr.IntOrString) portSet {
	all := l.choose(wanted)
	tcp := portSet{}
	for port := range all {
		if l.ports[port].protocol == corev1.ProtocolTCP {
			tcp[port] = true
		}
	}
	for _, port := range all.sorted() {
		sameNumber := func(other int) bool { return l.ports[other].number == l.ports[port].number }
		if !slices.ContainsFunc(tcp.sorted(), sameNumber) {
			l.report(reconcile.Warning(code.NotTCP, l.Ref(),
				"port %s gets no host name, as HTTP rules need TCP", l.ports[port]))
		}
	}
	return tcp
}

// groupFor merges only entries that agree on TLS too. Otherwise a port could be served in the clear.
func (l *layout) groupFor(settings IngressSettings) *hostGroup {
	switch {
	case settings.CertName != "" && l.spec.Gateway != "":
		l.report(reconcile.Warning(code.CertificateIgnored, l.Ref(),
			"secret %s is not used: a Gateway's listener holds the certificate", settings.CertName))
	case settings.CertName != "" && !settings.TLS:
		l.report(reconcile.Warning(code.CertificateIgnored, l.Ref(),
			"certName %s is not used, as tlsEnabled is not set", settings.CertName))
	}
	if settings.TLS {
		settings.CertName = cmp.Or(settings.CertName, l.GetNamespace()+"-ingress-tls-certificate")
	} else {
		settings.CertName = ""
	}
	for _, group := range l.groups {
		if group.CertName == settings.CertName && maps.Equal(group.Annotations, settings.Annotations) {
			return group
		}
	}
	l.groups = append(l.groups, &hostGroup{IngressSettings: settings, backends: map[int]*service{}})
	return l.groups[len(l.groups)-1]
}

func (l *layout) check() {
	ref := l.Ref()
	_, broken := reconcile.FirstError(l.findings)
	longestHost := maxLabelLength + len(fmt.Sprintf(".%s.%s", ref.Namespace, l.spec.Domain))
	switch {
	case len(l.services) == 0 && !broken && len(l.ports) == 0:
		l.report(reconcile.Error(code.NothingToExpose, ref, "it declares no ports"))
	case len(l.services) == 0 && !broken:
		l.report(reconcile.Error(code.NothingToExpose, ref,
			"every port that was asked for is skipped, so there is nothing to expose"))
	case len(l.groups) > 0 && l.spec.Domain == "":
		l.report(reconcile.Error(code.InvalidSpec, ref, "host names need a domain").
			WithHint("pass --domain, or put domain in the spec"))
	case len(l.groups) > 0 && longestHost > validation.DNS1123SubdomainMaxLength:
		l.report(reconcile.Error(code.InvalidSpec, ref, "the domain is too long to put host names under"))
	case l.spec.PerIndex && l.indexes == 0:
		l.report(reconcile.Error(code.InvalidSpec, ref,
			"a Service per index needs a Job whose completionMode is Indexed"))
	case l.spec.PerIndex && l.indexes > maxIndexes:
		l.report(reconcile.Error(code.InvalidSpec, ref,
			"it has %d indexes, and at most %d can each have a Service", l.indexes, maxIndexes))
	case len(l.selector) == 0:
		l.report(reconcile.Error(code.InexactSelector, ref, "its pods have no label for a Service to select"))
	case l.approximate:
		l.report(reconcile.Warning(code.InexactSelector, ref,
			"a Service cannot express its selector, so it selects every pod that has the template's labels"))
	}
}

func (s portSet) sorted() []int { return slices.Sorted(maps.Keys(s)) }

func (s portSet) holds(other portSet) bool {
	return !slices.ContainsFunc(other.sorted(), func(port int) bool { return !s[port] })
}
