package track

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// PolicyPrefix and a container's name make the annotation that holds its policy. It stays readable in every release.
const PolicyPrefix = "track.kubectl-deploy/"

// Policy returns a container's policy, and whether an annotation gives it.
func Policy(w workload.Workload, container string) (policy image.Policy, explicit bool, err error) {
	text, annotated := w.Annotations()[PolicyPrefix+container]
	if !annotated {
		return image.Policy{Kind: image.Digest}, false, nil
	}
	policy, err = image.ParsePolicy(text)
	return policy, true, err
}
