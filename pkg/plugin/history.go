package plugin

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/history"
)

type historyFlags struct {
	commonFlags
	id string
}

func newHistoryCommand(env environment) *cobra.Command {
	f := &historyFlags{}
	command := &cobra.Command{
		Use:   "history [--run ID] [TYPE/NAME... | -l LABELS]",
		Short: "List who changed which images, and what became of that",
		Long: `List the runs that have changed images, the newest first. Each workload keeps a
record of its own last ten. It never writes.`,
		Example: `  # See what has happened in this namespace
  kubectl deploy history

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
	completeFlag(command, "run", completeRuns(env))
	return command
}

func (f *historyFlags) run(env environment, command *cobra.Command, args []string) error {
	f.dryRun = "none" // Its plans have no changes to preview.
	f.selectAllByDefault(args)
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	view := history.MovesView
	if f.id == "" {
		view = history.RunsView(time.Now())
	}
	newVerb := func(fleet.Member) run.Verb[history.Details] { return history.Verb(s.selection, f.id) }
	return execute(command.Context(), s, newVerb, view)
}
