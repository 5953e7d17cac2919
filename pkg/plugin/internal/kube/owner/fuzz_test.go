package owner

import (
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func FuzzArgoTrackingID(f *testing.F) {
	const self = ":apps/Deployment:shop/web"
	for _, id := range []string{"shop" + self, "argocd_shop" + self, "shop" + self + "-2", self, ""} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		object := cluster.Deployments.Stub("shop", "web")
		object.Annotate("argocd.argoproj.io/tracking-id", id)
		if application := argoApplication(object); application != "" && application+self != id {
			t.Errorf("%q gave the application %q", id, application)
		}
		object.Annotate("argocd.argoproj.io/tracking-id", id+self)
		if application := argoApplication(object); application != id {
			t.Errorf("the application %q reads back as %q", id, application)
		}
	})
}
