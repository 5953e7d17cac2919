package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"github.com/rogpeppe/go-internal/testscript"
)

// prometheus starts the sandbox's real one, and sets $PROMETHEUS to its URL.
// It also starts a stand-in for Mimir before that, whose port is $MIMIR_PORT. That serves only queries,
// under /prometheus, for the tenant shop, and under /private also asks for the token "sesame".
func startPrometheus(ts *testscript.TestScript, _ bool, _ []string) {
	address, err := workspaceOf(ts).box.Prometheus()
	ts.Check(err)
	ts.Setenv("PROMETHEUS", address)
	upstream, err := url.Parse(address)
	ts.Check(err)
	routes := http.NewServeMux()
	for prefix, authorization := range map[string]string{"/prometheus": "", "/private": "Bearer sesame"} {
		next := http.StripPrefix(prefix, httputil.NewSingleHostReverseProxy(upstream))
		routes.HandleFunc(prefix+"/api/v1/query", func(w http.ResponseWriter, request *http.Request) {
			if request.Header.Get("X-Scope-OrgID") != "shop" || request.Header.Get("Authorization") != authorization {
				http.Error(w, "no org id, or not the right token", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, request)
		})
	}
	mimir := httptest.NewServer(routes)
	ts.Defer(mimir.Close)
	front, err := url.Parse(mimir.URL)
	ts.Check(err)
	ts.Setenv("MIMIR_PORT", front.Port())
}
