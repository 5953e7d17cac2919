// Package registry serves go-containerregistry's in-memory registry on loopback,
// with the logins, paging and faults of real ones.
package registry

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Options says how a registry behaves.
type Options struct {
	TLS bool
	// Username and Password, if set, are needed for every request.
	Username, Password string
	// Token makes clients trade their login for a bearer token.
	Token bool
	// PageSize, if set, is the most tags on a page.
	PageSize int
	// Referrers serves the referrers API.
	Referrers bool
}

// Interceptor may answer a request in the registry's place, and reports whether it did.
type Interceptor func(http.ResponseWriter, *http.Request) bool

// Registry is a running registry.
type Registry struct {
	// Host is what image names start with.
	Host string

	options Options
	server  *httptest.Server
	store   http.Handler

	mu          sync.Mutex
	requests    []string
	interceptor Interceptor
}

// Start returns an empty registry on a free port.
func Start(options Options) *Registry {
	quiet := log.New(io.Discard, "", 0)
	store := registry.New(registry.Logger(quiet), registry.WithReferrersSupport(options.Referrers))
	r := &Registry{options: options, store: store}
	r.server = httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	r.server.Config.ErrorLog = quiet
	r.Host = r.server.Listener.Addr().String()
	if options.TLS {
		r.server.StartTLS()
	} else {
		r.server.Start()
	}
	return r
}

// Close stops the registry.
func (r *Registry) Close() {
	r.server.CloseClientConnections()
	r.server.Close()
}

// CertificatePEM returns the certificate of a TLS registry.
func (r *Registry) CertificatePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw})
}

// Intercept puts interceptor before every later request.
func (r *Registry) Intercept(interceptor Interceptor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.interceptor = interceptor
}

// Requests returns "METHOD PATH" for each request since the last Reset.
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// Reset forgets the requests and the interceptor.
func (r *Registry) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = nil
	r.interceptor = nil
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.Method+" "+request.URL.Path)
	interceptor := r.interceptor
	r.mu.Unlock()
	if interceptor != nil && interceptor(w, request) {
		return
	}
	switch {
	case request.URL.Path == "/token" && r.hasLogin(request):
		_ = json.NewEncoder(w).Encode(map[string]string{"token": r.token()})
	case !r.authorized(request):
		r.challenge(w)
	case r.options.PageSize > 0 && strings.HasSuffix(request.URL.Path, "/tags/list"):
		r.serveTagPage(w, request)
	default:
		r.store.ServeHTTP(w, request)
	}
}

func (r *Registry) token() string { return "token-for-" + r.options.Password }

func (r *Registry) hasLogin(request *http.Request) bool {
	username, password, _ := request.BasicAuth()
	return r.options.Username == "" || username == r.options.Username && password == r.options.Password
}

func (r *Registry) authorized(request *http.Request) bool {
	if r.options.Token {
		return request.Header.Get("Authorization") == "Bearer "+r.token()
	}
	return r.hasLogin(request)
}

func (r *Registry) challenge(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", `Basic realm="sandbox"`)
	if r.options.Token {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="sandbox"`, r.server.URL))
	}
	w.WriteHeader(http.StatusUnauthorized)
}

func (r *Registry) serveTagPage(w http.ResponseWriter, request *http.Request) {
	all := httptest.NewRecorder()
	r.store.ServeHTTP(all, httptest.NewRequest(http.MethodGet, request.URL.Path, nil))
	var page struct {
		Tags []string `json:"tags"`
	}
	if all.Code != http.StatusOK || json.Unmarshal(all.Body.Bytes(), &page) != nil {
		w.WriteHeader(all.Code)
		return
	}
	page.Tags = slices.DeleteFunc(page.Tags, func(tag string) bool { return tag <= request.URL.Query().Get("last") })
	if size := r.options.PageSize; len(page.Tags) > size {
		page.Tags = page.Tags[:size]
		w.Header().Set("Link", fmt.Sprintf(`<%s?last=%s>; rel="next"`, request.URL.Path, page.Tags[size-1]))
	}
	_ = json.NewEncoder(w).Encode(page)
}
