package latest

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
)

func TestAShortNameIsFollowedUnlessItsPodsCameFromElsewhere(t *testing.T) {
	at := "@" + digestFor("old")
	for _, c := range []struct {
		image, podImage, imageID string
		mirrors                  image.Mirrors
		followed                 bool
	}{
		{"app:1", "app:1", "quay.io/team/app" + at, nil, false},
		{"team/app:1" + at, "team/app:0", "docker-pullable://quay.io/team/app" + at, nil, false},
		{"app:1", "app:1", "quay.io/team/app" + at, image.Mirrors{"quay.io": "m.example"}, false},
		{"app:1", "app:1", "quay.io/team/app" + at, image.Mirrors{"docker.io": "m.example"}, true},
		{"app:1", "app:1", "docker.io/library/app" + at, nil, true},
		{"app:1", "app:1", "docker-pullable://app" + at, nil, true},
		{"app:1", "app:1", digestFor("config"), nil, true},
		{"app:1", "app:1", "", nil, true},
		{"app:1", "quay.io/team/app:1", "quay.io/team/app" + at, nil, true},
		{"docker.io/app:1", "docker.io/app:1", "quay.io/team/app" + at, nil, true},
	} {
		w := deployment(t, "", c.image)
		options := Options{access: lookup.Access{Mirrors: c.mirrors}}
		o := observation{workload: w, tracking: trackingOf(w, options), pods: []corev1.Pod{{
			Spec:   corev1.PodSpec{Containers: []corev1.Container{{Name: "c0", Image: c.podImage}}},
			Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "c0", ImageID: c.imageID}}},
		}}}
		o.checkShortNames()
		if o.sources[0].followsRegistry() != c.followed || (len(o.findings) == 0) != c.followed {
			t.Errorf("%+v: got the state %q, and %v", c, o.sources[0].state, o.findings)
		}
	}
}
