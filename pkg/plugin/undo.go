package plugin

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/undo"
)

type undoFlags struct {
	shipFlags
	request undo.Options
	yes     bool
}

func newUndoCommand(env environment) *cobra.Command {
	f := &undoFlags{}
	command := &cobra.Command{
		Use:   "undo [--run ID] [TYPE/NAME... | -l LABELS]",
		Short: "Take a run back on every workload that it changed",
		Long: `Give containers the images that they had before a run, and record what is taken
back as rejected. A container that has been changed since is left alone.

Without --run, named workloads each take back their own last change. With no
name either, it shows the last run and asks. Elsewhere than on a terminal, that
needs --yes.`,
		Example: `  # Take back the last run in this namespace
  kubectl deploy undo --wait

  # Take back one workload's last change
  kubectl deploy undo deploy/web

  # Take back a run that kubectl deploy history has listed
  kubectl deploy undo --run k7x2m9qd --reason 'checkout errors'`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
		ValidArgsFunction: completeObjects(env, ship.Types...),
	}
	f.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.request.Run, "run", "", "The `ID` of the run to take back")
	flags.BoolVarP(&f.yes, "yes", "y", false, "Take back the last run without asking")
	flags.BoolVar(&f.registry.none, "no-registry", false, "Ask no registry what an earlier tag names now")
	completeFlag(command, "run", completeRuns(env))
	return command
}

func (f *undoFlags) run(env environment, command *cobra.Command, args []string) error {
	f.selectAllByDefault(args)
	s, answers, err := f.toShipping(env, command, args)
	if err != nil {
		return err
	}
	f.request.Ask = !f.yes
	return execute(command.Context(), s, undo.Verb(s.selection, answers, f.request, f.shipping), ship.MoveView)
}
