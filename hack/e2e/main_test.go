package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
)

var givenPlugin = flag.String("plugin", "", "the absolute path of a binary to test, in place of building one")

// pluginDir holds the plugin under test.
var pluginDir string

// full is the sandbox that most tests share, each in a namespace of its own.
var full = sharedSandbox(sandbox.Options{})

// sharedSandbox starts a sandbox when it is first asked for, which lasts until all tests have run.
func sharedSandbox(options sandbox.Options) func() (*sandbox.Sandbox, error) {
	return sync.OnceValues(func() (*sandbox.Sandbox, error) {
		box, err := sandbox.Start(context.Background(), options)
		if err == nil {
			cleanupsMu.Lock()
			defer cleanupsMu.Unlock()
			cleanups = append(cleanups, box.Stop)
		}
		return box, err
	})
}

var (
	cleanupsMu sync.Mutex
	cleanups   []func() error
)

func TestMain(m *testing.M) {
	flag.Parse()
	err := installPlugin()
	code := 1
	if err == nil {
		code = m.Run()
	}
	for _, cleanup := range cleanups {
		if failure := cleanup(); failure != nil {
			err = errors.Join(err, fmt.Errorf("cleaning up after all tests: %w", failure))
		}
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "--- FAIL: TestMain\n    %v\n", err)
		code = 1
	}
	os.Exit(code)
}

func installPlugin() (err error) {
	if pluginDir, err = os.MkdirTemp("", "kubectl-deploy-e2e-"); err != nil {
		return err
	}
	cleanups = append(cleanups, func() error { return os.RemoveAll(pluginDir) })
	if *givenPlugin == "" {
		return buildPlugin()
	}
	binary, err := os.ReadFile(*givenPlugin)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(pluginDir, "kubectl-deploy"), binary, 0o755)
}

func buildPlugin() error {
	args := []string{"build", "-o", pluginDir}
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	args = append(args, "../../cmd/kubectl-deploy")
	if output, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("building the plugin: %w\n%s", err, output)
	}
	return nil
}

func fullSandbox(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	box, err := full()
	if err != nil {
		t.Fatal(err)
	}
	return box
}

// ownSandboxes are for the directories whose scripts cannot share the full one.
var ownSandboxes = map[string]sandbox.Options{
	"plain":   {Plain: true},
	"nodes":   {Plain: true},
	"restart": {Plain: true, NoControllers: true},
}

func startSandbox(t *testing.T, options sandbox.Options) *sandbox.Sandbox {
	t.Helper()
	box, err := sandbox.Start(t.Context(), options)
	must(t, err)
	cleanUp(t, box.Stop)
	return box
}

// TestScripts runs each directory of transcripts, on the shared sandbox unless it needs its own.
func TestScripts(t *testing.T) {
	const root = "testdata"
	dirs, err := os.ReadDir(root)
	must(t, err)
	for _, dir := range dirs {
		t.Run(dir.Name(), func(t *testing.T) {
			t.Parallel()
			if options, own := ownSandboxes[dir.Name()]; own {
				runScripts(t, startSandbox(t, options), filepath.Join(root, dir.Name()))
			} else {
				runScripts(t, fullSandbox(t), filepath.Join(root, dir.Name()))
			}
		})
	}
}

func runScripts(t *testing.T, box *sandbox.Sandbox, dir string) {
	testscript.Run(t, testscript.Params{
		Dir:  dir,
		Cmds: commands,
		Setup: func(env *testscript.Env) error {
			w, err := newWorkspace(box, env.WorkDir)
			if err != nil {
				return err
			}
			env.Defer(w.close)
			env.Values[workspaceKey{}] = w
			env.Vars = append(env.Vars, w.environment()...)
			return nil
		},
	})
}
