package expose

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Awaiter returns the engine's follow-up step: it waits until every Service has a ready endpoint.
func Awaiter(waiter *wait.Waiter) func(context.Context, *Result) {
	return func(ctx context.Context, result *Result) {
		target := result.Details.target
		ports := portsOf(result.Objects)
		if len(ports) == 0 {
			return
		}
		progress := waiter.Until(ctx, wait.Subject{
			Object:  target,
			Related: []cluster.Query{labelled(cluster.EndpointSlices, target)},
			Judge:   func(seen wait.Seen) workload.Progress { return endpointProgress(seen, ports) },
		})
		result.Details.Ports = ports
		result.Details.Wait = progress.State
		if progress.State != workload.Done {
			result.Fail(wait.Finding(result.Target, progress, code.Finished))
			return
		}
		lacksAddress := func(port Port) bool { return port.Type == string(LoadBalancer) && port.Address == "" }
		if i := slices.IndexFunc(ports, lacksAddress); i >= 0 {
			result.Add(reconcile.Note(code.AddressPending, ports[i].Object,
				"its endpoints are ready, but its load balancer had no address when it was read"))
		}
	}
}

func endpointProgress(seen wait.Seen, ports []Port) workload.Progress {
	endpoints, err := seen.Related(cluster.EndpointSlices.Resource)
	if err != nil {
		return wait.Blind("its EndpointSlices", err)
	}
	countEndpoints(ports, endpoints)
	if s, _ := readPodSource(seen.Object); s.ended != "" {
		return workload.Failed.Because("it %s", s.ended)
	}
	if i := slices.IndexFunc(ports, func(port Port) bool { return *port.Endpoints == 0 }); i >= 0 {
		return workload.Pending.Because("service/%s has no ready endpoint", ports[i].Service)
	}
	return workload.Done.Because("every Service has a ready endpoint")
}
