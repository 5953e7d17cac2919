package expose

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// awaitEndpoints waits until every Service has a ready endpoint, and then for the routes.
func awaitEndpoints(result *Result) run.Step[Data] {
	target, ports := result.Data.target, portsOf(result.Objects)
	if len(ports) == 0 || result.Outcome == reconcile.Skipped || result.Outcome == reconcile.Failed {
		return nil
	}
	routes := &routeJudge{expected: result.Data.gatewayReports}
	routes.routes = slices.DeleteFunc(slices.Clone(result.Objects), func(object cluster.Object) bool {
		return !object.Is(httpRoutes)
	})
	judge := func(now wait.Snapshot) workload.Progress {
		endpoints, accepted := endpointProgress(now, ports), routes.judge(now)
		if endpoints.State == workload.Done || routes.refused {
			return accepted
		}
		return endpoints
	}
	return run.Wait[Data]{
		Condition: wait.Condition{
			Object:  target,
			Related: []cluster.Query{labelled(cluster.EndpointSlices, target)},
			Judge:   judge,
		},
		Then: func(progress workload.Progress) run.Step[Data] {
			recordWait(result, ports, progress, routes)
			switch {
			case progress.State != workload.TimedOut:
				return nil
			case target.Is(cluster.Pods):
				return evidence.OfPods(result, target, []cluster.Query{target.Query()})
			default:
				return evidence.OfPods(result, target, workload.PodQueries(target))
			}
		},
	}
}

func recordWait(result *Result, ports []Port, progress workload.Progress, routes *routeJudge) {
	result.Data.Ports = ports
	result.Data.Wait = progress.State
	failure := code.Finished
	if routes.refused {
		failure = code.RouteNotAccepted
	}
	if progress.State != workload.Done {
		result.Fail(wait.Finding(result.Target, progress, failure))
		return
	}
	if routes.unjudged {
		result.Add(reconcile.Note(code.NotChecked, result.Target,
			"could not check that its routes are accepted: no controller reports on them"))
	}
	lacksAddress := func(port Port) bool { return port.Type == string(LoadBalancer) && port.Address == "" }
	if i := slices.IndexFunc(ports, lacksAddress); i >= 0 {
		result.Add(reconcile.Note(code.AddressPending, ports[i].Object,
			"its endpoints are ready, but its load balancer had no address when it was read"))
	}
}

func endpointProgress(now wait.Snapshot, ports []Port) workload.Progress {
	endpoints, err := now.List(labelled(cluster.EndpointSlices, now.Object))
	if err != nil {
		return wait.CannotRead("its EndpointSlices", err)
	}
	countEndpoints(ports, endpoints)
	if s, _ := readPodSource(now.Object); s.ended != "" {
		return workload.Failed.Because("it %s", s.ended)
	}
	if i := slices.IndexFunc(ports, func(port Port) bool { return *port.Endpoints == 0 }); i >= 0 {
		return workload.Pending.Because("service/%s has no ready endpoint", ports[i].Service)
	}
	return workload.Done.Because("every Service has a ready endpoint")
}
