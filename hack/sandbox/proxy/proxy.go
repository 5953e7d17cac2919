// Package proxy stands in front of the API server to count requests, add latency and inject faults.
package proxy

import (
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// Request is one request that reached the proxy.
type Request struct {
	Method string
	// URI is the path and the query, unescaped.
	URI       string
	UserAgent string
}

func (r Request) String() string { return r.Method + " " + r.URI }

// FromPlugin reports whether the plugin sent the request. Only those meet faults.
func (r Request) FromPlugin() bool { return strings.HasPrefix(r.UserAgent, "kubectl-deploy/") }

// Writes reports whether the request could store anything.
// A delete always counts, as its dry run shows only in its body.
func (r Request) Writes() bool {
	return r.Method != http.MethodGet && !strings.Contains(r.URI, "dryRun=All")
}

// Proxy is a running proxy. It speaks TLS, as clients send no credentials without it.
type Proxy struct {
	URL            string
	CertificatePEM []byte

	server   *httptest.Server
	upstream http.Handler

	mu       sync.Mutex
	latency  time.Duration
	requests []Request
	rules    []*Rule
	fired    int
	// watches is the context of every open watch, and dropWatches cancels it.
	watches     context.Context
	dropWatches context.CancelFunc
}

// Start returns a proxy for the server in config, with wrap between the two.
func Start(config *rest.Config, wrap func(http.Handler) http.Handler) (*Proxy, error) {
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(config)
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	p := &Proxy{upstream: wrap(&httputil.ReverseProxy{
		Rewrite:   func(request *httputil.ProxyRequest) { request.SetURL(target) },
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	})}
	p.watches, p.dropWatches = context.WithCancel(context.Background())
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2 = true
	p.server.Config.ErrorLog = quiet
	p.server.StartTLS()
	p.URL = p.server.URL
	p.CertificatePEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return p, nil
}

// upgradingTransport sends a request to upgrade over HTTP/1.1, as HTTP/2 cannot carry one.
// net/http does that by itself for WebSocket, but not for SPDY.
type upgradingTransport struct{ usual, http1 http.RoundTripper }

func newTransport(config *rest.Config) (http.RoundTripper, error) {
	usual, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.NextProtos = []string{"http/1.1"}
	http1, err := rest.TransportFor(config)
	return upgradingTransport{usual: usual, http1: http1}, err
}

func (t upgradingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("Upgrade") != "" {
		return t.http1.RoundTrip(request)
	}
	return t.usual.RoundTrip(request)
}

// Close stops the proxy.
func (p *Proxy) Close() {
	p.server.CloseClientConnections()
	p.server.Close()
}

// SetLatency adds a delay to every request.
func (p *Proxy) SetLatency(latency time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latency = latency
}

// Requests returns the requests since the last Reset.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Inject adds a rule.
func (p *Proxy) Inject(rule Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, &rule)
}

// Fired returns how many requests have met a fault since the last Reset.
func (p *Proxy) Fired() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fired
}

// Reset forgets the requests, the rules and the faults that fired.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = nil
	p.rules = nil
	p.fired = 0
}

// DropWatches cuts every open watch.
func (p *Proxy) DropWatches() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropWatches()
	p.watches, p.dropWatches = context.WithCancel(context.Background())
}

func (p *Proxy) serve(w http.ResponseWriter, request *http.Request) {
	uri, _ := url.QueryUnescape(request.URL.RequestURI())
	seen := Request{Method: request.Method, URI: uri, UserAgent: request.UserAgent()}

	p.mu.Lock()
	p.requests = append(p.requests, seen)
	fault := p.faultFor(seen)
	latency := p.latency
	watches := p.watches
	p.mu.Unlock()

	if request.URL.Query().Get("watch") == "true" {
		ctx, cancel := context.WithCancel(request.Context())
		defer cancel()
		defer context.AfterFunc(watches, cancel)()
		request = request.WithContext(ctx)
	}
	// The API server may refuse a request without reading it, so forwarding must not depend on the client's stream.
	if request.ContentLength > 0 {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	time.Sleep(latency)
	fault(w, request, p.upstream)
}

func (p *Proxy) faultFor(request Request) Fault {
	for _, rule := range p.rules {
		if request.FromPlugin() && rule.claims(request) {
			p.fired++
			return rule.Fault
		}
	}
	return forward
}
