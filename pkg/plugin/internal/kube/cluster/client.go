package cluster

import (
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// defaultRequestTimeout is the API server's own limit, so it ends only requests that hang on the way.
const defaultRequestTimeout = time.Minute

// ErrNoKubeconfig replaces client-go's attempt to reach localhost:8080.
var ErrNoKubeconfig = errors.New(
	"no cluster is configured: set KUBECONFIG, pass --kubeconfig, or choose a context with --context")

// Client is a connection to one cluster.
type Client struct {
	// Namespace is the one from -n, or else from the kubeconfig.
	Namespace string
	// KeepManagedFields stops objects from losing managedFields, their largest part, as they are read.
	KeepManagedFields bool
	// Config is for the libraries that want a client of their own.
	Config *rest.Config

	flags *genericclioptions.ConfigFlags
	// upgrading leaves logins to client-go, as the transport that holds ours cannot upgrade a connection.
	upgrading         *rest.Config
	namespaceExplicit bool
	// connection is the transport beneath authentication, which builders share.
	connection http.RoundTripper
	// authenticated is that with it.
	authenticated http.RoundTripper
	rest          rest.Interface
	dynamic       dynamic.Interface
	// These two have no request timeout, which would end a watch or a log.
	streamingRest rest.Interface
	streaming     dynamic.Interface
	resources     concurrent.Memo[schema.GroupVersion, []metav1.APIResource]
	user          concurrent.Memo[struct{}, string]
	serverBehind  atomic.Int64
}

// Connect prepares a client from the connection flags. It sends no request.
func Connect(flags *genericclioptions.ConfigFlags, userAgent string, warnings rest.WarningHandler) (*Client, error) {
	return ConnectWith(flags, userAgent, warnings, LoginOptions{})
}

// ConnectWith is Connect with a say in how a credential plugin is run. One that may prompt is run at once.
func ConnectWith(
	flags *genericclioptions.ConfigFlags, userAgent string, warnings rest.WarningHandler, options LoginOptions,
) (*Client, error) {
	var loggedIn http.RoundTripper
	flags.WrapConfigFn = func(config *rest.Config) *rest.Config {
		config.UserAgent = userAgent
		config.WarningHandler = warnings
		config.QPS = -1 // --concurrency and the server's own 429s set the pace.
		if config.Timeout == 0 {
			config.Timeout = defaultRequestTimeout
		}
		if loggedIn != nil {
			config.ExecProvider = nil
			config.WrapTransport = func(http.RoundTripper) http.RoundTripper { return loggedIn }
		}
		return config
	}
	config, err := flags.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) || err == nil && isFallback(flags, config) {
		return nil, ErrNoKubeconfig
	}
	if err != nil {
		return nil, err
	}
	if loggedIn, err = newLoginTransport(config, options); err != nil {
		return nil, err
	}
	upgrading := rest.CopyConfig(config)
	config = flags.WrapConfigFn(config)
	client := &Client{flags: flags, Config: config, upgrading: upgrading}
	if client.Namespace, client.namespaceExplicit, err = flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, err
	}
	if err := client.dial(dynamic.ConfigFor(config)); err != nil {
		return nil, err
	}
	return client, nil
}

func (c *Client) dial(config *rest.Config) error {
	config.Wrap(func(connection http.RoundTripper) http.RoundTripper {
		c.connection = serverClock{next: connection, behind: &c.serverBehind}
		return c.connection
	})
	timed, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	if c.rest, err = rest.UnversionedRESTClientForConfigAndClient(config, timed); err != nil {
		return err
	}
	c.dynamic, c.authenticated = dynamic.New(writeOnce{c.rest}), timed.Transport
	c.streamingRest, err = rest.UnversionedRESTClientForConfigAndClient(
		config,
		&http.Client{Transport: timed.Transport},
	)
	c.streaming = dynamic.New(c.streamingRest)
	return err
}

// isFallback reports whether config is what client-go makes up when nothing names a cluster.
func isFallback(flags *genericclioptions.ConfigFlags, config *rest.Config) bool {
	if config.Host != "http://localhost:8080" || flags.APIServer != nil && *flags.APIServer != "" {
		return false
	}
	kubeconfig, err := flags.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return false
	}
	for _, named := range kubeconfig.Clusters {
		if named.Server == config.Host {
			return false
		}
	}
	return true
}

// writeOnce turns off client-go's own retries of writes. After a 5xx the write
// may have happened, and only the engine can tell whether to send it again.
type writeOnce struct{ rest.Interface }

func (w writeOnce) Post() *rest.Request   { return w.Interface.Post().MaxRetries(0) }
func (w writeOnce) Delete() *rest.Request { return w.Interface.Delete().MaxRetries(0) }
func (w writeOnce) Patch(kind types.PatchType) *rest.Request {
	return w.Interface.Patch(kind).MaxRetries(0)
}
