package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
)

// start NAME VERB ARGS... runs the plugin in the background, with its output in NAME.log.
// It runs as the verb's shipped service account, with no other rights.
func start(ts *testscript.TestScript, _ bool, args []string) {
	w := workspaceOf(ts)
	shippedRoles(ts, false, nil)
	log, err := os.Create(ts.MkAbs(args[0] + ".log"))
	ts.Check(err)
	daemon := w.plugin(append(args[1:], "--as=system:serviceaccount:kubectl-deploy:"+args[1])...)
	daemon.Stdout, daemon.Stderr = log, log
	ts.Check(daemon.Start())
	w.daemons[args[0]] = daemon
	ts.Defer(func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
		_ = log.Close()
	})
}

// terminate NAME sends SIGTERM, which must end the plugin with exit code 0.
// It cannot be called stop: that is testscript's own command, which ends a script and lets it pass.
func terminate(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(workspaceOf(ts).daemons[args[0]].Process.Signal(syscall.SIGTERM))
	ends(ts, false, args)
}

// ends NAME waits for the plugin to end with exit code 0.
func ends(ts *testscript.TestScript, _ bool, args []string) {
	daemon := workspaceOf(ts).daemons[args[0]]
	defer time.AfterFunc(2*time.Minute, func() { _ = daemon.Process.Kill() }).Stop()
	if err := daemon.Wait(); err != nil {
		ts.Fatalf("%v:\n%s", err, ts.ReadFile(args[0]+".log"))
	}
}

// logged NAME PATTERN waits for a line of the log, and sets $MATCH to the pattern's last group.
func logged(ts *testscript.TestScript, _ bool, args []string) {
	await(ts, func() error {
		text := ts.ReadFile(args[0] + ".log")
		groups := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(text)
		if groups == nil {
			return fmt.Errorf("no match for %q in:\n%s", args[1], text)
		}
		ts.Setenv("MATCH", groups[len(groups)-1])
		return nil
	})
}

// fetch URL prints a page. Negated, nothing may answer.
func fetch(ts *testscript.TestScript, negated bool, args []string) {
	reply, err := http.Get(args[0])
	if negated && err == nil {
		ts.Fatalf("%s answered", args[0])
	} else if negated {
		return
	}
	ts.Check(err)
	defer func() { _ = reply.Body.Close() }()
	_, err = io.Copy(ts.Stdout(), reply.Body)
	ts.Check(err)
}

var (
	rolesMu      sync.Mutex
	rolesApplied = map[*sandbox.Sandbox]bool{}
)

// shipped-roles applies hack/deploy/base, once per sandbox.
func shippedRoles(ts *testscript.TestScript, _ bool, _ []string) {
	rolesMu.Lock()
	defer rolesMu.Unlock()
	if box := workspaceOf(ts).box; !rolesApplied[box] {
		base := filepath.Join(ts.Getenv("HACK"), "deploy", "base")
		mustKubectl(ts, "apply", "-k", base, "--namespace=kubectl-deploy")
		await(ts, func() error {
			const account = "system:serviceaccount:kubectl-deploy:trigger-status"
			return ts.Exec("kubectl", "auth", "can-i", "create", "events", "--as="+account)
		})
		rolesApplied[box] = true
	}
}

// restart-api-server stops the API server and starts it again.
func restartAPIServer(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(workspaceOf(ts).box.RestartAPIServer(context.Background()))
}

// plugin returns a direct call of the built plugin.
func (w *workspace) plugin(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(pluginDir, "kubectl-deploy"), args...)
	command.Dir = w.home
	command.Env = w.environment()
	return command
}
