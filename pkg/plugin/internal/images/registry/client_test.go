package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sandbox "github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

// served is a registry that holds app:1.
type served struct {
	*sandbox.Registry
	ref    image.Reference
	digest string
}

func serve(t *testing.T, options sandbox.Options) served {
	t.Helper()
	started := sandbox.Start(options)
	t.Cleanup(started.Close)
	digest, err := started.Push("app:1", sandbox.Image{MultiArch: true})
	if err != nil {
		t.Fatal(err)
	}
	return served{Registry: started, ref: image.Reference{Repository: started.Host + "/app", Tag: "1"}, digest: digest}
}

// on answers the requests whose path holds part.
func (s served) on(part string, answer http.HandlerFunc) {
	s.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		matches := strings.Contains(r.Method+" "+r.URL.Path, part)
		if matches {
			answer(w, r)
		}
		return matches
	})
}

func newClient(t *testing.T, options Options) *Client {
	t.Helper()
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	client, err := NewClient(options)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func wantKind(t *testing.T, err error, kind code.Code, words string) {
	t.Helper()
	var failure *Error
	if !errors.As(err, &failure) || failure.Code != kind || !strings.Contains(failure.Message+failure.Hint, words) {
		t.Errorf("got %#v, want %s with %q", err, kind, words)
	}
}

func status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
	}
}

func TestOneHeadServesEveryone(t *testing.T) {
	registry := serve(t, sandbox.Options{})
	client := newClient(t, Options{})
	var asking sync.WaitGroup
	for range 10 {
		asking.Go(func() {
			got, err := client.For(Keyring{}).Manifest(t.Context(), registry.ref)
			if got != (Manifest{Digest: registry.digest, Index: true}) {
				t.Errorf("got %+v, %v; want the index %s", got, err, registry.digest)
			}
		})
	}
	asking.Wait()
	if got := registry.Requests(); !slices.Equal(got, []string{"GET /v2/", "HEAD /v2/app/manifests/1"}) {
		t.Errorf("requests: %q", got)
	}
}

func TestGetWhereHeadIsServedBadly(t *testing.T) {
	for _, code := range []int{http.StatusOK, http.StatusMethodNotAllowed, http.StatusNotFound} {
		registry := serve(t, sandbox.Options{})
		registry.on("HEAD", status(code))
		got, err := newClient(t, Options{}).For(Keyring{}).Manifest(t.Context(), registry.ref)
		if got.Digest != registry.digest {
			t.Errorf("after a bare %d: got %+v, %v", code, got, err)
		}
	}
}

func TestTransientFailuresAreRetried(t *testing.T) {
	registry := serve(t, sandbox.Options{})
	codes := []int{http.StatusTooManyRequests, http.StatusBadGateway}
	registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodHead || len(codes) == 0 {
			return false
		}
		status(codes[0], "Retry-After", "0")(w, r)
		codes = codes[1:]
		return true
	})
	got, err := newClient(t, Options{}).For(Keyring{}).Manifest(t.Context(), registry.ref)
	if got.Digest != registry.digest {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestManifestFailuresStayApart(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request) {
		for err := error(nil); err == nil && r.Method == http.MethodGet; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	}
	truncated := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = w.Write([]byte("{"))
	}
	announced := status(http.StatusOK,
		"Content-Type", "x",
		"Content-Length", "5000000",
		"Docker-Content-Digest", "sha256:"+strings.Repeat("a", 64),
	)
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		kind   code.Code
		words  string
	}{
		"unknown": {status(http.StatusNotFound), code.UnknownTag, "unknown tag"},
		"denied":  {status(http.StatusForbidden), code.RegistryDenied, "tried anonymous access"},
		"limited": {
			status(http.StatusTooManyRequests, "Retry-After", "21600"),
			code.RegistryRateLimited,
			"rate-limited",
		},
		"refused":        {status(http.StatusBadRequest), code.RegistryUnreachable, "400 Bad Request for"},
		"down":           {status(http.StatusServiceUnavailable, "Retry-After", "0"), code.RegistryUnreachable, "503"},
		"endless":        {endless, code.RegistryReplyRefused, "4 MiB"},
		"announced huge": {announced, code.RegistryReplyRefused, "4 MiB"},
		"truncated":      {truncated, code.RegistryReplyRefused, "unexpected EOF"},
		"redirect loop": {
			status(http.StatusFound, "Location", "/v2/app/manifests/again"),
			code.RegistryReplyRefused,
			"redirects without end",
		},
	} {
		t.Run(name, func(t *testing.T) {
			registry := serve(t, sandbox.Options{})
			registry.on("/manifests/", c.answer)
			_, err := newClient(t, Options{}).For(Keyring{}).Manifest(t.Context(), registry.ref)
			wantKind(t, err, c.kind, c.words)
		})
	}
}

