package workload

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

type knativeStatus struct {
	LatestCreated string          `json:"latestCreatedRevisionName"`
	Traffic       []trafficTarget `json:"traffic"`
}

type trafficTarget struct {
	Revision string `json:"revisionName"`
	Percent  int    `json:"percent"`
}

// LatestCreatedRevision returns the newest revision that a Knative Service's status names.
func LatestCreatedRevision(service cluster.Object) string {
	status, _ := cluster.Decode[knativeStatus](service, "status")
	return status.LatestCreated
}

// RevisionWithoutTraffic returns a Knative Service's newest revision, if all traffic goes to others.
func RevisionWithoutTraffic(service cluster.Object) (string, bool) {
	if !service.Is(cluster.KnativeServices) {
		return "", false
	}
	status, _ := cluster.Decode[knativeStatus](service, "status")
	served := slices.ContainsFunc(status.Traffic, func(target trafficTarget) bool {
		return target.Revision == status.LatestCreated && target.Percent > 0
	})
	return status.LatestCreated, len(status.Traffic) > 0 && !served
}
