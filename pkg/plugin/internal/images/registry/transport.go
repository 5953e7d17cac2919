package registry

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

const (
	maxAttempts  = 5
	firstPause   = 100 * time.Millisecond
	maxRedirects = 10
)

var (
	errPlainHTTP        = errors.New("plain HTTP is not allowed")
	errTooManyRedirects = limitError("it redirects without end")
)

// transports are the connections that all look-ups share.
type transports struct {
	verified, unverified http.RoundTripper
	insecure             []string
	userAgent            string
}

func newTransports(options Options) (transports, error) {
	for _, host := range options.Insecure {
		if address, err := url.Parse("//" + host); err != nil || address.Host != host || host == "" {
			return transports{}, fmt.Errorf("--insecure-registry takes HOST or HOST:PORT, not %q", host)
		}
	}
	roots, err := trustedRoots(options.CAFiles)
	if err != nil {
		return transports{}, err
	}
	verified := remote.DefaultTransport.(*http.Transport).Clone()
	verified.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	unverified := verified.Clone()
	unverified.TLSClientConfig.InsecureSkipVerify = true
	return transports{
		verified:   verified,
		unverified: unverified,
		insecure:   options.Insecure,
		userAgent:  options.UserAgent,
	}, nil
}

// trustedRoots returns nil, which means the system's, unless there are files to add.
func trustedRoots(files []string) (*x509.CertPool, error) {
	if len(files) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, file := range files {
		pem, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("--registry-ca: %w", err)
		}
		// A byte order mark would hide the first certificate.
		if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(pem), "\ufeff"))) {
			return nil, fmt.Errorf("--registry-ca: %s holds no PEM certificate", file)
		}
	}
	return roots, nil
}

func (t transports) isInsecure(host string) bool {
	return slices.ContainsFunc(t.insecure, func(listed string) bool { return strings.EqualFold(listed, host) })
}

func (t transports) allowsHTTP(host string) bool { return t.isInsecure(host) || isLoopback(host) }

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

func (t transports) to(registry string) http.RoundTripper {
	return guardedTransport{transports: t, registry: registry}
}

// guardedTransport carries every request made on behalf of one registry, to token
// services and redirect targets too. It enforces HTTPS, retries, and bounds replies.
type guardedTransport struct {
	transports
	registry string
}

func (g guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	g.resolveAlias(request)
	host := request.URL.Host
	// go-containerregistry would also use plain HTTP for private addresses and .local names.
	plainAllowed := g.isInsecure(host) || isLoopback(host) && isLoopback(g.registry)
	if request.URL.Scheme != "https" && !plainAllowed {
		return nil, errPlainHTTP
	}
	if redirects(request) > maxRedirects {
		return nil, errTooManyRedirects
	}
	next := g.verified
	if g.isInsecure(host) {
		next = g.unverified
	}
	request.Header.Set("User-Agent", g.userAgent)
	reply, err := sendWithRetries(next, request)
	if err != nil {
		return nil, err
	}
	if host == g.registry {
		g.aliasTokenService(reply.Header)
	}
	if limit, bounded := request.Context().Value(replyLimit{}).(replyLimit); bounded {
		reply.Body = &limitedBody{ReadCloser: reply.Body, replyLimit: limit}
	}
	return reply, nil
}

func redirects(request *http.Request) (count int) {
	for ; request != nil && request.Response != nil; request = request.Response.Request {
		count++
	}
	return count
}

func sendWithRetries(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	for attempt := 1; ; attempt++ {
		reply, err := next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		// The query is left out: a redirect can carry a signature there.
		klog.V(6).InfoS("Registry response",
			"verb", request.Method, "host", request.URL.Host, "path", request.URL.EscapedPath(),
			"status", reply.StatusCode)
		transient := reply.StatusCode == http.StatusTooManyRequests ||
			reply.StatusCode >= http.StatusInternalServerError && reply.StatusCode != http.StatusNotImplemented
		pause := retryPause(reply, attempt)
		deadline, hasDeadline := ctx.Deadline()
		if !transient || request.Body != nil || attempt == maxAttempts || hasDeadline && time.Until(deadline) < pause {
			return reply, nil
		}
		_ = reply.Body.Close()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func retryPause(reply *http.Response, attempt int) time.Duration {
	asked := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(asked); err == nil {
		return time.Until(at)
	}
	return wait.Jitter(firstPause<<attempt, 0.25)
}

// replyLimit travels in a look-up's context, so that it holds across redirects.
type replyLimit struct {
	remaining int64
	exceeded  error
}

// withLimits returns the context for one look-up: with a deadline, and a limit on the size of each reply.
func (r repositoryClient) withLimits(
	ctx context.Context, maxBytes int64, exceeded error,
) (context.Context, context.CancelFunc) {
	ctx = context.WithValue(ctx, replyLimit{}, replyLimit{remaining: maxBytes, exceeded: exceeded})
	return context.WithTimeout(ctx, r.client.options.Timeout)
}

type limitedBody struct {
	io.ReadCloser
	replyLimit
}

func (b *limitedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.remaining -= int64(n)
	if b.remaining < 0 {
		return 0, b.exceeded
	}
	return n, err
}
