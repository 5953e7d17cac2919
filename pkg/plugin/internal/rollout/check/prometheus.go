package check

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/prometheus/client_golang/api"
	prometheus "github.com/prometheus/client_golang/api/prometheus/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Prometheus says where queries go. Only the user chooses that, and never a workload.
type Prometheus struct {
	// Either url is set, or service, which is then looked for in each cluster.
	url     string
	service service
	// token and tenant are sent with each query, if they are set.
	token, tenant string
}

type service struct{ namespace, name, port, path string }

var serviceForm = regexp.MustCompile(`^([a-z0-9-]+)/([a-z0-9-]+):([a-z0-9-]+)((?:/[\w-]+)*)/?$`)

// ParsePrometheus reads a URL, or NAMESPACE/SERVICE:PORT with an optional path.
func ParsePrometheus(text, token, tenant string) (Prometheus, error) {
	p := Prometheus{token: token, tenant: tenant}
	if parts := serviceForm.FindStringSubmatch(text); parts != nil {
		p.service = service{namespace: parts[1], name: parts[2], port: parts[3], path: parts[4]}
		if token != "" {
			return Prometheus{}, errors.New("the API server does not pass a token on to a Service, so give a URL")
		}
		return p, nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return Prometheus{}, errors.New("give a URL that starts with http:// or https://, or NAMESPACE/SERVICE:PORT")
	}
	p.url = text
	return p, nil
}

func (p Prometheus) isGiven() bool { return p.url != "" || p.service != service{} }

// connect sends no request. The kubeconfig's credentials never go to a URL.
func (p Prometheus) connect(through *cluster.Client) (prometheus.API, error) {
	address, transport := p.url, api.DefaultRoundTripper
	if s := p.service; address == "" {
		address = through.ProxyURL(cluster.Services, s.namespace, s.name, s.port).String() + s.path
		transport = through.ProxyTransport()
	}
	client, err := api.NewClient(api.Config{Address: address, Client: withoutRedirects(queryTransport{p, transport})})
	return prometheus.NewAPI(client), err
}

// queryTransport adds the token and the tenant, and bounds the reply.
type queryTransport struct {
	Prometheus
	next http.RoundTripper
}

func (t queryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if t.token != "" {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	if t.tenant != "" {
		request.Header.Set("X-Scope-OrgID", t.tenant)
	}
	reply, err := t.next.RoundTrip(request)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, maxReplyBytes)
	}
	return reply, err
}

// explainQueryError adds the server's own words, which the library keeps apart for most statuses.
func explainQueryError(err error) string {
	if failure, answered := errors.AsType[*prometheus.Error](err); answered {
		if status := cluster.StatusMessage([]byte(failure.Detail)); status != "" {
			return "the API server says: " + status
		}
		if failure.Detail != "" {
			return fmt.Sprintf("%s: %.200s", failure.Msg, failure.Detail)
		}
		return failure.Msg
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return "its reply is larger than 1 MiB"
	}
	return withoutURL(err).Error()
}
