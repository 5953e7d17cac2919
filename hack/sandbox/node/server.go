package node

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// startServer serves the kubelet's endpoints on loopback, and tells the API server its port.
func (k *kubelet) startServer(ctx context.Context) *httptest.Server {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", k.serveLog)
	routes.HandleFunc("/portForward/{namespace}/{pod}", k.servePortForward)
	server := httptest.NewUnstartedServer(routes)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()

	port := server.Listener.Addr().(*net.TCPAddr).Port
	patch := fmt.Appendf(nil, `{"status":{"daemonEndpoints":{"kubeletEndpoint":{"Port":%d}}}}`, port)
	nodes := k.client.CoreV1().Nodes()
	// This fails only when ctx ends.
	_ = wait.PollUntilContextCancel(ctx, moment, true, func(ctx context.Context) (bool, error) {
		_, err := nodes.Patch(ctx, Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		return err == nil, nil
	})
	return server
}
