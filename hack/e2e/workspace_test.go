package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// workspace is one test's own part of a sandbox: a namespace, a proxy, a registry and a home directory.
type workspace struct {
	box       *sandbox.Sandbox
	home      string
	namespace string
	proxy     *proxy.Proxy
	// contexts holds the proxy of each further context.
	contexts   map[string]*proxy.Proxy
	registry   *registry.Registry
	registries map[string]*registry.Registry
	pushes     int
	// pushedForTrials is the digest of app:1 in the fault suite.
	pushedForTrials string
	hold            *hold
	daemons         map[string]*exec.Cmd
}

type workspaceKey struct{}

func newWorkspace(box *sandbox.Sandbox, home string) (*workspace, error) {
	namespace, err := newNamespace(box, "test-")
	if err != nil {
		return nil, err
	}
	images := box.NewRegistry(registry.Options{})
	w := &workspace{
		box:        box,
		home:       home,
		namespace:  namespace,
		registry:   images,
		registries: map[string]*registry.Registry{images.Host: images},
		contexts:   map[string]*proxy.Proxy{},
		daemons:    map[string]*exec.Cmd{},
	}
	w.proxy, err = box.NewProxy(filepath.Join(home, "kubeconfig"), namespace)
	return w, err
}

// newNamespace creates a namespace whose name starts with prefix, and returns the name.
func newNamespace(box *sandbox.Sandbox, prefix string) (string, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix}}
	created, err := box.Client.CoreV1().Namespaces().Create(context.Background(), namespace, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return created.Name, nil
}

// environment hides the user's own kubeconfig and Docker config, and sends any
// request for a host beyond loopback to a closed port.
func (w *workspace) environment() []string {
	hack, _ := filepath.Abs("..")
	return []string{
		"HACK=" + hack,
		"HOME=" + w.home,
		"KUBECONFIG=" + filepath.Join(w.home, "kubeconfig"),
		"PATH=" + strings.Join([]string{pluginDir, w.box.Bin(), os.Getenv("PATH")}, string(os.PathListSeparator)),
		"HTTP_PROXY=http://127.0.0.1:1", "HTTPS_PROXY=http://127.0.0.1:1",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
		"NS=" + w.namespace,
		"REGISTRY=" + w.registry.Host,
	}
}

func (w *workspace) close() {
	if w.hold != nil {
		w.hold.release()
	}
	w.proxy.Close()
	for _, other := range w.contexts {
		other.Close()
	}
	for _, started := range w.registries {
		started.Close()
	}
}
