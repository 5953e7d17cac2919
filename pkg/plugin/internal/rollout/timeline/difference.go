package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

// Kind says which part of a template differs.
type Kind string

// The kinds, as reports spell them.
const (
	Image     Kind = "image"
	Variable  Kind = "variable"
	ConfigMap Kind = "configMap"
	Secret    Kind = "secret"
	Resource  Kind = "resource"
	Container Kind = "container"
	// Field is any other field of a container or of the pod's spec.
	Field      Kind = "field"
	Restart    Kind = "restart"
	Annotation Kind = "annotation"
	Label      Kind = "label"
)

// mostTellingFirst is the order in which differences are told.
var mostTellingFirst = []Kind{
	Image, Variable, ConfigMap, Secret, Resource, Container, Field, Restart, Annotation, Label,
}

// Action says what has happened to a part of a template.
type Action string

// The actions, as reports spell them.
const (
	Added   Action = "added"
	Removed Action = "removed"
	Changed Action = "changed"
)

// Difference is one thing that sets a template apart from an earlier one.
// It never holds the value of a variable, an argument or an annotation, as any of those can be a secret.
type Difference struct {
	Kind      Kind   `json:"kind"`
	Action    Action `json:"action"`
	Container string `json:"container,omitempty"`
	// Name is that of a variable, a resource, a field, an annotation or a label.
	Name string `json:"name,omitempty"`
	// From and To are images, quantities, or the names of ConfigMaps and Secrets.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`

	// path leads to it from the template, as cluster.TemplateWriter takes it.
	path []string
}

// String tells of the difference in words, as in "variable DB_URL changed in container web".
func (d Difference) String() string {
	subject := strings.TrimSpace(fmt.Sprintf("%s %s", d.Kind, d.Name))
	switch d.Kind {
	case Restart:
		return "a restart"
	case Container:
		return fmt.Sprintf("container %s %s", d.Container, d.Action)
	case Field, Resource:
		subject = d.Name
	case ConfigMap:
		subject = "ConfigMap"
	case Secret:
		subject = "Secret"
	}
	text := fmt.Sprintf("%s %s", subject, d.Action)
	if d.From != "" && d.To != "" {
		text = fmt.Sprintf("%s changed from %s to %s", subject, d.From, d.To)
	} else if value := cmp.Or(d.To, d.From); value != "" {
		text = fmt.Sprintf("%s %s %s", subject, value, d.Action)
	}
	if d.Container != "" {
		text += " in container " + d.Container
	}
	return text
}

// Word tells of the difference in a table, with no space, so that it stays one field.
func (d Difference) Word(wide bool) string {
	switch {
	case d.Kind == Image && wide:
		return d.To
	case d.Kind == Image:
		return image.ShortName(d.To)
	case d.Kind == Restart:
		return "restart"
	case d.Kind == Field, d.Kind == Resource:
		return d.Name
	case d.Kind == Variable:
		return "env/" + d.Name
	default:
		return strings.ToLower(string(d.Kind)) + "/" + cmp.Or(d.Name, d.To, d.From, d.Container)
	}
}

// Describe tells of the first few differences in one sentence.
func Describe(differences []Difference) string {
	const most = 5
	var parts []string
	for _, d := range differences[:min(len(differences), most)] {
		parts = append(parts, d.String())
	}
	if len(differences) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(differences)-most))
	}
	return strings.Join(parts, "; ")
}
