package workload

import (
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// ReadyEndpoints counts the ready endpoints of each Service, by its name.
func ReadyEndpoints(endpointSlices []cluster.Object) map[string]int {
	type family struct {
		service string
		kind    discoveryv1.AddressType
	}
	byFamily := map[family]int{}
	ready := map[string]int{}
	for _, object := range endpointSlices {
		slice, _ := cluster.Decode[discoveryv1.EndpointSlice](object) // One that does not decode has no endpoints.
		key := family{slice.Labels[discoveryv1.LabelServiceName], slice.AddressType}
		for _, endpoint := range slice.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) {
				byFamily[key]++
			}
		}
		// A dual-stack pod is listed once per address family.
		ready[key.service] = max(ready[key.service], byFamily[key])
	}
	return ready
}
