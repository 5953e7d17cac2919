package expose

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// errEmptySpec is an error for a file. In the annotation, no text asks for the default.
var errEmptySpec = errors.New("it is empty")

// armadaKeys are those of an Armada job file that do not bear on exposing it.
var armadaKeys = []string{
	"queue", "jobSetId", "priority", "namespace", "clientId", "labels", "annotations",
	"requiredNodeLabels", "podSpec", "podSpecs", "scheduler", "externalJobUri",
}

// ParseSpec reads a spec, or an Armada job file with one job, from YAML or JSON.
func ParseSpec(source io.Reader) (Spec, error) {
	root, err := readDocument(source)
	if err != nil {
		return Spec{}, err
	}
	if root.empty() {
		return Spec{}, errEmptySpec
	}
	var spec Spec
	top := jobReaders(&spec)
	top["jobs"] = func(n node) error {
		jobs := n.items()
		if len(jobs) != 1 {
			return n.errorf("expected one job, and found %d", len(jobs))
		}
		return jobs[0].read(jobReaders(&spec))
	}
	if err := root.read(top); err != nil {
		return Spec{}, err
	}
	// Falling back on every port would expose more than such a file asked for.
	if !spec.ListsPorts() && root.hasAny(append([]string{"services", "ingress", "jobs"}, armadaKeys...)) {
		return Spec{}, errors.New("it lists no services and no ingress")
	}
	return spec, spec.Validate()
}

func jobReaders(spec *Spec) readers {
	known := readers{
		"services":        list(&spec.Services, serviceReader),
		"ingress":         list(&spec.Ingress, ingressReader),
		"domain":          scalar(&spec.Domain, func(text string) (string, error) { return NormalDomain(text), nil }),
		"ingressClass":    scalar(&spec.IngressClass, asText),
		"gateway":         scalar(&spec.Gateway, asText),
		"publishNotReady": scalar(&spec.PublishNotReady, asBool),
		"perIndex":        scalar(&spec.PerIndex, asBool),
	}
	for _, key := range armadaKeys {
		known[key] = func(node) error { return nil }
	}
	return known
}

func portReader(port *intstr.IntOrString) func(node) error { return scalar(port, ParsePort) }

func serviceReader(entry *ServiceEntry) func(node) error {
	return func(n node) error {
		entry.Type = NodePort
		err := n.read(readers{
			"type":  scalar(&entry.Type, asArmadaType),
			"ports": list(&entry.Ports, portReader),
			"name":  scalar(&entry.Name, asText),
		}, "type")
		if err == nil && len(entry.Ports) == 0 && entry.Type != Headless {
			return n.errorf("it lists no ports")
		}
		return err
	}
}

// asArmadaType also takes the numbers of Armada's enum.
func asArmadaType(text string) (ServiceType, error) {
	switch text {
	case "0":
		return NodePort, nil
	case "1":
		return Headless, nil
	default:
		return ParseServiceType(text)
	}
}

func ingressReader(entry *IngressEntry) func(node) error {
	return func(n node) error {
		err := n.read(readers{
			"ports":        list(&entry.Ports, portReader),
			"annotations":  annotationsReader(&entry.Annotations),
			"tlsEnabled":   scalar(&entry.TLS, asBool),
			"certName":     scalar(&entry.CertName, asText),
			"useClusterIP": scalar(&entry.UseClusterIP, asBool),
			"type": scalar(new(bool), func(text string) (bool, error) {
				if text != "0" && !strings.EqualFold(text, "Ingress") {
					return false, fmt.Errorf("%q is not Ingress; other types go under services", text)
				}
				return true, nil
			}),
		}, "tlsEnabled")
		if err == nil && len(entry.Ports) == 0 {
			return n.errorf("it lists no ports")
		}
		return err
	}
}

// annotationsReader keeps keys and values exactly as they are written, numbers and booleans too.
func annotationsReader(annotations *map[string]string) func(node) error {
	return func(n node) error {
		values, err := n.pairs(func(key node) (string, error) { return key.Value, nil })
		*annotations = map[string]string{}
		for key, value := range values {
			if value.Kind != yaml.ScalarNode {
				return value.errorf("expected a single value")
			}
			(*annotations)[key] = value.Value
			if value.empty() {
				(*annotations)[key] = "" // A blank, a ~ and JSON's null are one value.
			}
		}
		return err
	}
}
