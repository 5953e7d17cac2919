package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/programs"
)

const (
	startTimeout = 2 * time.Minute
	// The API server gives open requests a minute when it stops, and envtest alone would wait for 20 seconds.
	stopTimeout = 2 * time.Minute
)

// controlPlane is the real etcd, API server and controller manager.
type controlPlane struct {
	reaper      *reaper
	environment *envtest.Environment
	controllers *exec.Cmd
	egress      net.Listener
	// config reaches the API server directly, as an administrator. token is an administrator's too.
	config *rest.Config
	token  string
}

func (c *controlPlane) start(
	set programs.Set, crds []*apiextensionsv1.CustomResourceDefinition, network http.Handler,
) error {
	dir := c.reaper.dir
	etcd, etcdErr := c.reaper.guard(set.Etcd)
	apiServer, apiServerErr := c.reaper.guard(set.APIServer)
	c.token = rand.Text()
	tokens := filepath.Join(dir, "tokens.csv")
	data := filepath.Join(dir, "etcd")
	certs := filepath.Join(dir, "certs")
	egress, egressErr := c.serveEgress(network)
	err := errors.Join(etcdErr, apiServerErr, egressErr, os.Mkdir(data, 0o700), os.Mkdir(certs, 0o700),
		os.WriteFile(tokens, []byte(c.token+",admin,admin,system:masters\n"), 0o600))
	if err != nil {
		return err
	}
	c.environment = &envtest.Environment{
		UseExistingCluster:       ptr.To(false), // Whatever the environment says, never the user's cluster.
		CRDs:                     crds,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: startTimeout},
		ControlPlaneStartTimeout: startTimeout,
		ControlPlaneStopTimeout:  stopTimeout,
		ControlPlane: envtest.ControlPlane{
			Etcd:        &envtest.Etcd{Path: etcd, DataDir: data},
			APIServer:   &envtest.APIServer{Path: apiServer, CertDir: certs},
			KubectlPath: set.Kubectl,
		},
	}
	c.environment.ControlPlane.APIServer.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("service-cluster-ip-range", "10.96.0.0/16").
		Set("egress-selector-config-file", egress).
		Set("token-auth-file", tokens).
		Set("shutdown-watch-termination-grace-period", "1s").
		Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement"). // As OpenShift does.
		Append("disable-admission-plugins", "TaintNodesByCondition")
	if c.config, err = c.environment.Start(); err != nil {
		return fmt.Errorf("starting etcd and kube-apiserver: %w", err)
	}
	c.config.QPS = -1
	c.config.WarningHandler = rest.NoWarnings{}
	return nil
}

// startControllers returns once the controllers are at work.
func (c *controlPlane) startControllers(ctx context.Context, program string, client kubernetes.Interface) error {
	kubeconfig := filepath.Join(c.reaper.dir, "controllers.kubeconfig")
	logFile := filepath.Join(c.reaper.dir, "controllers.log")
	guarded, guardErr := c.reaper.guard(program)
	log, logErr := os.Create(logFile)
	if err := errors.Join(guardErr, logErr, os.WriteFile(kubeconfig, c.environment.KubeConfig, 0o600)); err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	c.controllers = exec.Command(guarded, "--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=500", "--kube-api-burst=1000", "--flex-volume-plugin-dir="+c.reaper.dir,
		// The simulated node sends no heartbeats.
		"--controllers=*,-node-lifecycle-controller")
	c.controllers.Stderr = log
	c.controllers.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := c.controllers.Start(); err != nil {
		return err
	}
	working := func(ctx context.Context) (bool, error) {
		_, accountErr := client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{})
		edit, roleErr := client.RbacV1().ClusterRoles().Get(ctx, "edit", metav1.GetOptions{})
		return accountErr == nil && roleErr == nil && len(edit.Rules) > 0, nil
	}
	if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, working); err != nil {
		output, _ := os.ReadFile(logFile)
		return fmt.Errorf("starting kube-controller-manager: %w\n%s", err, output)
	}
	return nil
}

func (c *controlPlane) stop() error {
	if c.controllers != nil && c.controllers.Process != nil {
		_ = c.controllers.Process.Kill()
		_ = c.controllers.Wait() // It reports the kill.
	}
	var err error
	if c.environment != nil {
		// The CRDs go with etcd's files; there is nothing to uninstall.
		err = c.environment.ControlPlane.Stop()
	}
	if c.egress != nil {
		_ = c.egress.Close()
	}
	if err == nil {
		err = c.reaper.forget()
	}
	return errors.Join(err, c.reaper.release())
}
