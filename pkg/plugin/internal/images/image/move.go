package image

import (
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Move is one container's change of image. Sources make moves, and sinks write them.
type Move struct {
	Workload  cluster.Ref
	Container string
	// From is what the container runs, with the digest where that is known. It is blank before a first image.
	From string
	To   string
	Why  Origin
}

// Origin says where a move's image comes from.
type Origin struct {
	// Policy is set for an image from a registry, and Stream for one from an OpenShift image trigger.
	Policy string `json:"policy,omitempty"`
	Stream string `json:"stream,omitempty"`
	// Automatic says that the cluster itself fires that trigger.
	Automatic bool `json:"automatic,omitempty"`
}

func (m Move) String() string {
	if strings.TrimSpace(m.From) == "" {
		return fmt.Sprintf("%s to %s", m.Container, m.To)
	}
	return fmt.Sprintf("%s from %s to %s", m.Container, m.From, m.To)
}
