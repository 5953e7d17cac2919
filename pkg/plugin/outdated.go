package plugin

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/outdated"
)

type outdatedFlags struct {
	commonFlags
	registry registryFlags
	request  outdated.Options
}

func newOutdatedCommand(env environment) *cobra.Command {
	f := &outdatedFlags{}
	command := &cobra.Command{
		Use:   "outdated [TYPE/NAME... | -l LABELS]",
		Short: "List the images in use, and what is newer",
		Long: `For each image in use, show how old it is, whether its tag has moved, and the
newest patch, minor and major version of the same variant. It never writes.`,
		Example: `  # See what is behind in this namespace
  kubectl deploy outdated

  # Compare the versions in two clusters
  kubectl deploy outdated --contexts staging,prod

  # Fail a CI job when anything is behind
  kubectl deploy outdated -A --exit-code`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
		ValidArgsFunction: completeObjects(env, rollout.Types...),
	}
	f.addToReadOnly(command)
	flags := command.Flags()
	markAs(sharedMark, flags, func() { f.addSelectionFlags(flags) })
	f.registry.addTo(flags, 30*time.Second)
	addContainerFlag(command, env, &f.request.Containers)
	return command
}

func (f *outdatedFlags) run(env environment, command *cobra.Command, args []string) error {
	answers, err := f.registry.toAnswers()
	if err != nil {
		return err
	}
	f.dryRun = "none" // Its plans have no changes to preview.
	f.selectAllByDefault(args)
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	f.request.Now, f.request.WithLinks = time.Now(), s.printer.Wide || s.printer.Report
	var contexts []string
	for _, member := range slices.Concat(s.groups...) {
		contexts = append(contexts, member.Context)
	}
	view := outdated.View(f.request.Now, contexts, s.selection.AllNamespaces, flagsToRepeat(command.Flags(), "release"))
	newVerb := func(fleet.Member) run.Verb[outdated.Details] { return outdated.Verb(s.selection, answers, f.request) }
	outcome, err := runOnce(command.Context(), s, newVerb, view)
	if err != nil {
		return err
	}
	outdated.MarkRejected(outcome.Results)
	return conclude(command.Context(), s, view, outcome)
}
