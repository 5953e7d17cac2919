package cluster

import (
	"context"
	"net/http"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"
)

// LoginOptions govern the kubeconfig's credential plugin, if it has one.
type LoginOptions struct {
	// Policy, if set, says which plugins may run. It is called only if there is one.
	Policy func() (clientcmdapi.PluginPolicy, error)
	// Terminal is whether a person could answer a prompt.
	Terminal bool
	// Interrupted ends the wait for a plugin, for requests that have no context too.
	Interrupted <-chan struct{}
}

// newLoginTransport returns the one transport that carries the credentials of config's plugin.
// It returns nil if config has no plugin, or has credentials that take its place.
func newLoginTransport(config *rest.Config, options LoginOptions) (http.RoundTripper, error) {
	if config.ExecProvider == nil {
		return nil, nil
	}
	config = rest.CopyConfig(config)
	plugin := config.ExecProvider.DeepCopy()
	config.ExecProvider = plugin
	var err error
	if options.Policy != nil {
		if plugin.PluginPolicy, err = options.Policy(); err != nil {
			return nil, err
		}
	}
	settings, err := config.TransportConfig()
	if err != nil || !settings.HasCertCallback() {
		return nil, err
	}
	l := &login{
		command: plugin.Command,
		// The callback for a client certificate is the only way to run the plugin without a request.
		refresh: func() error {
			_, err := settings.TLS.GetCertHolder.GetCert()
			return err
		},
		// Ending just before the request does keeps the plugin from being taken for a silent cluster.
		timeout:     config.Timeout - config.Timeout/10,
		interrupted: options.Interrupted,
	}
	// Each client adds the layers above this one: logging, impersonation and the user agent.
	var authenticated http.RoundTripper
	settings.Wrap(func(next http.RoundTripper) http.RoundTripper {
		authenticated = next
		return next
	})
	if _, err := transport.New(settings); err != nil {
		return nil, err
	}
	if options.Terminal && plugin.InteractiveMode != clientcmdapi.NeverExecInteractiveMode {
		// A prompt comes before the first request, so that it does not use up that request's time.
		l.timeout = max(l.timeout, promptTimeout)
		l.refresh = inTurn(l.refresh)
		if err := l.ensure(context.Background()); err != nil {
			return nil, err
		}
	}
	return loginTransport{login: l, authenticated: authenticated}, nil
}

type loginTransport struct {
	login         *login
	authenticated http.RoundTripper
}

func (t loginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if err := t.login.ensure(ctx); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	// After a 401, client-go runs the plugin again before it returns, with no regard for the context.
	type result struct {
		reply *http.Response
		err   error
	}
	results := make(chan result)
	go func() {
		reply, err := t.authenticated.RoundTrip(request.Clone(ctx))
		select {
		case results <- result{reply: reply, err: err}:
		case <-ctx.Done():
			if err == nil {
				_ = reply.Body.Close()
			}
		}
	}()
	select {
	case r := <-results:
		return r.reply, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
