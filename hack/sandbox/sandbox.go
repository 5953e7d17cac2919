// Package sandbox runs a throw-away cluster on loopback: real etcd, kube-apiserver and
// kube-controller-manager, with a simulated node, registries, and a proxy that can inject faults.
package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/node"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/openshift"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/programs"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// Options says what a sandbox leaves out.
type Options struct {
	// Plain leaves out every custom resource.
	Plain bool
	// NoControllers leaves out the controller manager, the node and the OpenShift stand-in's controller.
	NoControllers bool
	// Log is told of slow steps, such as installing the programs.
	Log io.Writer
}

// Sandbox is a running cluster. Its clients are an administrator's, and bypass the proxies.
type Sandbox struct {
	// Dir is removed when the sandbox stops. Its bin directory holds kubectl.
	Dir     string
	Client  kubernetes.Interface
	Dynamic dynamic.Interface

	controlPlane controlPlane
	openShift    *openshift.StandIn
	network      node.Network
	prometheus   func() (string, error)
	registries   sync.Map
	cancel       context.CancelFunc
	running      sync.WaitGroup
}

var silenceLibraries = sync.OnceFunc(func() {
	runtimelog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
})

// Start returns a sandbox that is ready for use. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	silenceLibraries()
	if options.Log == nil {
		options.Log = os.Stderr
	}
	set, err := programs.Find(ctx, options.Log)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{cancel: func() {}}
	s.prometheus = func() (string, error) { return "", errors.New("this sandbox has no node to scrape") }
	if s.Dir, err = os.MkdirTemp("", "kubectl-deploy-sandbox-"); err != nil {
		return nil, err
	}
	if s.controlPlane.reaper, err = startReaper(s.Dir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.Dir))
	}
	if err := s.start(ctx, set, options); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Sandbox) start(ctx context.Context, set programs.Set, options Options) error {
	crds, err := loadCRDs(options)
	if err != nil {
		return err
	}
	if err := os.Mkdir(s.Bin(), 0o755); err != nil {
		return err
	}
	for name, program := range map[string]string{"kubectl": set.Kubectl, "helm": set.Helm} {
		if err := os.Symlink(program, filepath.Join(s.Bin(), name)); err != nil {
			return err
		}
	}
	if err := s.controlPlane.start(set, crds, &s.network); err != nil {
		return err
	}
	s.Client = kubernetes.NewForConfigOrDie(s.Config())
	s.Dynamic = dynamic.NewForConfigOrDie(s.Config())
	s.openShift = openshift.New(s.Client, s.Dynamic)
	if options.NoControllers {
		return nil
	}
	var lifetime context.Context
	lifetime, s.cancel = context.WithCancel(context.Background())
	s.prometheus = sync.OnceValues(func() (string, error) { return s.startPrometheus(lifetime, options) })
	if err := node.Register(ctx, s.Client); err != nil {
		return err
	}
	s.running.Go(func() { node.Run(lifetime, s.Client, &s.network, s.pull) })
	if !options.Plain {
		s.running.Go(func() { s.openShift.Run(lifetime) })
	}
	return s.controlPlane.startControllers(ctx, set.ControllerManager, s.Client)
}

// Stop ends every process and removes every file of the sandbox.
func (s *Sandbox) Stop() error {
	s.cancel()
	s.running.Wait()
	return s.controlPlane.stop()
}

// RestartAPIServer stops the API server, and returns once a new one is ready at the same address.
func (s *Sandbox) RestartAPIServer(ctx context.Context) error {
	server := s.controlPlane.environment.ControlPlane.APIServer
	if err := server.Stop(); err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	ready := func(ctx context.Context) (bool, error) {
		return s.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() == nil, nil
	}
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, ready)
}

// Bin returns the directory to put first on PATH.
func (s *Sandbox) Bin() string { return filepath.Join(s.Dir, "bin") }

// Config returns an administrator's direct connection to the API server.
func (s *Sandbox) Config() *rest.Config { return rest.CopyConfig(s.controlPlane.config) }

// NewRegistry starts a registry that the node can pull from. The caller closes it.
func (s *Sandbox) NewRegistry(options registry.Options) *registry.Registry {
	started := registry.Start(options)
	s.PullFrom(started)
	return started
}

// PullFrom lets the node pull from a registry, which may be another sandbox's.
func (s *Sandbox) PullFrom(images *registry.Registry) { s.registries.Store(images.Host, images) }

// pull serves the node. It knows only the sandbox's own registries, and so never reaches outside.
func (s *Sandbox) pull(image string) (registry.Pulled, error) {
	host, _, _ := strings.Cut(image, "/")
	if known, found := s.registries.Load(host); found {
		return known.(*registry.Registry).Pull(image)
	}
	return registry.Pulled{}, registry.Unreachable(image)
}

// NewProxy starts a proxy, and writes a kubeconfig that goes through it as an administrator. The caller closes it.
func (s *Sandbox) NewProxy(kubeconfig, namespace string) (*proxy.Proxy, error) {
	// The proxy adds no credentials of its own, so the API server judges the caller's.
	started, err := proxy.Start(rest.AnonymousClientConfig(s.Config()), s.openShift.Wrap)
	if err != nil {
		return nil, err
	}
	err = clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			"sandbox": {Server: started.URL, CertificateAuthorityData: started.CertificatePEM},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"admin": {Token: s.controlPlane.token}},
		Contexts: map[string]*clientcmdapi.Context{
			"sandbox": {Cluster: "sandbox", AuthInfo: "admin", Namespace: namespace},
		},
		CurrentContext: "sandbox",
	}, kubeconfig)
	if err != nil {
		started.Close()
		return nil, err
	}
	return started, nil
}
