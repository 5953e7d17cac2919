package plugin

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/latest"
)

const revisionFormat = "revision"

type rolloutFlags struct {
	shipFlags
	request latest.Options
	track   string
}

func newRolloutLatestCommand(env environment) *cobra.Command {
	f := &rolloutFlags{}
	f.ownFormats = []string{revisionFormat}
	command := &cobra.Command{
		Use:   "rollout-latest (NAME | TYPE/NAME... | --all | -l LABELS)",
		Short: "Roll workloads to the newest image, only if it changed",
		Long: `Ask the registry, or an OpenShift image trigger, what each container should run.
Pin the answer by digest, and roll out only the workloads where it differs.

A container follows its own tag, unless the workload's annotation
track.kubectl-deploy/CONTAINER, or --track, gives it another policy.`,
		Example: `  # See what is behind in this namespace
  kubectl deploy rollout-latest --all --dry-run

  # Pick up a new push of the same tag
  kubectl deploy rollout-latest deploy/web

  # Take the newest patch release, and go back if it does not start
  kubectl deploy rollout-latest deploy/web --track patch --rollback-on-failure

  # Fire a DeploymentConfig's image triggers, manual ones too
  kubectl deploy rollout-latest dc/web --wait`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
	}
	f.addTo(command)
	addContainerFlag(command, env, &f.request.Containers)
	command.ValidArgsFunction = completeObjects(env, rollout.Types...)
	completeValues(command, "track", "digest", "patch", "minor", "major", "off")
	return command
}

func (f *rolloutFlags) addTo(command *cobra.Command) {
	f.addToForward(command)
	f.watch.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.track, "track", "", "The `POLICY` for this run: "+image.PolicyForms)
	flags.BoolVar(&f.request.AllowDowngrade, "allow-downgrade", false,
		"Let a policy choose a tag below the current one")
	flags.BoolVar(&f.request.Pin, "pin", false, "Write the digest even if the pods already run it")
	flags.BoolVar(&f.request.Force, "force", false,
		"Roll out even if nothing changed, or the image was rolled back before or does not look runnable")
	flags.BoolVar(&f.request.Again, "again", false, "Roll out the current images again, without looking anything up")
}

func (f *rolloutFlags) run(env environment, command *cobra.Command, args []string) error {
	if err := f.completeRequest(command); err != nil {
		return err
	}
	s, answers, err := f.toShipping(env, command, args)
	if err != nil {
		return err
	}
	// A preview has no write that an answer could be too old for.
	f.request.Settled = f.shipping.Staged || s.DryRun != reconcile.NoDryRun && s.spansContexts()
	newVerb := func(fleet.Member) rollout.Verb {
		verb := latest.Verb(s.selection, answers, f.request)
		if f.format() == revisionFormat {
			checkContainers := verb.Check
			verb.Check = func(targets []cluster.Target) error {
				return cmp.Or(requireRevisions(targets), checkContainers(targets))
			}
		}
		return verb
	}
	call := shipment{session: s, options: f.shipping, newVerb: newVerb, view: moves.View}
	if f.watch.enabled {
		return call.keepShipping(command.Context(), answers.Forget)
	}
	return call.ship(command.Context())
}

// completeRequest checks the flags, and fills in the options that follow from them.
func (f *rolloutFlags) completeRequest(command *cobra.Command) error {
	if err := f.watch.validate(command, "force", "again"); err != nil {
		return err
	}
	if command.Flags().Changed("track") {
		policy, err := image.ParsePolicy(f.track)
		if err != nil {
			return fmt.Errorf("--track: %w", err)
		}
		f.request.Track = &policy
	}
	switch {
	case f.request.Again && (f.request.Track != nil || f.request.Pin):
		return errors.New("--again looks nothing up, so it cannot be combined with --track or --pin")
	case f.format() == revisionFormat && f.watch.enabled:
		return errors.New("-o revision cannot be combined with --watch")
	}
	f.request.HoldUndone = f.watch.enabled
	return nil
}

func requireRevisions(targets []cluster.Target) error {
	for _, target := range targets {
		if !target.Is(cluster.DeploymentConfigs) {
			return fmt.Errorf("-o revision is for DeploymentConfigs, and %s is not one", target.Ref())
		}
	}
	return nil
}
