package owner

import (
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestArgoCDsMarks(t *testing.T) {
	const self = ":apps/Deployment:shop/web"
	long := strings.Repeat("a", 70)
	for _, c := range []struct {
		namespace, name, trackingID, label string
		want                               string
	}{
		{"", "shop", "shop" + self, "", "owned"},
		{"", "shop", "team_shop" + self, "", "owned"},
		{"team", "shop", "team_shop" + self, "", "owned"},
		{"other", "shop", "team_shop" + self, "", ""},
		{"", "shop", "shop" + self + "-2", "", ""},
		{"", "shop", "", "shop", "labelled"},
		{"", "shop", "blog" + self, "shop", ""},
		{"", long, "", long[:63], "labelled"},
		{"", "shopping", "", "shop", ""},
	} {
		object := cluster.Deployments.Stub("shop", "web")
		object.Annotate("argocd.argoproj.io/tracking-id", c.trackingID)
		object.Label("app.kubernetes.io/instance", c.label)
		application, got := Owner{Kind: ArgoApplication, Namespace: c.namespace, Name: c.name}, ""
		if application.Owns(object) {
			got = "owned"
		} else if application.HasInstanceLabel(object) {
			got = "labelled"
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
