package expose

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// ServiceType is a Service's type, with Headless as one of its own.
type ServiceType string

// The types of Service.
const (
	ClusterIP    ServiceType = "ClusterIP"
	NodePort     ServiceType = "NodePort"
	Headless     ServiceType = "Headless"
	LoadBalancer ServiceType = "LoadBalancer"
)

// ServiceTypes lists them all.
var ServiceTypes = []ServiceType{ClusterIP, NodePort, Headless, LoadBalancer}

// ParseServiceType reads a type in any letter case.
func ParseServiceType(text string) (ServiceType, error) {
	for _, known := range ServiceTypes {
		if strings.EqualFold(strings.TrimSpace(text), string(known)) {
			return known, nil
		}
	}
	return "", fmt.Errorf("%q is not one of ClusterIP, NodePort, Headless and LoadBalancer", text)
}

// ParsePort reads a container port's number or name.
func ParsePort(text string) (intstr.IntOrString, error) {
	text = strings.TrimSpace(text)
	if number, err := strconv.ParseUint(strings.TrimSuffix(text, ".0"), 10, 16); err == nil && number > 0 {
		return intstr.FromInt32(int32(number)), nil
	}
	if name := strings.ToLower(text); len(validation.IsValidPortName(name)) == 0 {
		return intstr.FromString(name), nil
	}
	return intstr.IntOrString{}, fmt.Errorf("%q is neither a port number from 1 to 65535 nor a port's name", text)
}

// Spec says what to expose. With neither Services nor Ingress, it means one ClusterIP Service for every port.
type Spec struct {
	Services []ServiceEntry
	Ingress  []IngressEntry

	Domain, IngressClass string
	// Gateway is [NAMESPACE/]NAME. When it is set, HTTPRoutes take the place of Ingresses.
	Gateway                   string
	PublishNotReady, PerIndex bool
}

// ServiceEntry asks for ports on a Service.
type ServiceEntry struct {
	Type ServiceType
	// Ports is empty for all that the pod declares.
	Ports []intstr.IntOrString
	Name  string
}

// IngressEntry asks for a host name per port.
type IngressEntry struct {
	Ports []intstr.IntOrString
	IngressSettings
	UseClusterIP bool
	// Inherits has each port keep the settings that the annotation gives it.
	Inherits bool
}

// IngressSettings are what the ports of one Ingress share.
type IngressSettings struct {
	Annotations map[string]string
	TLS         bool
	CertName    string
}

// ListsPorts reports whether the spec says which ports to expose.
func (s Spec) ListsPorts() bool { return len(s.Services)+len(s.Ingress) > 0 }

// Over returns base with whatever s says in place of its own. Choosing a class or a gateway rules out the other.
func (s Spec) Over(base Spec) Spec {
	if s.ListsPorts() {
		base.Services = s.Services
		base.Ingress = s.Ingress
	}
	if s.Domain != "" {
		base.Domain = s.Domain
	}
	if s.IngressClass != "" || s.Gateway != "" {
		base.IngressClass = s.IngressClass
		base.Gateway = s.Gateway
	}
	base.PublishNotReady = base.PublishNotReady || s.PublishNotReady
	base.PerIndex = base.PerIndex || s.PerIndex
	return base
}

func (s IngressSettings) over(base IngressSettings) IngressSettings {
	annotations := map[string]string{}
	maps.Copy(annotations, base.Annotations)
	maps.Copy(annotations, s.Annotations)
	base.Annotations = annotations
	base.TLS = base.TLS || s.TLS
	if s.CertName != "" {
		base.CertName = s.CertName
	}
	return base
}

// Validate checks what can be checked without a Job.
func (s Spec) Validate() error {
	problems := []error{
		invalid("domain", s.Domain, validation.IsDNS1123Subdomain),
		invalid("ingress class", s.IngressClass, validation.IsDNS1123Subdomain),
		invalid("gateway", s.Gateway, func(text string) []string {
			namespace, name := splitGateway(text, "default")
			return slices.Concat(validation.IsDNS1123Label(namespace), validation.IsDNS1123Subdomain(name))
		}),
	}
	if s.IngressClass != "" && s.Gateway != "" {
		problems = append(problems, errors.New("an ingress class and a gateway cannot be combined"))
	}
	for _, entry := range s.Services {
		problems = append(problems, invalid("Service name", entry.Name, validation.IsDNS1035Label))
	}
	for _, entry := range s.Ingress {
		problems = append(problems, entry.Validate())
	}
	return errors.Join(problems...)
}

// Validate checks the secret's name and the annotations' keys.
func (s IngressSettings) Validate() error {
	problems := []error{invalid("TLS secret name", s.CertName, validation.IsDNS1123Subdomain)}
	for _, key := range slices.Sorted(maps.Keys(s.Annotations)) {
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 || strings.HasPrefix(key, ownPrefix) {
			problems = append(problems, fmt.Errorf("%q cannot be an annotation's key", key))
		}
	}
	return errors.Join(problems...)
}

func invalid(what, value string, check func(string) []string) error {
	if value == "" || len(check(value)) == 0 {
		return nil
	}
	return fmt.Errorf("%q is not a valid %s", value, what)
}

// NormalDomain drops what DNS itself ignores.
func NormalDomain(domain string) string {
	return strings.ToLower(strings.Trim(strings.TrimSpace(domain), "."))
}

func splitGateway(text, defaultNamespace string) (namespace, name string) {
	if namespace, name, qualified := strings.Cut(text, "/"); qualified {
		return namespace, name
	}
	return defaultNamespace, text
}
