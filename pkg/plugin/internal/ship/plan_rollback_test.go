package ship

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

func digest(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }

func read(t *testing.T, object cluster.Object) workload.Workload {
	t.Helper()
	w, err := workload.Read(object, object)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func deployment(t *testing.T, image string) workload.Workload {
	return read(t, fixture.Object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
		spec: {template: {spec: {containers: [{name: app, image: %q}]}}}}`, image)))
}

func TestPlanRollback(t *testing.T) {
	good, bad := digest("1"), "app:1@"+digest("b")
	for _, c := range []struct{ name, before, running, live, want, codes string }{
		{"a pinned image", "app:1@" + good, "", bad, "app:1@" + good, "RolledBack"},
		{"a moving tag", "app:1", good, bad, "app:1@" + good, "RolledBack"},
		{"a tag that no pod ran", "app:1", "", bad, "app:1", "RestoredMovingTag RolledBack"},
		{"a first rollout", " ", "", bad, bad, "NotRolledBack"},
		{"only a pin", "app:1", digest("b"), bad, bad, "NotRolledBack"},
		{"changed since", "app:1", good, "app:2", "app:2", "NotRolledBack"},
	} {
		live := deployment(t, c.live)
		container := Container{Name: "app", Current: c.before, Running: c.running, Latest: bad, State: Behind}
		reverts := revertsOf(MovesOf(live.Ref(), []Container{container}), observation{})
		p := planRollback(live, deployment(t, bad), reverts)
		got := read(t, fixture.Apply(t, []cluster.Object{live.Object}, p.Changes)[0]).Containers[0].Image
		if codes := fixture.Codes(p.Findings); got != c.want || !slices.Equal(codes, strings.Fields(c.codes)) {
			t.Errorf("%s: got %s with %v", c.name, got, codes)
		}
	}
}
