package workload

import (
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestARespeltTemplateKeepsItsFingerprint(t *testing.T) {
	with := func(container string) cluster.Object {
		return object(t, cluster.ArgoRollouts, "template: {spec: {containers: [{name: app, "+container+"}]}}", "")
	}
	for applied, respelt := range map[string]string{
		"resources: {requests: {cpu: 1000m}}": `resources: {requests: {cpu: "1"}}`,
		"image: app":                          "image: app, resources: {}",
	} {
		before, after := with(applied), with(respelt)
		if !SameTemplate(before, after) || !HasTemplate(after, TemplateHash(before)) {
			t.Errorf("%s is not the same as %s", applied, respelt)
		}
		if !HasTemplate(before, literalHash(before)) {
			t.Errorf("%s: the fingerprint that an earlier release stored does not match", applied)
		}
		if other := with("image: other"); SameTemplate(before, other) || HasTemplate(other, TemplateHash(before)) {
			t.Errorf("%s is the same as another image", applied)
		}
	}
}
