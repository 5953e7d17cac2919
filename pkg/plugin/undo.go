package plugin

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/undo"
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
back as rejected. A container that has been changed since is left alone, and so
is whatever another tool has changed: undo then gives that tool's own way back.

Without --run, named workloads each take back their own last change. With no
name either, it shows the last run and asks. Elsewhere than on a terminal, that
needs --yes.`,
		Example: `  # Take back the last run in this namespace
  kubectl deploy undo --wait

  # Take back one workload's last change
  kubectl deploy undo deploy/web

  # Take back a run that kubectl deploy history has listed
  kubectl deploy undo --run k7x2m9qd --reason 'checkout errors'`,
		SuggestFor: []string{"rollback", "roll-back", "revert"},
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
		ValidArgsFunction: completeObjects(env, rollout.Types...),
	}
	f.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.request.Run, "run", "", "The `ID` of the run to take back")
	flags.BoolVarP(&f.yes, "yes", "y", false, "Take back the last run without asking")
	flags.BoolVar(&f.request.Force, "force", false, "Go back to an image that the registry no longer has")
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
	f.request.Choice = undo.ChoiceOf(f.request.Run, s.selection)
	ctx, lastRun := command.Context(), f.request.Choice == undo.LastRun
	f.request.RollsBack = f.shipping.OnFailure != rollout.KeepFailed
	if lastRun && s.spansContexts() {
		if f.request.Run, err = findLastRun(ctx, s); err != nil {
			return err
		}
	}
	newVerb := func(fleet.Member) rollout.Verb { return undo.Verb(s.selection, answers, f.request) }
	call := shipment{session: s, options: f.shipping, newVerb: newVerb, view: moves.FromToView, goesBack: true}
	if lastRun && !f.yes {
		call.confirmation = undo.Confirmation
	}
	return call.ship(ctx)
}

// findLastRun looks in all contexts, as each would otherwise take back a last run of its own.
func findLastRun(ctx context.Context, s *session) (string, error) {
	var last undo.Latest
	visit := func(member fleet.Member, found []cluster.Target) {
		last.Visit(ctx, member.Client.NewReader(cluster.NewScope(found, nil)), found)
	}
	if err := fleet.Survey(ctx, slices.Concat(s.groups...), rollout.Workloads(s.selection), visit); err != nil {
		return "", fmt.Errorf("cannot tell which run was the last, so give --run: %w", err)
	}
	id, err := last.Run()
	if id == "" && err == nil {
		err = rollout.NoSuchRun("", nil)
	}
	return id, err
}
