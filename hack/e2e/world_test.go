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

// world is one test's own part of a sandbox: a namespace, a proxy, a registry and a home directory.
type world struct {
	box        *sandbox.Sandbox
	home       string
	namespace  string
	proxy      *proxy.Proxy
	registry   *registry.Registry
	registries map[string]*registry.Registry
	pushes     int
	hold       *hold
	daemons    map[string]*exec.Cmd
}

type worldKey struct{}

func newWorld(box *sandbox.Sandbox, home string) (*world, error) {
	namespace, err := box.Client.CoreV1().Namespaces().Create(context.Background(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	w := &world{daemons: map[string]*exec.Cmd{}, box: box, home: home, namespace: namespace.Name, registry: box.NewRegistry(registry.Options{})}
	w.registries = map[string]*registry.Registry{w.registry.Host: w.registry}
	w.proxy, err = box.NewProxy(filepath.Join(home, "kubeconfig"), w.namespace)
	return w, err
}

// environment hides the user's own kubeconfig and Docker config, and sends any
// request for a host beyond loopback to a closed port.
func (w *world) environment() []string {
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

func (w *world) close() {
	if w.hold != nil {
		w.hold.release()
	}
	w.proxy.Close()
	for _, started := range w.registries {
		started.Close()
	}
}
