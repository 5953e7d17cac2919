// Package programs finds or installs the real Kubernetes programs that the sandbox runs.
package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// The versions that are installed. They are known to work together.
const (
	kubernetesVersion = "1.34.3"
	etcdVersion       = "3.4.16"
	helmVersion       = "4.2.0"
)

// Setting names the variable that holds a directory with all the programs.
const Setting = "SANDBOX_BIN"

// Set holds the path of each program.
type Set struct {
	Etcd, APIServer, ControllerManager, Kubectl, Helm string
}

// Find returns the programs from Setting, from PATH, or from the user's cache, where it installs them if need be.
func Find(ctx context.Context, log io.Writer) (Set, error) {
	if dir := os.Getenv(Setting); dir != "" {
		set, err := locate(dir)
		if err != nil {
			return Set{}, fmt.Errorf("%s is set, but %w", Setting, err)
		}
		return set, nil
	}
	if set, err := locate(""); err == nil {
		return set, nil
	}
	bin, err := bundle{
		dir:   "kubernetes-" + kubernetesVersion + "-helm-" + helmVersion,
		title: fmt.Sprintf("Kubernetes %s, etcd %s and Helm %s", kubernetesVersion, etcdVersion, helmVersion),
		packages: []string{
			"kubernetes-server=" + kubernetesVersion, "kubernetes-client=" + kubernetesVersion, "etcd=" + etcdVersion,
			"kubernetes-helm=" + helmVersion,
		},
		download: officialReleases.download,
	}.installOnce(ctx, log)
	if err != nil {
		return Set{}, fmt.Errorf("cannot install etcd, kube-apiserver, kube-controller-manager, kubectl and helm "+
			"(put them on PATH, or in a directory named by %s): %w", Setting, err)
	}
	return locate(bin)
}

// locate looks in dir, or on PATH if dir is empty.
func locate(dir string) (Set, error) {
	var missing []error
	find := func(name string) string {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			missing = append(missing, fmt.Errorf("%s is missing", filepath.Join(dir, name)))
		}
		path, _ = filepath.Abs(path)
		return path
	}
	set := Set{
		Etcd:              find("etcd"),
		APIServer:         find("kube-apiserver"),
		ControllerManager: find("kube-controller-manager"),
		Kubectl:           find("kubectl"),
		Helm:              find("helm"),
	}
	return set, errors.Join(missing...)
}

// bundle is a set of programs that are installed together.
type bundle struct {
	// dir is its name in the user's cache.
	dir, title string
	// packages are conda-forge's. Without a conda, download fetches the projects' own releases.
	packages []string
	download func(ctx context.Context, dir, arch string) error
}

// installOnce returns the directory that has the programs.
func (b bundle) installOnce(ctx context.Context, log io.Writer) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "kubectl-deploy", b.dir)
	return filepath.Join(dir, "bin"), b.installUnlessComplete(ctx, dir, log)
}

// installUnlessComplete holds a lock, as the test packages start side by side.
func (b bundle) installUnlessComplete(ctx context.Context, dir string, log io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock, err := os.Create(dir + ".lock")
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	complete := filepath.Join(dir, "complete")
	if _, err := os.Stat(complete); err == nil {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(log, "Installing %s in %s\n", b.title, dir)
	if err := b.install(ctx, dir); err != nil {
		return err
	}
	return os.WriteFile(complete, nil, 0o644)
}

func (b bundle) install(ctx context.Context, dir string) error {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		installer, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		args := []string{
			"create",
			"--yes",
			"--quiet",
			"--prefix",
			dir,
			"--override-channels",
			"--channel",
			"conda-forge",
		}
		output, err := exec.CommandContext(ctx, installer, append(args, b.packages...)...).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%s: %w\n%s", name, err, output)
		}
		return nil
	}
	if runtime.GOOS != "linux" {
		return errors.New("releases are downloaded only for Linux, and there is no micromamba, mamba or conda")
	}
	return b.download(ctx, filepath.Join(dir, "bin"), runtime.GOARCH)
}
