package registry

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

// replying stands in for the network, so that no fuzzed address is ever dialled.
type replying func(*http.Request) (status int, header http.Header, body string)

func (r replying) RoundTrip(request *http.Request) (*http.Response, error) {
	status, header, body := r(request)
	reply := &http.Response{StatusCode: status, Header: header, Request: request}
	reply.Body = io.NopCloser(strings.NewReader(body))
	return reply, nil
}

func offlineRepository(t *testing.T, network replying, secret authn.AuthConfig) repositoryClient {
	client := &Client{options: Options{Timeout: time.Minute}}
	client.transports = transports{verified: network, unverified: network}
	repository, err := name.NewRepository("reg.example/app")
	if err != nil {
		t.Fatal(err)
	}
	return repositoryClient{client: client, repository: repository, secret: secret}
}

func FuzzTagPage(f *testing.F) {
	f.Add(`{"tags": ["1", "2"]}`, `</v2/app/tags/list?last=2>; rel="next"`)
	f.Add(`{"tags": null}`, `<https://reg.example/a>; rel=prev, <//other.example/b>; REL=next`)
	f.Add(`{"tags": [1]}`, `<https://reg.example@other.example/>; rel="next"`)
	f.Fuzz(func(t *testing.T, body, link string) {
		r := offlineRepository(t, func(*http.Request) (int, http.Header, string) {
			return http.StatusOK, http.Header{"Link": {link}}, body
		}, authn.AuthConfig{})
		page, err := r.readTagPage(t.Context(), r.tagsAddress(""))
		if page.next != nil && (err != nil || page.next.Host != "reg.example") {
			t.Errorf("%q leads to %s, %v", link, page.next, err)
		}
		var want struct{ Tags []string }
		if json.Unmarshal([]byte(body), &want) == nil && !slices.Equal(page.tags, want.Tags) {
			t.Errorf("%q gave %q, %v", body, page.tags, err)
		}
	})
}

func FuzzChallenge(f *testing.F) {
	f.Add(`Bearer realm="https://tokens.example/token",service="reg"`, `{"token": "t"}`)
	f.Add(`Bearer realm="http://tokens.example/token"`, `{"access_token": "t"}`)
	f.Add(`Basic realm="reg"`, "")
	f.Add(`Bearer realm="https://tokens.example/token"`, `hunter2`)
	f.Fuzz(func(t *testing.T, challenge, token string) {
		r := offlineRepository(t, func(request *http.Request) (int, http.Header, string) {
			if request.URL.Scheme != "https" {
				t.Errorf("%q led to a request for %s", challenge, request.URL)
			}
			if request.URL.Path == "/v2/" {
				return http.StatusUnauthorized, http.Header{"Www-Authenticate": {challenge}}, ""
			}
			return http.StatusOK, http.Header{}, token
		}, authn.AuthConfig{Username: "me", Password: "hunter2"})
		loggedIn, err := r.login(t.Context())
		if (err != nil) != (loggedIn == nil) {
			t.Fatalf("got %v, %v", loggedIn, err)
		}
		if err == nil || strings.Contains(challenge, "hunter2") {
			return
		}
		if failure := classify(err, image.Reference{}, "reg.example"); strings.Contains(failure.Message, "hunter2") {
			t.Errorf("the failure quotes the password: %s", failure)
		}
	})
}

func FuzzTokenServiceAlias(f *testing.F) {
	const registry, tokens = "127.0.0.1:5000", "127.0.0.1:5001"
	for _, realm := range []string{"http://" + tokens + "/token", "HTTPS://" + tokens, "http://" + tokens + "0/"} {
		f.Add(`Bearer realm="` + realm + `",service="reg"`)
	}
	g := guardedTransport{transports: transports{insecure: []string{registry, tokens}}, registry: registry}
	f.Fuzz(func(t *testing.T, challenge string) {
		header := http.Header{"Www-Authenticate": {challenge}}
		g.aliasTokenService(header)
		aliased := header.Get("WWW-Authenticate")
		if aliased == challenge {
			return
		}
		named := realmOrigin.FindStringSubmatch(challenge)
		request := &http.Request{URL: &url.URL{Scheme: "https", Host: realmOrigin.FindStringSubmatch(aliased)[2]}}
		g.resolveAlias(request)
		if named[2] != tokens || request.URL.Host != tokens || !strings.EqualFold(request.URL.Scheme, named[1]) {
			t.Errorf("%q leads to %s", challenge, request.URL)
		}
	})
}

func FuzzRetryAfter(f *testing.F) {
	for _, text := range []string{"1", "2147483647", "99999999999999999999", "-1", "Mon, 02 Mar 2026 21:04:05 GMT"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pause := retryPause(&http.Response{Header: http.Header{"Retry-After": {text}}}, 1)
		if _, err := http.ParseTime(text); err == nil {
			return // The pause then depends on the clock.
		}
		asAsked := strings.TrimLeft(text, "0") == strings.TrimLeft(fmt.Sprint(int64(pause/time.Second)), "0")
		if pause < 0 || !asAsked && (pause < firstPause || pause > time.Second) {
			t.Errorf("%q gave a pause of %s", text, pause)
		}
	})
}

// It stops short of credential helpers, as it would run whichever program the file names.
func FuzzAuthFile(f *testing.F) {
	f.Add(`{"auths": {"https://reg.example/v1/": {"auth": "bWU6aHVudGVyMg=="}}}`)
	f.Add(`{"auths": {"reg.example/app": {"identitytoken": "t"}, "other.example": {"password": "x"}}}`)
	f.Add(`{"auths": {"other.example": {"password": "x"}}, "credHelpers": {"other.example": "pass"}}`)
	f.Add(`{"auths": null, "credsStore": "desktop"}`)
	file := filepath.Join(f.TempDir(), "config.json")
	f.Fuzz(func(t *testing.T, text string) {
		t.Setenv("DOCKER_AUTH_CONFIG", "")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		config, err := loadAuthFile(file)
		if err != nil {
			return
		}
		repository := offlineRepository(t, nil, authn.AuthConfig{}).repository
		keys := authKeys(repository)
		if helper := helperFor(config, keys, repository); !strings.HasPrefix(helper.server, "reg.example") {
			t.Errorf("a helper is asked about %q", helper.server)
		}
		config.CredentialsStore, config.CredentialHelpers = "", nil
		namesHost := func(server string) bool { return strings.Contains(server, "reg.example") }
		listed := slices.ContainsFunc(slices.Collect(maps.Keys(config.AuthConfigs)), namesHost)
		if login := storedLogin(config, keys); login != (authn.AuthConfig{}) && !listed {
			t.Errorf("reg.example gets another server's login: %+v", login)
		}
	})
}
