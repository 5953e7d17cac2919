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
	var p parser
	top := p.jobReaders()
	top["jobs"] = p.readJobs
	if err := root.read(top); err != nil {
		return Spec{}, err
	}
	// Falling back on every port would expose more than such a file asked for.
	if p.mustList && !p.spec.ListsPorts() {
		return Spec{}, errors.New("it lists no services and no ingress")
	}
	return p.spec, p.spec.Validate()
}

type parser struct {
	spec     Spec
	mustList bool
}

func (p *parser) jobReaders() readers {
	listing := func(read func(node) error) func(node) error {
		return func(n node) error {
			p.mustList = true
			return read(n)
		}
	}
	known := readers{
		"services":        listing(list(&p.spec.Services, serviceReader)),
		"ingress":         listing(list(&p.spec.Ingress, ingressReader)),
		"domain":          scalar(&p.spec.Domain, func(text string) (string, error) { return NormalDomain(text), nil }),
		"ingressClass":    scalar(&p.spec.IngressClass, asText),
		"gateway":         scalar(&p.spec.Gateway, asText),
		"publishNotReady": scalar(&p.spec.PublishNotReady, asBool),
		"perIndex":        scalar(&p.spec.PerIndex, asBool),
	}
	for _, key := range armadaKeys {
		known[key] = listing(func(node) error { return nil })
	}
	return known
}

func (p *parser) readJobs(n node) error {
	jobs := n.items()
	if p.mustList = true; len(jobs) != 1 {
		return n.errorf("expected one job, and found %d", len(jobs))
	}
	return jobs[0].read(p.jobReaders())
}

func portReader(port *intstr.IntOrString) func(node) error { return scalar(port, ParsePort) }

func serviceReader(entry *ServiceEntry) func(node) error {
	return func(n node) error {
		entry.Type = NodePort
		err := n.read(readers{"type": scalar(&entry.Type, asArmadaType), "ports": list(&entry.Ports, portReader), "name": scalar(&entry.Name, asText)}, "type")
		if err == nil && len(entry.Ports) == 0 && entry.Type != Headless {
			return n.errorf("it lists no ports")
		}
		return err
	}
}

// asArmadaType also takes the numbers of Armada's enum.
func asArmadaType(text string) (ServiceType, error) {
	if numbered, known := map[string]ServiceType{"0": NodePort, "1": Headless}[text]; known {
		return numbered, nil
	}
	return ParseServiceType(text)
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
			if (*annotations)[key] = value.Value; value.Kind != yaml.ScalarNode {
				return value.errorf("expected a single value")
			}
		}
		return err
	}
}
