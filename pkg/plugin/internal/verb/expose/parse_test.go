package expose

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/document"
)

const cleanSpec = `domain: jobs.example.com
services:
- ports: [7000]
ingress:
- ports: [8080, ui]
  tlsEnabled: true
  annotations: {Example.com/Size: 010}
`

func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

var sameSpecs = map[string]string{
	"clean":        cleanSpec,
	"BOM and CRLF": "\ufeff" + strings.ReplaceAll(cleanSpec, "\n", "\r\n"),
	"UTF-16":       inUTF16(cleanSpec),
	"markers":      "# mine\n---\n" + cleanSpec + "---\n",
	"letter case": strings.NewReplacer(
		"domain: jobs", "Domain: Jobs",
		"tlsEnabled: true", "TLSENABLED: 'True'",
		"- ports: [7000]", "- {Type: nodeport, Ports: '7000'}",
	).Replace(cleanSpec),
	"JSON": `{
	"domain": "jobs.example.com.",
	"services": [{"type": 0, "ports": ["7000"], "name": null}],
	"ingress": [{
		"type": "Ingress", "ports": [8080.0, "ui"], "tlsEnabled": true, "annotations": {"Example.com\/Size": "010"}
	}]}`,
	"Armada job file": `queue: q
jobSetId: s
domain: jobs.example.com
jobs:
- namespace: ml
  labels: &tls {tlsEnabled: yes, ports: [1]}
  podSpec: {containers: [{name: app}]}
  services: [{ports: [7000]}]
  ingress: [{<<: *tls, ports: [8080, ui], annotations: {Example.com/Size: "010"}}]`,
}

func TestParseSpecReadsVariationsAsTheCleanFile(t *testing.T) {
	want := Spec{
		Domain:   "jobs.example.com",
		Services: []ServiceEntry{{Type: NodePort, Ports: []intstr.IntOrString{intstr.FromInt32(7000)}}},
		Ingress: []IngressEntry{{
			Ports:           []intstr.IntOrString{intstr.FromInt32(8080), intstr.FromString("ui")},
			IngressSettings: IngressSettings{TLS: true, Annotations: map[string]string{"Example.com/Size": "010"}},
		}},
	}
	for name, text := range sameSpecs {
		if got, err := ParseSpec(strings.NewReader(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func aliasBomb() string {
	text := "podSpec:\n  a0: &a0 [x]\n"
	for i := range 12 {
		text += fmt.Sprintf("  a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return text
}

func TestParseSpecNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{
			"ingress:\n- ports: [80]\n  tls_enabled: true",
			`line 3, ingress[0]: unknown key "tls_enabled"; the nearest known one is "tlsEnabled"`,
		},
		{"service: []", `the nearest known one is "services"`},
		{"services: []\nServices: []", "given twice"},
		{"services: []", "lists no services"},
		{"domain: a\nServices:\n# - ports: [80]", "lists no services"},
		{"ingress: null", "lists no services"},
		{"jobs:", "lists no services"},
		{"queue: q\njobs: [{podSpec: {}}]", "lists no services"},
		{"jobs: [{}, {}]", "expected one job, and found 2"},
		{"services: [{type: NodePort}]", "lists no ports"},
		{"services: [{ports: [70000]}]", `services[0].ports[0]: "70000" is neither`},
		{"services: [{ports: [80], type: Public}]", `"Public" is not one of`},
		{"services: [{ports: [80], name: A_b}]", "not a valid Service name"},
		{"ingress: [{ports: [80], type: NodePort}]", "other types go under services"},
		{"ingress: [{ports: [80], tlsEnabled: maybe}]", "not true or false"},
		{"ingress: [{ports: [80], annotations: {a: [b]}}]", "expected a single value"},
		{"ingress: [{ports: [80], annotations: {'a,b': c}}]", "cannot be an annotation's key"},
		{"domain: a\n---\ndomain: b", "more than one document"},
		{"ingress:\n- ports: [80]\n  tlsEnabled:", "tlsEnabled: it has no value"},
		{"services: [{ports: [80], type: null}]", "type: it has no value"},
		{"- a", "expected keys and values"},
		{"# nothing", "empty"},
		{"domain: [", "line 1"},
		{"#" + strings.Repeat("x", document.MaxBytes), "larger than 1 MiB"},
		{"podSpec: " + strings.Repeat("[", 99) + strings.Repeat("]", 99), "too deeply"},
		{"podSpec: &a [*a]", "too deeply"},
		{aliasBomb(), "each time that an alias repeats one"},
	} {
		if _, err := ParseSpec(strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzParseSpec(f *testing.F) {
	for _, text := range sameSpecs {
		f.Add(text)
	}
	f.Add(aliasBomb())
	f.Fuzz(func(t *testing.T, text string) {
		if spec, err := ParseSpec(strings.NewReader(text)); err == nil {
			checkValid(t, planFor(t, job(t, "train", workedExample), Options{Spec: spec}))
		}
	})
}
