package registry

import (
	"net/http"
	"testing"

	sandbox "github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
)

func TestATokenServiceElsewhereNeedsBothHostsListed(t *testing.T) {
	for scheme, secure := range map[string]bool{"http": false, "https": true} {
		options := sandbox.Options{Token: true, TLS: secure, Username: "me", Password: "secret"}
		tokens := serve(t, options)
		options.TLS = false
		registry := serve(t, options)
		challenge := status(http.StatusUnauthorized, "WWW-Authenticate",
			`Bearer realm="`+scheme+"://"+tokens.Host+`/token",service="sandbox"`)
		registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			anonymous := r.Header.Get("Authorization") == ""
			if anonymous {
				challenge(w, r)
			}
			return anonymous
		})
		lookUp := func(insecure ...string) (Manifest, error) {
			client := newClient(t, Options{Insecure: insecure})
			return client.For(keyringWith(registry.Host, "me", "secret")).Manifest(t.Context(), registry.ref)
		}
		for _, insecure := range [][]string{nil, {registry.Host}, {tokens.Host}} {
			_, err := lookUp(insecure...)
			wantKind(t, err, code.RegistryReplyRefused, "--insecure-registry")
		}
		if got := tokens.Requests(); len(got) > 0 {
			t.Errorf("the token service was asked: %q", got)
		}
		if got, err := lookUp(registry.Host, tokens.Host); got.Digest != registry.digest {
			t.Errorf("over %s: got %+v, %v", scheme, got, err)
		}
	}
}
