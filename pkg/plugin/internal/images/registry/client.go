// Package registry asks container registries what their tags point to.
package registry

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// Options configures a Client.
type Options struct {
	// Insecure lists the hosts that may use plain HTTP or a certificate that does not verify.
	Insecure []string
	// CAFiles hold certificate authorities to trust beside the system's.
	CAFiles []string
	// Timeout bounds each look-up or page of tags, retries included, and each run of a credential helper.
	Timeout   time.Duration
	UserAgent string
	// Keychain holds the user's own credentials, which are tried after the pod's.
	Keychain []AuthFile
	// Mirrors are asked in place of the registries that they stand for, with their own credentials.
	Mirrors image.Mirrors
}

// Client looks things up once per reference and credential. Make a new one to see newer answers.
type Client struct {
	options    Options
	transports transports
	// answered and timedOut hold the hosts that have, and have not, answered in time.
	answered, timedOut sync.Map

	logins    concurrent.Memo[request, http.RoundTripper]
	own       concurrent.Memo[ownRequest, authn.AuthConfig]
	helpers   concurrent.Memo[credentialHelper, authn.AuthConfig]
	manifests concurrent.Memo[request, Manifest]
	documents concurrent.Memo[request, Document]
	blobs     concurrent.Memo[request, []byte]
	referrers concurrent.Memo[request, []v1.Descriptor]
	tags      concurrent.Memo[request, []string]
}

// request keys an answer. The credential is part of it, so that an answer reaches only those who could have got it.
type request struct {
	reference string
	secret    authn.AuthConfig
}

// NewClient returns a Client that knows nothing yet.
func NewClient(options Options) (*Client, error) {
	transports, err := newTransports(options)
	if err != nil {
		return nil, err
	}
	return &Client{options: options, transports: transports}, nil
}

// Renewed returns a Client that shares c's connections, and none of its answers.
func (c *Client) Renewed() *Client { return &Client{options: c.options, transports: c.transports} }

// Session is a Client that acts for one workload.
type Session struct {
	client  *Client
	keyring Keyring
}

// For returns a Session that tries the workload's pull secrets first.
func (c *Client) For(keyring Keyring) Session { return Session{client: c, keyring: keyring} }

// repositoryClient reaches one repository with one credential.
type repositoryClient struct {
	client     *Client
	repository name.Repository
	secret     authn.AuthConfig
}

func (r repositoryClient) request(suffix string) request {
	return request{reference: r.repository.Name() + suffix, secret: r.secret}
}

// login returns a transport that has been through the registry's challenge.
func (r repositoryClient) login(ctx context.Context) (http.RoundTripper, error) {
	return r.client.logins.Do(r.request(""), func() (http.RoundTripper, error) {
		authenticator := authn.Anonymous
		if r.secret != (authn.AuthConfig{}) {
			authenticator = authn.FromConfig(r.secret)
		}
		scopes := []string{r.repository.Scope(transport.PullScope)}
		base := r.client.transports.to(r.repository.RegistryStr())
		return transport.NewWithContext(ctx, r.repository.Registry, authenticator, base, scopes)
	})
}

// withCredentials runs call with each credential in turn, until one is accepted.
func withCredentials[T any](
	ctx context.Context, s Session, ref image.Reference, call func(repositoryClient) (T, error),
) (T, error) {
	var none T
	ref, _ = s.client.options.Mirrors.Locate(ref)
	repository, err := s.client.repository(ref)
	if err != nil {
		return none, &Error{Code: code.RegistryReplyRefused, Message: err.Error()}
	}
	var failure *Error
	var tried []string
	for credential := range s.credentials(ctx, repository) {
		tried = append(tried, credential.source)
		if credential.unusable {
			continue
		}
		client := repositoryClient{client: s.client, repository: repository, secret: credential.secret}
		answer, err := callUnlessUnresponsive(client, call)
		if err == nil {
			return answer, nil
		}
		// Some registries hide a private repository behind 404, so that too moves on to the next credential.
		latest := classify(err, ref, repository.RegistryStr())
		if latest.Code != code.RegistryDenied && latest.Code != code.UnknownTag {
			return none, latest
		}
		if failure == nil || failure.Code == code.RegistryDenied {
			failure = latest
		}
	}
	return none, failure.afterTrying(slices.Concat(s.keyring.Problems, tried))
}

// callUnlessUnresponsive fails at once for a registry that has timed out and never answered,
// so that a run does not wait out the timeout for each of its images.
func callUnlessUnresponsive[T any](r repositoryClient, call func(repositoryClient) (T, error)) (answer T, err error) {
	host := r.repository.RegistryStr()
	_, answered := r.client.answered.Load(host)
	if _, timedOut := r.client.timedOut.Load(host); timedOut && !answered {
		return answer, context.DeadlineExceeded
	}
	answer, err = call(r)
	if errors.Is(err, context.DeadlineExceeded) {
		r.client.timedOut.Store(host, true)
	} else {
		r.client.answered.Store(host, true)
	}
	return answer, err
}

func (c *Client) repository(ref image.Reference) (name.Repository, error) {
	repository, err := name.NewRepository(ref.Repository)
	if err == nil && c.transports.allowsHTTP(repository.RegistryStr()) {
		return name.NewRepository(ref.Repository, name.Insecure)
	}
	return repository, err
}

// credentials yields what the kubelet would try, then the user's own. The user's
// are fetched only if they are reached, as a helper can be slow or ask for a password.
func (s Session) credentials(ctx context.Context, repository name.Repository) func(func(credential) bool) {
	return func(yield func(credential) bool) {
		matches := s.keyring.match(repository)
		for _, match := range matches {
			if !yield(match) {
				return
			}
		}
		for _, file := range s.client.options.Keychain {
			if own := s.client.ownCredential(ctx, file, repository); own.source != "" && !yield(own) {
				return
			}
		}
		if len(matches) == 0 {
			yield(credential{source: "anonymous access"})
		}
	}
}
