package plugin

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/release"
)

type releaseFlags struct {
	shipFlags
	request release.Options
}

func newReleaseCommand(env environment) *cobra.Command {
	f := &releaseFlags{}
	command := &cobra.Command{
		Use:   "release IMAGE... [TYPE/NAME... | -l LABELS]",
		Short: "Ship an image to everything that runs its repository",
		Long: `Pin each image by digest, and give it to every container in the namespace that
is from its repository. An argument with : or @ is an image.

If an image does not exist, is used by no container, or has been rejected,
nothing is written.`,
		Example: `  # Ship one build, and take it back if it does not start
  kubectl deploy release reg.example/shop/api:1.4.1 --rollback-on-failure

  # Ship two images in one rollout, and say why
  kubectl deploy release reg.example/api:2 reg.example/ui:2 --reason 'new cart'

  # Change one workload alone
  kubectl deploy release nginx:1.27 deploy/web`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
		ValidArgsFunction: completeRelease(env),
	}
	f.addToForward(command)
	addContainerFlag(command, env, &f.request.Containers)
	flags := command.Flags()
	flags.BoolVar(&f.request.Force, "force", false,
		"Ship an image that was rolled back or undone before, or does not look runnable")
	flags.BoolVar(&f.registry.none, "no-registry", false, "Write the given digests without asking a registry")
	return command
}

func (f *releaseFlags) run(env environment, command *cobra.Command, args []string) error {
	images, names, err := image.SplitArguments(args)
	if err == nil && f.registry.none {
		err = images.RequireDigests()
	}
	if err != nil {
		return err
	}
	f.request.Images = images
	f.selectAllByDefault(names)
	s, answers, err := f.toShipping(env, command, names)
	if err != nil {
		return err
	}
	f.shipping.AllOrNothing = true
	newVerb := func(fleet.Member) rollout.Verb { return release.Verb(s.selection, answers, f.request) }
	return shipment{session: s, options: f.shipping, newVerb: newVerb, view: moves.FromToView}.ship(command.Context())
}
