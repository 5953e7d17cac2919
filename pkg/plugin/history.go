package plugin

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/history"
)

type historyFlags struct {
	commonFlags
	id    string
	since time.Duration
}

func newHistoryCommand(env environment) *cobra.Command {
	f := &historyFlags{}
	command := &cobra.Command{
		Use:   "history [--since AGE | --run ID] [TYPE/NAME... | -l LABELS]",
		Short: "List what has changed in workloads, when, and by which tool",
		Long: `List the changes to workloads' pod templates, the newest first: the plugin's own
runs with their verdicts, and what Helm, kubectl or any other tool has changed.
It never prints a variable's value, and never writes.`,
		Example: `  # See what has changed in this namespace in the last two hours
  kubectl deploy history --since 2h

  # See the moves of one run, with whole digests
  kubectl deploy history --run k7x2m9qd -o wide`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
		ValidArgsFunction: completeObjects(env, rollout.Types...),
	}
	f.addToReadOnly(command)
	flags := command.Flags()
	markAs(sharedMark, flags, func() { f.addSelectionFlags(flags) })
	flags.StringVar(&f.id, "run", "", "Show the moves of the run with this `ID`")
	flags.DurationVar(&f.since, "since", 0, "Show only what has changed within this `AGE`, such as 2h")
	completeFlag(command, "run", completeRuns(env))
	return command
}

func (f *historyFlags) run(env environment, command *cobra.Command, args []string) error {
	switch {
	case f.since < 0:
		return errors.New("--since cannot be negative")
	case f.since > 0 && f.id != "":
		return errors.New("--since and --run cannot be combined")
	}
	f.dryRun = "none" // Its plans have no changes to preview.
	f.selectAllByDefault(args)
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	if f.id != "" {
		newVerb := func(fleet.Member) run.Verb[history.Details] { return history.RunVerb(s.selection, f.id) }
		return execute(command.Context(), s, newVerb, history.MovesView)
	}
	var since time.Time
	if f.since > 0 {
		since = time.Now().Add(-f.since)
	}
	newVerb := func(fleet.Member) run.Verb[history.Details] { return history.Verb(s.selection, since) }
	return execute(command.Context(), s, newVerb, history.ChangesView(time.Now()))
}
