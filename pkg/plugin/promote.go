package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/promote"
)

type promoteFlags struct {
	shipFlags
	request           promote.Options
	from, fromContext string
}

func newPromoteCommand(env environment) *cobra.Command {
	f := &promoteFlags{}
	command := &cobra.Command{
		Use:   "promote --from NAMESPACE [TYPE/NAME... | -l LABELS]",
		Short: "Ship what another namespace or cluster runs",
		Long: `Give each workload the tag and digest that the pods of its namesake run in the
source. The namesake must have finished its rollout, and been up for --soak.

Give --from, --from-context or both.`,
		Example: `  # Give production the very images that staging runs
  kubectl deploy promote --from staging -n prod --rollback-on-failure

  # Preview one workload's promotion from another cluster
  kubectl deploy promote deploy/api --from-context staging --dry-run`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
		ValidArgsFunction: completeObjects(env, rollout.Types...),
	}
	f.addToForward(command)
	addContainerFlag(command, env, &f.request.Containers)
	flags := command.Flags()
	flags.StringVar(&f.from, "from", "", "The `NAMESPACE` to take the images from")
	flags.StringVar(&f.fromContext, "from-context", "", "The kubeconfig `CONTEXT` to take the images from")
	flags.BoolVar(&f.request.Force, "force", false,
		"Ship an image that was taken back here before, has just crashed in the source, or does not look runnable")
	flags.BoolVar(&f.request.Pin, "pin", false, "Write the digest even if the pods already run it")
	flags.BoolVar(&f.registry.none, "no-registry", false,
		"Ask no registry; a container then needs the same repository as its namesake")
	completeFlag(command, "from-context", completeContexts(env))
	completeFlag(command, "from",
		func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return completeNames(f.sourceEnvironment(env), cluster.Namespaces)(command, args, typed)
		})
	return command
}

func (f *promoteFlags) sourceEnvironment(env environment) environment {
	if f.fromContext == "" {
		return env
	}
	return env.inContext(f.fromContext)
}

func (f *promoteFlags) run(env environment, command *cobra.Command, args []string) error {
	if f.from == "" && f.fromContext == "" {
		return errors.New("give --from, --from-context or both")
	}
	if f.from != "" && len(validation.IsDNS1123Label(f.from)) > 0 {
		return fmt.Errorf("--from: %q is not a namespace's name", f.from)
	}
	f.selectAllByDefault(args)
	s, answers, err := f.toShipping(env, command, args)
	if err != nil {
		return err
	}
	shared, err := f.toSharedUpstream(env)
	if err != nil {
		return err
	}
	newVerb := func(member fleet.Member) rollout.Verb {
		request := f.request
		request.From = cmp.Or(shared, f.newUpstream(member.Client))
		if !f.selection.AllNamespaces {
			request.Namespace = member.Client.Namespace
		}
		return promote.Verb(s.selection, answers, request)
	}
	return shipment{session: s, options: f.shipping, newVerb: newVerb, view: moves.FromToView}.ship(command.Context())
}

func (f *promoteFlags) newUpstream(client *cluster.Client) *promote.Upstream {
	return &promote.Upstream{
		Client:    client,
		Context:   f.fromContext,
		Namespace: f.from,
		Limits:    f.shipping.Limits,
		Checks:    check.NewRunner(f.shipping.Checks, client, f.fromContext),
		Now:       time.Now,
	}
}

// toSharedUpstream returns the source that --from-context gives all targets, and nil without that flag.
// It takes the namespace from --from, or else from -n or -A, or else from the source's context.
// If none of them has one, each namesake is in the namespace of its target.
func (f *promoteFlags) toSharedUpstream(env environment) (*promote.Upstream, error) {
	if f.fromContext == "" {
		return nil, nil
	}
	client, err := f.sourceEnvironment(env).connect()
	if err != nil {
		return nil, fmt.Errorf("--from-context: %w", err)
	}
	upstream := f.newUpstream(client)
	kubeconfig, err := env.config.ToRawKubeConfigLoader().RawConfig()
	source := kubeconfig.Contexts[f.fromContext]
	if source != nil && f.from == "" && *env.config.Namespace == "" && !f.selection.AllNamespaces {
		upstream.Namespace = source.Namespace
	}
	return upstream, err
}
