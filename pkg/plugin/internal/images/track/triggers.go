// Package track reads what a workload says that its containers follow: policies and OpenShift image triggers.
package track

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// TriggersAnnotation holds the image triggers of any kind but a DeploymentConfig.
const TriggersAnnotation = "image.openshift.io/triggers"

// Trigger ties containers to a tag of an image stream.
type Trigger struct {
	// Field is where the trigger is written, and Index its place in that list.
	Field      string
	Index      int
	Stream     StreamName
	Tag        string
	Containers []string
	Automatic  bool
	// Fault says why the trigger cannot work, and Warning what is odd about one that can.
	Fault, Warning *reconcile.Finding
}

// StreamName names an ImageStream.
type StreamName struct{ Namespace, Name string }

func (t Trigger) String() string { return t.Stream.Namespace + "/" + t.Stream.Name + ":" + t.Tag }

func (t *Trigger) setFault(about code.Code, w workload.Workload, field, format string, args ...any) {
	if t.Fault == nil {
		finding := reconcile.Error(about, w.Ref(), "%s%s: %s", t.Field, field, fmt.Sprintf(format, args...))
		t.Fault = &finding
	}
}

// readFrom points the trigger at the stream tag that from names.
func (t *Trigger) readFrom(from cluster.Ref, w workload.Workload) {
	name, tag, tagged := strings.Cut(from.Name, ":")
	t.Stream, t.Tag = StreamName{cmp.Or(from.Namespace, w.GetNamespace()), name}, cmp.Or(tag, "latest")
	switch {
	case from.Kind != "" && from.Kind != "ImageStreamTag":
		t.setFault(code.MalformedTrigger, w, ".from.kind", "%q is not ImageStreamTag", from.Kind)
	case !tagged || !streamNameForm.MatchString(name) || strings.ContainsAny(tag, ":@/"):
		t.setFault(code.MalformedTrigger, w, ".from.name", "%q is not of the form STREAM:TAG", from.Name)
	case len(validation.IsDNS1123Label(t.Stream.Namespace)) > 0:
		t.setFault(code.MalformedTrigger, w, ".from.namespace", "%q is not a namespace's name", from.Namespace)
	}
}

var streamNameForm = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

// Triggers returns a workload's image triggers, broken ones included.
func Triggers(w workload.Workload) []Trigger {
	if w.Is(cluster.DeploymentConfigs) {
		return configTriggers(w)
	}
	return annotationTriggers(w)
}

// AutomaticTrigger returns the trigger, if there is one, by which the cluster itself sets a container's image.
func AutomaticTrigger(w workload.Workload, container string) (Trigger, bool) {
	for _, t := range Triggers(w) {
		if t.Automatic && t.Fault == nil && slices.Contains(t.Containers, container) {
			return t, true
		}
	}
	return Trigger{}, false
}

func unreadableTriggers(w workload.Workload, field string, err error) []Trigger {
	broken := Trigger{Field: field}
	broken.setFault(code.MalformedTrigger, w, "", "%s", err)
	return []Trigger{broken}
}

type configSpec struct {
	Triggers []struct {
		Type   string `json:"type"`
		Params struct {
			Automatic      bool        `json:"automatic"`
			ContainerNames []string    `json:"containerNames"`
			From           cluster.Ref `json:"from"`
		} `json:"imageChangeParams"`
	} `json:"triggers"`
}

