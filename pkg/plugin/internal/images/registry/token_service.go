package registry

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// go-containerregistry refuses a token service at a loopback or private address other than the registry's,
// and has no option to allow one. Where --insecure-registry lists both, the library is shown an alias
// for the service, and requests for the alias go to the listed host.

var realmOrigin = regexp.MustCompile(`(?i)\brealm="(https?)://([^/?"]+)`)

// tokenServiceAlias is under .invalid, which never resolves.
func tokenServiceAlias(scheme string, listed int) string {
	return fmt.Sprintf("%s-%d.token-service.invalid", strings.ToLower(scheme), listed)
}

// aliasTokenService rewrites a challenge that names a listed token service.
func (g guardedTransport) aliasTokenService(header http.Header) {
	if !g.isInsecure(g.registry) {
		return
	}
	challenges := header.Values("WWW-Authenticate")
	for i, challenge := range challenges {
		origin := realmOrigin.FindStringSubmatch(challenge)
		if origin == nil {
			continue
		}
		scheme, host := origin[1], origin[2]
		listed := slices.Index(g.insecure, host)
		address := net.ParseIP((&url.URL{Host: host}).Hostname())
		if listed >= 0 && host != g.registry && (isLoopback(host) || address.IsPrivate()) {
			aliased := `realm="https://` + tokenServiceAlias(scheme, listed)
			challenges[i] = strings.Replace(challenge, origin[0], aliased, 1)
		}
	}
}

// resolveAlias points a request for an alias at the token service itself.
func (g guardedTransport) resolveAlias(request *http.Request) {
	if !g.isInsecure(g.registry) {
		return
	}
	for listed, host := range g.insecure {
		for _, scheme := range []string{"http", "https"} {
			if request.URL.Host == tokenServiceAlias(scheme, listed) {
				request.URL.Scheme = scheme
				request.URL.Host = host
				request.Host = host
			}
		}
	}
}
