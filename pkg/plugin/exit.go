package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// exitStatus ends a command whose output has already said everything.
type exitStatus int

const (
	exitFailed      exitStatus = 1
	exitPending     exitStatus = 2
	exitInterrupted exitStatus = 130
	// exitBrokenPipe is what a shell reports for a process that SIGPIPE has ended.
	exitBrokenPipe exitStatus = 141
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Execute runs a command from [NewCommand], prints its error if there is one, and returns the exit code:
// 0 for success, 1 for any failure, 2 for what --exit-code asks about, and 130 if ctx ended first.
func Execute(ctx context.Context, command *cobra.Command) int {
	err := command.ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, syscall.EPIPE):
		return int(exitBrokenPipe)
	case ctx.Err() != nil:
		command.PrintErrln("error: interrupted")
		return int(exitInterrupted)
	default:
		// cobra indents the verbs that it suggests with a tab, which would be spelt out.
		message := strings.ReplaceAll(strings.TrimSpace(cluster.Explain(err)), "\n\t", "\n  ")
		command.PrintErrln("error: " + render.EscapeLines(message))
		if render.UnderGitHubActions() {
			render.Annotate(command.ErrOrStderr(), "kubectl deploy", render.EscapeLines(message))
		}
		return int(exitFailed)
	}
}

// statusOf turns results into the command's error, or nil for success.
func statusOf[D any](
	ctx context.Context, results []reconcile.Result[D], general []reconcile.Finding, exitCode bool,
) error {
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if _, broken := reconcile.FirstError(general); broken {
		return exitFailed
	}
	pending := slices.ContainsFunc(general, run.IsAbsence)
	for _, result := range results {
		if result.Outcome == reconcile.Failed {
			return exitFailed
		}
		_, broken := reconcile.FirstError(result.Findings)
		pending = pending || broken || result.Outcome == reconcile.Planned
	}
	if pending && exitCode {
		return exitPending
	}
	return nil
}
