package expose

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/forward"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Forwarding says which of a target's ports to bring to this machine.
type Forwarding struct {
	// Ports is empty for all that are declared. A number need not be.
	Ports    []intstr.IntOrString
	PerIndex bool
}

// maxTunnels bounds the connections that are held to the API server, as each tunnel has its own.
const maxTunnels = 256

// Target returns the tunnels of a Job or Pod, and notes on the ports that get none.
func (f Forwarding) Target(object cluster.Object) (forward.Target, []reconcile.Finding, error) {
	target := forward.Target{Object: object, Ended: ended}
	s, err := readPodSource(object)
	if err != nil {
		return target, nil, err
	}
	ports, notes, err := f.choose(s)
	indexes := layout{podSource: s, spec: Spec{PerIndex: f.PerIndex}}.indexList()
	switch {
	case err != nil:
	case s.failed:
		err = errors.New("it has failed")
	case s.ended != "":
		err = fmt.Errorf("it %s", s.ended)
	case len(ports) == 0 && len(f.Ports) > 0:
		err = errors.New("--port names no TCP port")
	case len(ports) == 0:
		err = errors.New("it declares no TCP port; give one with --port")
	case len(indexes) == 0:
		err = errors.New("--per-index needs a Job whose completionMode is Indexed")
	case len(indexes)*len(ports) > maxTunnels:
		err = fmt.Errorf("that would be %d ports, and at most %d are forwarded", len(indexes)*len(ports), maxTunnels)
	}
	if err != nil {
		return target, notes, err
	}
	for _, index := range indexes {
		for _, port := range ports {
			tunnel := forward.Tunnel{Port: port.number, Name: port.name}
			if index != everyIndex {
				tunnel.Index = &index
			}
			target.Tunnels = append(target.Tunnels, tunnel)
		}
	}
	return target, notes, nil
}

func (f Forwarding) choose(s podSource) (ports []declaredPort, notes []reconcile.Finding, _ error) {
	candidates := slices.DeleteFunc(slices.Clone(s.ports), func(port declaredPort) bool {
		return len(f.Ports) > 0 && !slices.ContainsFunc(f.Ports, port.matches)
	})
	for _, wanted := range f.Ports {
		switch {
		case slices.ContainsFunc(candidates, func(port declaredPort) bool { return port.matches(wanted) }):
		case wanted.Type == intstr.Int:
			candidates = append(candidates, declaredPort{number: wanted.IntVal, protocol: corev1.ProtocolTCP})
		default:
			return nil, nil, fmt.Errorf("port %s is not declared; it has %s", wanted.StrVal, s.portList())
		}
	}
	for _, port := range candidates {
		if port.protocol != corev1.ProtocolTCP {
			notes = append(notes, reconcile.Note(code.NotTCP, s.Ref(),
				"port %s is not forwarded, as only TCP can be", port))
		} else if !slices.ContainsFunc(ports, func(other declaredPort) bool { return other.number == port.number }) {
			ports = append(ports, port)
		}
	}
	return ports, notes, nil
}

func ended(object cluster.Object) workload.Progress {
	switch s, _ := readPodSource(object); {
	case s.failed:
		return workload.Failed.Because("it has failed")
	case s.ended != "":
		return workload.Done.Because("it %s", s.ended)
	default:
		return workload.Pending.Because("it runs")
	}
}