func TestUnresponsiveRegistries(t *testing.T) {
	stalled := serve(t, sandbox.Options{})
	closed := serve(t, sandbox.Options{})
	stalled.on("/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	_, err := newClient(t, Options{Timeout: 200 * time.Millisecond}).For(Keyring{}).Manifest(t.Context(), stalled.ref)
	wantKind(t, err, code.RegistryUnreachable, "in time")
	closed.Close()
	_, err = newClient(t, Options{}).For(Keyring{}).Manifest(t.Context(), closed.ref)
	wantKind(t, err, code.RegistryUnreachable, "connection refused")
}

func TestTagListsAreBounded(t *testing.T) {
	var serial atomic.Int64
	pages := func(size int, link string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			tags := make([]string, size)
			for i := range tags {
				tags[i] = fmt.Sprint(serial.Add(1))
			}
			w.Header().Set("Link", "<"+link+`>; rel="next"`)
			_ = json.NewEncoder(w).Encode(map[string][]string{"tags": tags})
		}
	}
	for words, answer := range map[string]http.HandlerFunc{
		"100,000 tags": pages(20_000, "?more"),
		"never ends":   pages(0, "?more"),
		"another host": pages(1, "http://127.0.0.1:1/more"),
	} {
		registry := serve(t, sandbox.Options{})
		registry.on("/tags/list", answer)
		_, err := newClient(t, Options{}).For(Keyring{}).Tags(t.Context(), registry.ref)
		wantKind(t, err, code.RegistryReplyRefused, words)
	}
	// Each page brings a new tag.
	trickling := serve(t, sandbox.Options{})
	trickling.on("/tags/list", pages(1, "?more"))
	_, err := newClient(t, Options{}).For(Keyring{}).Tags(t.Context(), trickling.ref)
	wantKind(t, err, code.RegistryReplyRefused, "never ends")
}

func TestPagedTagsOverTLSWithEachKindOfLogin(t *testing.T) {
	for _, token := range []bool{false, true} {
		registry := serve(t, sandbox.Options{TLS: true, Token: token, Username: "me", Password: "secret", PageSize: 1})
		ca := filepath.Join(t.TempDir(), "ca.pem")
		_, pushErr := registry.Push("app:2", sandbox.Image{})
		if err := errors.Join(pushErr, os.WriteFile(ca, registry.CertificatePEM(), 0o600)); err != nil {
			t.Fatal(err)
		}
		client := newClient(t, Options{CAFiles: []string{ca}})
		tags, err := client.For(keyringWith(registry.Host, "me", "secret")).Tags(t.Context(), registry.ref)
		slices.Sort(tags)
		if !slices.Equal(tags, []string{"1", "2"}) {
			t.Errorf("got %q, %v", tags, err)
		}
		_, err = client.For(Keyring{}).Tags(t.Context(), registry.ref)
		wantKind(t, err, code.RegistryDenied, "anonymous")
	}
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	registry := serve(t, sandbox.Options{Username: "me", Password: "secret"})
	other := serve(t, sandbox.Options{})
	registry.on("/app/", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+other.Host+r.URL.Path, http.StatusTemporaryRedirect)
	})
	other.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if header := r.Header.Get("Authorization"); header != "" {
			t.Errorf("the other host got %q", header)
		}
		return false
	})
	session := newClient(t, Options{}).For(keyringWith(registry.Host, "me", "secret"))
	_, manifestErr := session.Manifest(t.Context(), registry.ref)
	_, tagsErr := session.Tags(t.Context(), registry.ref)
	if err := errors.Join(manifestErr, tagsErr); err != nil || len(other.Requests()) != 3 {
		t.Errorf("got %v after %q", err, other.Requests())
	}
}

func TestRepliesAreNeverQuoted(t *testing.T) {
	for _, code := range []int{http.StatusOK, http.StatusUnauthorized, http.StatusTeapot} {
		registry := serve(t, sandbox.Options{Token: true})
		registry.on("/token", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			_, _ = w.Write([]byte(`{"echo": "hunter2"}`))
		})
		_, err := newClient(t, Options{}).For(Keyring{}).Manifest(t.Context(), registry.ref)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("after %d: %v", code, err)
		}
	}
}

// The library would speak plain HTTP to a .local name. Every connection here goes to loopback.
func TestPlainHTTPNeedsTheInsecureFlag(t *testing.T) {
	registry := serve(t, sandbox.Options{})
	ref := image.Reference{Repository: "registry.local/app", Tag: "1"}
	lookUp := func(insecure ...string) error {
		client := newClient(t, Options{Insecure: insecure})
		toLoopback := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, network, registry.Host)
		}}
		client.transports.verified = toLoopback
		client.transports.unverified = toLoopback
		_, err := client.For(Keyring{}).Manifest(t.Context(), ref)
		return err
	}
	wantKind(t, lookUp(), code.RegistryUnreachable, "--insecure-registry registry.local")
	if got := registry.Requests(); len(got) > 0 {
		t.Errorf("sent in the clear: %q", got)
	}
	if err := lookUp("registry.local"); err != nil {
		t.Error(err)
	}
}
