package cluster

import (
	"net/http"

	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

// PortForwardDialer connects to a pod as kubectl does: by WebSocket, or else by SPDY.
func (c *Client) PortForwardDialer(pod Ref) (httpstream.Dialer, error) {
	address := c.rest.Post().AbsPath(pathOf(Pods.Resource.GroupVersion())).
		Namespace(pod.Namespace).Resource(Pods.Resource.Resource).Name(pod.Name).SubResource("portforward").URL()
	address.RawQuery = "" // It would hold the request timeout.
	transport, upgrader, err := spdy.RoundTripperFor(c.upgrading)
	if err != nil {
		return nil, err
	}
	older := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, address)
	newer, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, c.upgrading)
	if err != nil {
		return nil, err
	}
	return portforward.NewFallbackDialerForStreaming(newer, older, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}
