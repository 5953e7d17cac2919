package plugin

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/kuberc"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// environment is what every verb shares: the streams and the way to the cluster.
type environment struct {
	genericiooptions.IOStreams
	config *genericclioptions.ConfigFlags
	// root holds the context of the run.
	root *cobra.Command
	// context is set where the kubeconfig's is one of several that a run uses.
	context string
}

// serverWarnings names the context that a warning comes from.
type serverWarnings struct {
	rest.WarningHandler
	context string
}

func (w serverWarnings) HandleWarningHeader(code int, agent, text string) {
	if w.context != "" && text != "" {
		text = "[" + w.context + "] " + text
	}
	w.WarningHandler.HandleWarningHeader(code, agent, render.Escape(text))
}

func (e environment) contexts() ([]string, error) {
	kubeconfig, err := e.config.ToRawKubeConfigLoader().RawConfig()
	return slices.Sorted(maps.Keys(kubeconfig.Contexts)), err
}

func (e environment) connect() (*cluster.Client, error) {
	options := rest.WarningWriterOptions{Deduplicate: true, Color: printers.AllowsColorOutput(e.ErrOut)}
	warnings := serverWarnings{WarningHandler: rest.NewWarningWriter(e.ErrOut, options), context: e.context}
	return cluster.ConnectWith(e.config, userAgent(), warnings, cluster.LoginOptions{
		Policy:      func() (clientcmdapi.PluginPolicy, error) { return kuberc.PluginPolicy(e.ErrOut) },
		Terminal:    printers.IsTerminal(e.In),
		Interrupted: e.root.Context().Done(),
	})
}

// inContext returns the environment of another context of the kubeconfig. It keeps the flags that
// are not about one cluster, and so none of the credentials that were given for that.
func (e environment) inContext(name string) environment {
	given := e.config
	e.config = newConfigFlags()
	e.config.Context, e.context = &name, name
	e.config.KubeConfig, e.config.CacheDir, e.config.Timeout = given.KubeConfig, given.CacheDir, given.Timeout
	e.config.Namespace, e.config.DisableCompression = given.Namespace, given.DisableCompression
	e.config.Impersonate, e.config.ImpersonateUID = given.Impersonate, given.ImpersonateUID
	e.config.ImpersonateGroup, e.config.ImpersonateUserExtra = given.ImpersonateGroup, given.ImpersonateUserExtra
	return e
}

func newConfigFlags() *genericclioptions.ConfigFlags {
	return genericclioptions.NewConfigFlags(true).WithDiscoveryQPS(50)
}
