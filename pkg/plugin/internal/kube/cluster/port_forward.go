package cluster

import (
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	older := spdyDialer{transport: transport, upgrader: upgrader, address: address}
	newer, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, c.upgrading)
	if err != nil {
		return nil, err
	}
	// A refused WebSocket is no last word: it needs the right to get, and SPDY only that to create.
	return portforward.NewFallbackDialerForStreaming(newer, older, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

// spdyDialer tells a missing right from a failure that may pass. client-go's dialer gives both only as text.
type spdyDialer struct {
	transport http.RoundTripper
	upgrader  spdy.Upgrader
	address   *url.URL
}

func (d spdyDialer) Dial(protocols ...string) (httpstream.Connection, string, error) {
	transport := &statusKeepingTransport{next: d.transport}
	dialer := spdy.NewDialerForStreaming(d.upgrader, &http.Client{Transport: transport}, http.MethodPost, d.address)
	connection, protocol, err := dialer.Dial(protocols...)
	if err != nil && transport.status == http.StatusForbidden {
		err = &apierrors.StatusError{ErrStatus: metav1.Status{
			Status:  metav1.StatusFailure,
			Code:    http.StatusForbidden,
			Reason:  metav1.StatusReasonForbidden,
			Message: err.Error(),
		}}
	}
	return connection, protocol, err
}

type statusKeepingTransport struct {
	next   http.RoundTripper
	status int
}

func (t *statusKeepingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := t.next.RoundTrip(request)
	if err == nil {
		t.status = reply.StatusCode
	}
	return reply, err
}
