package plugin

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/status"
)

type statusFlags struct {
	commonFlags
	registry registryFlags
}

func newStatusCommand(env environment) *cobra.Command {
	f := &statusFlags{}
	command := &cobra.Command{
		Use:   "status [TYPE/NAME... | -l LABELS]",
		Short: "Show on one page what the other verbs would act on",
		Long: `Show the workloads, exposed Jobs, ailing Triggers and withdrawn plans of a
namespace, and the commands that would act on them. It never writes.`,
		Example: `  # Look over a namespace
  kubectl deploy status -n shop

  # Look at one workload
  kubectl deploy status deploy/cart

  # Fail a CI job when anything has drifted
  kubectl deploy status -A --exit-code -o report`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
		ValidArgsFunction: completeObjects(env, rollout.Types...),
	}
	f.addToReadOnly(command)
	f.registry.addTo(command.Flags(), 4*time.Second)
	command.Flags().BoolVar(&f.registry.none, "no-registry", false, "Ask no registry")
	return command
}

func (f *statusFlags) run(env environment, command *cobra.Command, args []string) error {
	answers, err := f.registry.toAnswers()
	if err != nil {
		return err
	}
	f.dryRun = "client"
	f.selectAllByDefault(args)
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	ctx := command.Context()
	page, err := survey(ctx, s, status.Survey{Options: s.Options, Selection: s.selection, Answers: answers})
	if err != nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	s.printer.General(page.Findings)
	page.Results = withCommandsFor(s.context, page.Results)
	switch {
	case !s.printer.Tabular():
		err = render.Results(s.printer, status.View, page.Results, page.Findings...)
	case len(page.Results) == 0:
		s.sayNothingFound(page.Findings, 0, nil)
	default:
		err = statusPage{printer: s.printer, flags: command.Flags(), search: s.selection}.print(page.Results)
	}
	return cmp.Or(err, statusOf(ctx, page.Results, page.Findings, s.exitCode), unmet(s, status.View, page.Results))
}

func survey(ctx context.Context, s *session, survey status.Survey) (fleet.Outcome[status.Data], error) {
	if s.spansContexts() {
		return survey.RunIn(ctx, s.groups[0]), nil
	}
	return survey.Run(ctx)
}
