package timeline

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func template(t *testing.T, text string) (decoded corev1.PodTemplateSpec) {
	t.Helper()
	if !strings.HasPrefix(text, "{") {
		text = "{spec: {containers: [{name: app, " + text + "}]}}"
	}
	if err := yaml.UnmarshalStrict([]byte(text), &decoded); err != nil {
		t.Fatalf("bad fixture: %v", err)
	}
	return decoded
}

func TestDifferences(t *testing.T) {
	const inApp = " in container app"
	for _, c := range []struct{ before, after, want string }{
		{"image: 'app:1'", "image: 'app:1'", ""},
		{"image: 'app:1'", "image: 'app:2'", "image changed from app:1 to app:2" + inApp},
		{
			"env: [{name: A, value: hush1}, {name: B, value: hush}]", "env: [{name: A, value: hush2}, {name: C}]",
			"variable A changed" + inApp + "; variable B removed" + inApp + "; variable C added" + inApp,
		},
		{"env: [{name: A}, {name: B}]", "env: [{name: B}, {name: A}]", "env changed" + inApp},
		{"args: [--key=hush1]", "args: [--key=hush2]", "args changed" + inApp},
		{"resources: {limits: {cpu: 1000m}}", "resources: {limits: {cpu: '1'}}", ""},
		{
			"resources: {limits: {memory: 1Gi}}", "resources: {limits: {memory: 64Mi}, requests: {cpu: 2}}",
			"limits.memory changed from 1Gi to 64Mi" + inApp + "; requests.cpu 2 added" + inApp,
		},
		{
			"envFrom: [{configMapRef: {name: app-abc}}], " +
				"env: [{name: A, valueFrom: {configMapKeyRef: {name: app-abc, key: a}}}]",
			"envFrom: [{configMapRef: {name: app-def}}], " +
				"env: [{name: A, valueFrom: {configMapKeyRef: {name: app-def, key: a}}}]",
			"ConfigMap changed from app-abc to app-def",
		},
		{
			"envFrom: [{secretRef: {name: old}}]", "envFrom: [{configMapRef: {name: new}}]",
			"ConfigMap new added; Secret old removed; envFrom changed" + inApp,
		},
		{
			"{spec: {volumes: [{name: v, secret: {secretName: old}}]}}",
			"{spec: {volumes: [{name: v, secret: {secretName: new}}], serviceAccountName: a, serviceAccount: a}}",
			"Secret changed from old to new; serviceAccountName changed",
		},
		{"{}", "{spec: {initContainers: [{name: setup, args: [hush]}]}}", "container setup added"},
		{
			"{spec: {containers: [{name: a}, {name: b}]}}", "{spec: {containers: [{name: b}, {name: a}]}}",
			"containers changed",
		},
		{
			"{metadata: {annotations: {checksum: hush1}}}",
			"{metadata: {labels: {v: hush}, annotations: {checksum: hush2, kubectl.kubernetes.io/restartedAt: now}}}",
			"a restart; annotation checksum changed; label v added",
		},
	} {
		before := template(t, c.before)
		differences := compare(before, template(t, c.after))
		if got := Describe(differences); got != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.before, c.after, got, c.want)
		}
		if report, _ := json.Marshal(differences); strings.Contains(string(report), "hush") {
			t.Errorf("%s to %s: the report has a value: %s", c.before, c.after, report)
		}
		if len(compare(before, template(t, c.before))) > 0 {
			t.Errorf("%s was changed by comparing it", c.before)
		}
	}
}
