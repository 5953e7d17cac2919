package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/outdated"
)

type outdatedFlags struct {
	commonFlags
	registry registryFlags
	request  outdated.Options
	inFiles  bool
}

func newOutdatedCommand(env environment) *cobra.Command {
	f := &outdatedFlags{}
	command := &cobra.Command{
		Use:   "outdated [TYPE/NAME... | -l LABELS | --files PATH...]",
		Short: "List the images in use, and what is newer",
		Long: `For each image in use, show how old it is, whether its tag has moved, and the
newest patch, minor and major version of the same variant. It never writes.`,
		Example: `  # See what is behind in this namespace
  kubectl deploy outdated

  # Look at the files of a repository, with no cluster
  kubectl deploy outdated --files .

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
	flags.BoolVar(&f.inFiles, "files", false, "Take the arguments as paths, and look at the images in their files")
	ofClusters := []string{"selector", "all", "all-namespaces", "filename", "kustomize", "contexts", "container"}
	for _, name := range ofClusters {
		command.MarkFlagsMutuallyExclusive("files", name)
	}
	return command
}

func (f *outdatedFlags) run(env environment, command *cobra.Command, args []string) error {
	answers, err := f.registry.toAnswers()
	if err != nil {
		return err
	}
	f.dryRun = "none" // Its plans have no changes to preview.
	if f.inFiles {
		return f.runOnFiles(command.Context(), env, answers, args)
	}
	f.selectAllByDefault(args)
	s, err := f.toSession(env, args)
	if errors.Is(err, cluster.ErrNoKubeconfig) {
		return fmt.Errorf("%w; --files PATH needs none", err)
	}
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

func (f *outdatedFlags) runOnFiles(
	ctx context.Context,
	env environment,
	answers *lookup.Answers,
	paths []string,
) error {
	output, err := f.outputOptions()
	switch {
	case err != nil:
		return err
	case len(paths) == 0:
		return errors.New("give the files or directories to look at, such as . for this one")
	case output.Objects != nil:
		return errors.New("--files prints no objects; -o takes wide or report")
	case f.concurrency < 1:
		return errors.New("--concurrency must be at least 1")
	}
	f.request.Now, f.request.WithLinks = time.Now(), output.Wide || output.Report
	outcome, err := outdated.InFiles(ctx, paths, answers, f.request, f.concurrency)
	if err != nil {
		return err
	}
	s := &session{printer: render.NewPrinter(env.IOStreams, output), exitCode: f.exitCode}
	s.printer.General(outcome.Findings)
	return conclude(ctx, s, outdated.FilesView(f.request.Now), outcome)
}
