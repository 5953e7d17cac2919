package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ProxyURL returns the address under which the API server passes requests on to a port of a pod or a Service.
func (c *Client) ProxyURL(kind Type, namespace, name, port string) *url.URL {
	address := c.rest.Get().AbsPath(pathOf(kind.Resource.GroupVersion())).
		Namespace(namespace).Resource(kind.Resource.Resource).Name(name + ":" + port).SubResource("proxy").URL()
	address.RawQuery = "" // It would hold the request timeout.
	return address
}

// ProxyTransport is for the requests to a ProxyURL, and no other, as it adds the user's credentials.
func (c *Client) ProxyTransport() http.RoundTripper { return c.authenticated }

// NotProxied returns an error if a reply to a ProxyURL does not come from behind the API server.
// The server uses the same status codes for its own answers, and so does any load balancer before it.
func NotProxied(reply *http.Response, body []byte) error {
	switch message := StatusMessage(body); {
	case message != "":
		return fmt.Errorf("the API server says: %s", message)
	case reply.StatusCode == http.StatusTooManyRequests && strings.HasPrefix(string(body), "Too many requests, please"):
		return fmt.Errorf("the API server says: %s", reply.Status)
	case reply.Header.Get("Audit-Id") == "":
		return fmt.Errorf("something before the API server says: %s", reply.Status)
	default:
		return nil
	}
}

// StatusMessage returns the message of a body that is one of the API server's own failures, and else nothing.
func StatusMessage(body []byte) string {
	var status metav1.Status
	_ = json.Unmarshal(body, &status) // Most bodies are not the server's.
	if status.Kind != "Status" || status.APIVersion != "v1" || status.Status != metav1.StatusFailure {
		return ""
	}
	return cmp.Or(status.Message, string(status.Reason), http.StatusText(int(status.Code)), status.Status)
}