func configTriggers(w workload.Workload) []Trigger {
	spec, err := cluster.Decode[configSpec](w.Object, "spec")
	if err != nil {
		return unreadableTriggers(w, "spec.triggers", err)
	}
	var triggers []Trigger
	for i, entry := range spec.Triggers {
		if entry.Type != "ImageChange" {
			continue
		}
		t := Trigger{
			Field:     fmt.Sprintf("spec.triggers[%d].imageChangeParams", i),
			Index:     i,
			Automatic: entry.Params.Automatic,
		}
		t.readFrom(entry.Params.From, w)
		var unknown []string
		for _, name := range entry.Params.ContainerNames {
			if _, found := w.Container(name); found {
				t.Containers = append(t.Containers, name)
			} else {
				unknown = append(unknown, name)
			}
		}
		if len(t.Containers) == 0 {
			t.setFault(code.TriggerMatchesNoContainer, w, ".containerNames", "no container matches %q", unknown)
		} else if len(unknown) > 0 {
			warning := reconcile.Warning(code.TriggerMatchesNoContainer, w.Ref(),
				"%s.containerNames: no container matches %q", t.Field, unknown)
			t.Warning = &warning
		}
		triggers = append(triggers, t)
	}
	return triggers
}

type annotationEntry struct {
	From      cluster.Ref     `json:"from"`
	FieldPath string          `json:"fieldPath"`
	Paused    json.RawMessage `json:"paused"`
}

func annotationTriggers(w workload.Workload) []Trigger {
	const field = "metadata.annotations[" + TriggersAnnotation + "]"
	text := strings.TrimSpace(strings.TrimPrefix(w.Annotations()[TriggersAnnotation], "\ufeff"))
	if text == "" {
		return nil
	}
	var entries []annotationEntry
	if err := json.Unmarshal([]byte(text), &entries); err != nil {
		return unreadableTriggers(w, field, fmt.Errorf("not a JSON list of triggers: %w", err))
	}
	triggers := make([]Trigger, len(entries))
	for i, entry := range entries {
		t := Trigger{Field: fmt.Sprintf("%s[%d]", field, i), Index: i}
		t.readFrom(entry.From, w)
		t.readFieldPath(entry.FieldPath, w)
		t.readPaused(entry.Paused, w)
		triggers[i] = t
	}
	// One such entry makes the cluster's controller drop them all.
	if slices.ContainsFunc(triggers, func(t Trigger) bool { return t.Warning != nil }) {
		for i := range triggers {
			triggers[i].Automatic = false
		}
	}
	return triggers
}

func (t *Trigger) readPaused(raw json.RawMessage, w workload.Workload) {
	switch value := string(bytes.Trim(raw, `"`)); {
	case value != "" && value != "null" && value != "true" && value != "false":
		t.setFault(code.MalformedTrigger, w, ".paused", "%s is not true or false", raw)
	case value != string(raw):
		warning := reconcile.Warning(code.TriggerPausedIsString, w.Ref(),
			"%s.paused is the string %s, so the cluster's controller rejects the whole annotation", t.Field, raw).
			WithHint("remove the quotes")
		t.Warning = &warning
	default:
		t.Automatic = value != "true"
	}
}

// fieldPathForm is the small part of JSONPath that OpenShift's controller understands.
var fieldPathForm = regexp.MustCompile(`^(containers|initContainers)\[(?:(\d{1,4})|\?\(@\.name=="([^"]+)"\))\]\.image$`)

// readFieldPath finds the container that a fieldPath means. An index counts in the list named; a
// name is sought in both.
func (t *Trigger) readFieldPath(fieldPath string, w workload.Workload) {
	base := strings.Join(workload.TemplatePath(w.Holder), ".") + ".spec."
	rest, based := strings.CutPrefix(fieldPath, base)
	parts := fieldPathForm.FindStringSubmatch(rest)
	if !based || parts == nil {
		t.setFault(code.MalformedTrigger, w, ".fieldPath",
			`%q is not of the form %scontainers[?(@.name=="NAME")].image`, fieldPath, base)
		return
	}
	index, err := strconv.Atoi(parts[2])
	for _, c := range w.Containers {
		if c.Name == parts[3] || err == nil && c.Index == index && c.Init == (parts[1] == "initContainers") {
			t.Containers = []string{c.Name}
			return
		}
	}
	t.setFault(code.TriggerMatchesNoContainer, w, ".fieldPath", "no container matches %s", fieldPath)
}
