package expose

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/document"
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
	root, err := document.Read(source)
	if err != nil {
		return Spec{}, err
	}
	if root.Empty() {
		return Spec{}, errEmptySpec
	}
	var spec Spec
	top := jobReaders(&spec)
	top["jobs"] = func(n document.Node) error {
		jobs := n.Items()
		if len(jobs) != 1 {
			return n.Errorf("expected one job, and found %d", len(jobs))
		}
		return jobs[0].Read(jobReaders(&spec))
	}
	if err := root.Read(top); err != nil {
		return Spec{}, err
	}
	// Falling back on every port would expose more than such a file asked for.
	if !spec.ListsPorts() && root.HasAny(append([]string{"services", "ingress", "jobs"}, armadaKeys...)) {
		return Spec{}, errors.New("it lists no services and no ingress")
	}
	return spec, spec.Validate()
}

func jobReaders(spec *Spec) document.Readers {
	asDomain := func(text string) (string, error) { return NormalDomain(text), nil }
	known := document.Readers{
		"services":        document.List(&spec.Services, serviceReader),
		"ingress":         document.List(&spec.Ingress, ingressReader),
		"domain":          document.Scalar(&spec.Domain, asDomain),
		"ingressClass":    document.Scalar(&spec.IngressClass, document.AsText),
		"gateway":         document.Scalar(&spec.Gateway, document.AsText),
		"publishNotReady": document.Scalar(&spec.PublishNotReady, document.AsBool),
		"perIndex":        document.Scalar(&spec.PerIndex, document.AsBool),
	}
	for _, key := range armadaKeys {
		known[key] = func(document.Node) error { return nil }
	}
	return known
}

func portReader(port *intstr.IntOrString) func(document.Node) error {
	return document.Scalar(port, ParsePort)
}

func serviceReader(entry *ServiceEntry) func(document.Node) error {
	return func(n document.Node) error {
		entry.Type = NodePort
		err := n.Read(document.Readers{
			"type":  document.Scalar(&entry.Type, asArmadaType),
			"ports": document.List(&entry.Ports, portReader),
			"name":  document.Scalar(&entry.Name, document.AsText),
		}, "type")
		if err == nil && len(entry.Ports) == 0 && entry.Type != Headless {
			return n.Errorf("it lists no ports")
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

func ingressReader(entry *IngressEntry) func(document.Node) error {
	return func(n document.Node) error {
		err := n.Read(document.Readers{
			"ports":        document.List(&entry.Ports, portReader),
			"annotations":  annotationsReader(&entry.Annotations),
			"tlsEnabled":   document.Scalar(&entry.TLS, document.AsBool),
			"certName":     document.Scalar(&entry.CertName, document.AsText),
			"useClusterIP": document.Scalar(&entry.UseClusterIP, document.AsBool),
			"type": document.Scalar(new(bool), func(text string) (bool, error) {
				if text != "0" && !strings.EqualFold(text, "Ingress") {
					return false, fmt.Errorf("%q is not Ingress; other types go under services", text)
				}
				return true, nil
			}),
		}, "tlsEnabled")
		if err == nil && len(entry.Ports) == 0 {
			return n.Errorf("it lists no ports")
		}
		return err
	}
}

// annotationsReader keeps keys and values exactly as they are written, numbers and booleans too.
func annotationsReader(annotations *map[string]string) func(document.Node) error {
	return func(n document.Node) error {
		values, err := n.Pairs(func(key document.Node) (string, error) { return key.Value, nil })
		*annotations = map[string]string{}
		for key, value := range values {
			if value.Kind != yaml.ScalarNode {
				return value.Errorf("expected a single value")
			}
			(*annotations)[key] = value.Value
			if value.Empty() {
				(*annotations)[key] = "" // A blank, a ~ and JSON's null are one value.
			}
		}
		return err
	}
}
