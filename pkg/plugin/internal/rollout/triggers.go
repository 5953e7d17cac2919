package rollout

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

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

const triggersAnnotation = "image.openshift.io/triggers"

// trigger ties containers to a tag of an image stream.
type trigger struct {
	// field is where the trigger is written, and index its place in that list.
	field      string
	index      int
	stream     streamName
	tag        string
	containers []string
	automatic  bool
	// fault says why the trigger cannot work, and warning what is odd about one that can.
	fault, warning *reconcile.Finding
}

type streamName struct{ namespace, name string }

func (t trigger) String() string { return t.stream.namespace + "/" + t.stream.name + ":" + t.tag }

func (t trigger) cause() ship.Cause {
	from := cluster.Ref{Kind: "ImageStreamTag", Namespace: t.stream.namespace, Name: t.stream.name + ":" + t.tag}
	return ship.Cause{Type: "ImageChange", ImageTrigger: &ship.ImageTrigger{From: from}}
}

func (t *trigger) setFault(about code.Code, w workload.Workload, field, format string, args ...any) {
	if t.fault == nil {
		finding := reconcile.Error(about, w.Ref(), "%s%s: %s", t.field, field, fmt.Sprintf(format, args...))
		t.fault = &finding
	}
}

// readFrom points the trigger at the stream tag that from names.
func (t *trigger) readFrom(from cluster.Ref, w workload.Workload) {
	name, tag, tagged := strings.Cut(from.Name, ":")
	t.stream, t.tag = streamName{cmp.Or(from.Namespace, w.GetNamespace()), name}, cmp.Or(tag, "latest")
	switch {
	case from.Kind != "" && from.Kind != "ImageStreamTag":
		t.setFault(code.MalformedTrigger, w, ".from.kind", "%q is not ImageStreamTag", from.Kind)
	case !tagged || !streamNameForm.MatchString(name) || strings.ContainsAny(tag, ":@/"):
		t.setFault(code.MalformedTrigger, w, ".from.name", "%q is not of the form STREAM:TAG", from.Name)
	case len(validation.IsDNS1123Label(t.stream.namespace)) > 0:
		t.setFault(code.MalformedTrigger, w, ".from.namespace", "%q is not a namespace's name", from.Namespace)
	}
}

var streamNameForm = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

// readTriggers returns a workload's image triggers, broken ones included.
func readTriggers(w workload.Workload) []trigger {
	if w.Is(cluster.DeploymentConfigs) {
		return configTriggers(w)
	}
	return annotationTriggers(w)
}

func unreadableTriggers(w workload.Workload, field string, err error) []trigger {
	broken := trigger{field: field}
	broken.setFault(code.MalformedTrigger, w, "", "%s", err)
	return []trigger{broken}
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

func configTriggers(w workload.Workload) []trigger {
	spec, err := cluster.Decode[configSpec](w.Object, "spec")
	if err != nil {
		return unreadableTriggers(w, "spec.triggers", err)
	}
	var triggers []trigger
	for i, entry := range spec.Triggers {
		if entry.Type != "ImageChange" {
			continue
		}
		t := trigger{
			field:     fmt.Sprintf("spec.triggers[%d].imageChangeParams", i),
			index:     i,
			automatic: entry.Params.Automatic,
		}
		t.readFrom(entry.Params.From, w)
		var unknown []string
		for _, name := range entry.Params.ContainerNames {
			if _, found := w.Container(name); found {
				t.containers = append(t.containers, name)
			} else {
				unknown = append(unknown, name)
			}
		}
		if len(t.containers) == 0 {
			t.setFault(code.TriggerMatchesNoContainer, w, ".containerNames", "no container matches %q", unknown)
		} else if len(unknown) > 0 {
			warning := reconcile.Warning(code.TriggerMatchesNoContainer, w.Ref(),
				"%s.containerNames: no container matches %q", t.field, unknown)
			t.warning = &warning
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

func annotationTriggers(w workload.Workload) []trigger {
	const field = "metadata.annotations[" + triggersAnnotation + "]"
	text := strings.TrimSpace(strings.TrimPrefix(w.Annotations()[triggersAnnotation], "\ufeff"))
	if text == "" {
		return nil
	}
	var entries []annotationEntry
	if err := json.Unmarshal([]byte(text), &entries); err != nil {
		return unreadableTriggers(w, field, fmt.Errorf("not a JSON list of triggers: %w", err))
	}
	triggers := make([]trigger, len(entries))
	for i, entry := range entries {
		t := trigger{field: fmt.Sprintf("%s[%d]", field, i), index: i}
		t.readFrom(entry.From, w)
		t.readFieldPath(entry.FieldPath, w)
		t.readPaused(entry.Paused, w)
		triggers[i] = t
	}
	// One such entry makes the cluster's controller drop them all.
	if slices.ContainsFunc(triggers, func(t trigger) bool { return t.warning != nil }) {
		for i := range triggers {
			triggers[i].automatic = false
		}
	}
	return triggers
}

func (t *trigger) readPaused(raw json.RawMessage, w workload.Workload) {
	switch value := string(bytes.Trim(raw, `"`)); {
	case value != "" && value != "null" && value != "true" && value != "false":
		t.setFault(code.MalformedTrigger, w, ".paused", "%s is not true or false", raw)
	case value != string(raw):
		warning := reconcile.Warning(code.TriggerPausedIsString, w.Ref(),
			"%s.paused is the string %s, so the cluster's controller rejects the whole annotation", t.field, raw).
			WithHint("remove the quotes")
		t.warning = &warning
	default:
		t.automatic = value != "true"
	}
}

// fieldPathForm is the small part of JSONPath that OpenShift's controller understands.
var fieldPathForm = regexp.MustCompile(`^(containers|initContainers)\[(?:(\d{1,4})|\?\(@\.name=="([^"]+)"\))\]\.image$`)

// readFieldPath finds the container that a fieldPath means. An index counts in the list named; a
// name is sought in both.
func (t *trigger) readFieldPath(fieldPath string, w workload.Workload) {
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
			t.containers = []string{c.Name}
			return
		}
	}
	t.setFault(code.TriggerMatchesNoContainer, w, ".fieldPath", "no container matches %s", fieldPath)
}
