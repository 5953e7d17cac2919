package check

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

const (
	// maxOutputBytes is how much of the end of a command's output is kept.
	maxOutputBytes = 64 << 10
	// stopGrace is how long a command may take to end once it is interrupted, or its children to close its output.
	stopGrace = 2 * time.Second
	// cannotRun is the lowest of the exit codes by which a shell says that a program did not start, or was killed.
	cannotRun = 126
	// killedByLastSignal is the highest of them. Above it are programs' own, such as 255.
	killedByLastSignal = 128 + 31
)

// commandTurn lets one command run at a time, as few test suites can run beside themselves.
var commandTurn = make(chan struct{}, 1)

func (r *Runner) runCommand(ctx context.Context, c Check, subject Subject) Result {
	result, program := c.result(), c.Command[0]
	select {
	case commandTurn <- struct{}{}:
		defer func() { <-commandTurn }()
	case <-ctx.Done():
		return result.because(Unknown, "%s has not had its turn", program)
	}
	var output tail
	command := exec.CommandContext(ctx, program, c.Command[1:]...)
	command.Env = append(os.Environ(), r.environment(subject)...)
	command.Stdout, command.Stderr = &output, &output
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = stopGrace
	err := command.Run()
	result.output = evidence.LastLines(string(output), r.LogLines)
	switch exitCode := command.ProcessState.ExitCode(); {
	case ctx.Err() != nil:
		return result.because(Unknown, "%s has not ended", program)
	case exitCode == 0:
		result.output = nil
		return result.because(Passed, "%s has exited with 0", program)
	case !errors.As(err, new(*exec.ExitError)), exitCode < 0, exitCode >= cannotRun && exitCode <= killedByLastSignal:
		return result.because(Unknown, "%s did not run to its end: %s", program, err)
	default:
		return result.because(Failed, "%s has exited with %d", program, exitCode)
	}
}

func (r *Runner) environment(subject Subject) []string {
	var pods []string
	for _, pod := range subject.Pods {
		pods = append(pods, pod.Name)
	}
	return []string{
		"KUBECTL_DEPLOY_CONTEXT=" + r.context,
		"KUBECTL_DEPLOY_NAMESPACE=" + subject.Workload.Namespace,
		"KUBECTL_DEPLOY_WORKLOAD=" + subject.Workload.String(),
		"KUBECTL_DEPLOY_PODS=" + strings.Join(pods, " "),
	}
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(more []byte) (int, error) {
	*t = append(*t, more...)
	*t = (*t)[max(len(*t)-maxOutputBytes, 0):]
	return len(more), nil
}
