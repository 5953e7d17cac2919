package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

var errRefused = errors.New("connection refused")

// Network stands in for the cluster's. The API server asks it for each connection to a pod, a node or a Service,
// as it would ask a Konnectivity proxy. So its own proxy code runs, and nothing leaves loopback.
type Network struct {
	// kubelet is nil until the node runs.
	kubelet atomic.Pointer[kubelet]
}

// ServeHTTP answers a CONNECT.
func (n *Network) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	far, err := n.dial(request.Context(), request.RequestURI)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = far.Close() }()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	var copying sync.WaitGroup
	for _, pair := range [][2]net.Conn{{near, far}, {far, near}} {
		copying.Go(func() {
			_, _ = io.Copy(pair[0], pair[1])
			_ = pair[0].Close()
		})
	}
	copying.Wait()
}

func (n *Network) dial(ctx context.Context, address string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(address)
	if net.ParseIP(host).IsLoopback() {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	k := n.kubelet.Load()
	if k == nil {
		return nil, errRefused
	}
	pods, _ := k.pods.List(labels.Everything()) // A lister does not fail.
	i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.PodIP == host && listens(pod, port) })
	if i < 0 {
		return nil, errRefused
	}
	if server, forwards := pods[i].Annotations[ForwardsTo]; forwards {
		return n.dial(ctx, net.JoinHostPort("127.0.0.1", server))
	}
	ours, theirs := net.Pipe()
	go k.answerOnce(theirs, pods[i], port)
	return ours, nil
}

// listens goes by the ports that a pod declares.
func listens(pod *corev1.Pod, port string) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return slices.ContainsFunc(container.Ports, func(declared corev1.ContainerPort) bool {
			return fmt.Sprint(declared.ContainerPort) == port
		})
	})
}
