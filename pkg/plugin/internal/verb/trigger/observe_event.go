package trigger

import (
	"context"
	"net/url"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger/routing"
)

// observeOnward reads the Triggers of every Broker that the event gets to from one.
func (r *observer) observeOnward(ctx context.Context, from station, options Options) map[cluster.Ref]brokerStations {
	brokers := map[cluster.Ref]brokerStations{}
	for queue := []station{from}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.onward == nil || at.decision.Verdict != routing.Delivered {
			continue
		}
		if _, known := brokers[*at.onward]; !known {
			brokers[*at.onward] = r.stationsOf(ctx, *at.onward, options)
			queue = append(queue, brokers[*at.onward].stations...)
		}
	}
	return brokers
}

// stationsOf looks only in the Broker's own namespace.
func (r *observer) stationsOf(ctx context.Context, broker cluster.Ref, options Options) brokerStations {
	found, _ := r.stations.Do(broker, func() (found brokerStations, _ error) {
		var triggers []cluster.Object
		triggers, found.err = r.List(ctx, cluster.Query{Resource: Triggers.Resource, Namespace: broker.Namespace})
		for _, object := range triggers {
			if spec, _ := cluster.Decode[triggerSpec](object, "spec"); spec.brokerRef(broker.Namespace) != broker {
				continue
			}
			if o, err := r.observe(ctx, object, options); err != nil {
				found.err = err
			} else {
				found.stations = append(found.stations, stationOf(o, *options.Event, options))
			}
		}
		return found, nil
	})
	return found
}

// broker returns the Broker that a sink is, be it by reference or by the address of a Broker's ingress.
func (s sink) broker() *cluster.Ref {
	if s.Ref != nil && s.Ref.ref().GroupKind() == Brokers.GroupKind() {
		return new(Brokers.Ref(s.Ref.Namespace, s.Ref.Name))
	}
	address, err := url.Parse(s.URI)
	if err != nil || !strings.HasSuffix(s.target.ref.Name, "broker-ingress") {
		return nil
	}
	if path := strings.Split(strings.Trim(address.Path, "/"), "/"); len(path) == 2 && isPathSegment(path[0]) {
		return new(Brokers.Ref(path[0], path[1]))
	}
	return nil
}
