package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/watch"
)

const revisionFormat = "revision"

type rolloutFlags struct {
	commonFlags
	registry registryFlags
	request  rollout.Options
	track    string
	wait     waitFlags
	grace    time.Duration
}

type rolloutOptions struct {
	*session
	request        rollout.Options
	answers        *rollout.Answers
	timeout, grace time.Duration
	printRevision  bool
}

func newRolloutLatestCommand(env environment) *cobra.Command {
	f := &rolloutFlags{commonFlags: commonFlags{ownFormats: []string{revisionFormat}}}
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
			options, err := f.toOptions(env, command, args)
			if err != nil {
				return err
			}
			return options.run(command.Context())
		},
	}
	f.addTo(command)
	command.ValidArgsFunction = completeObjects(env, rollout.Types...)
	completeValues(command, "track", "digest", "patch", "minor", "major", "off")
	return command
}

func (f *rolloutFlags) addTo(command *cobra.Command) {
	f.commonFlags.addTo(command)
	f.watch.addTo(command)
	flags := command.Flags()
	f.registry.addTo(flags, 30*time.Second)
	flags.StringSliceVarP(&f.request.Containers, "container", "c", nil, "Look only at the container of this `NAME` (repeatable)")
	flags.StringVar(&f.track, "track", "", "The `POLICY` for this run: "+image.PolicyForms)
	flags.BoolVar(&f.request.AllowDowngrade, "allow-downgrade", false, "Let a policy choose a tag below the current one")
	flags.BoolVar(&f.request.Pin, "pin", false, "Write the digest even if the pods already run it")
	flags.BoolVar(&f.request.Force, "force", false, "Roll out even if nothing changed, or the image was rolled back before")
	flags.BoolVar(&f.request.Again, "again", false, "Roll out the current images again, without looking anything up")
	f.wait.addTo(flags, "each rollout has finished, and fail early if its pods cannot start")
	flags.BoolVar(&f.request.Rollback, "rollback-on-failure", false, "Wait, and restore the earlier images if the rollout fails")
	flags.DurationVar(&f.grace, "failure-grace", 20*time.Second, "How long a new pod may be unable to start; a third restart fails the rollout sooner")
}

func (f *rolloutFlags) toOptions(env environment, command *cobra.Command, args []string) (*rolloutOptions, error) {
	o := &rolloutOptions{request: f.request, grace: f.grace, printRevision: f.format() == revisionFormat}
	f.wait.wait = f.wait.wait || f.request.Rollback
	var err error
	if o.timeout, err = f.wait.toTimeout(); err != nil {
		return nil, err
	}
	o.request.Wait, o.request.Now, o.request.AllowedRegistries = o.timeout > 0, time.Now(), f.registry.allowed
	o.request.OnlyOwn = f.watch.enabled
	if err := f.watch.validate(command, "force", "again"); err != nil {
		return nil, err
	}
	if command.Flags().Changed("track") {
		policy, err := image.ParsePolicy(f.track)
		if err != nil {
			return nil, fmt.Errorf("--track: %w", err)
		}
		o.request.Track = &policy
	}
	switch {
	case o.request.Again && (o.request.Track != nil || o.request.Pin):
		return nil, errors.New("--again looks nothing up, so it cannot be combined with --track or --pin")
	case o.printRevision && f.watch.enabled:
		return nil, errors.New("-o revision cannot be combined with --watch")
	case f.grace < 0:
		return nil, errors.New("--failure-grace cannot be negative")
	}
	if o.answers, err = f.registry.toAnswers(); err != nil {
		return nil, err
	}
	f.selection.DefaultTypes = rollout.Types
	f.selection.BareNameTypes = []cluster.Type{cluster.DeploymentConfigs, cluster.Deployments}
	o.session, err = f.toSession(env, args)
	return o, err
}

func (o *rolloutOptions) steps(batch []cluster.Target, all func() []cluster.Target) reconcile.Steps[rollout.Details] {
	steps := reconcile.Steps[rollout.Details]{Plan: rollout.Planner(o.answers, o.request, all()), Lean: !o.printer.ShowsObjects()}
	if o.request.Wait {
		waiter := o.newWaiter(batch, o.timeout)
		steps.Await, steps.Close = rollout.Follower{Waiter: waiter, Engine: o.engine, Grace: o.grace, Rollback: o.request.Rollback}.Await, waiter.Feeds.Close
	}
	return steps
}

func (o *rolloutOptions) run(ctx context.Context) error {
	if o.watch.enabled {
		return keepWatching(ctx, o.session, rollout.View, watch.Verb[rollout.Details]{
			Steps: o.steps, Refresh: o.answers.Forget, Unsettled: rollout.Unfinished, Trim: rollout.TrimPod, IgnoresStatus: true,
		})
	}
	targets, err := o.targets(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(targets, func(t cluster.Target) bool { return !t.Is(cluster.DeploymentConfigs) }); o.printRevision && i >= 0 {
		return fmt.Errorf("-o revision is for DeploymentConfigs, and %s is not one", targets[i].Ref())
	}
	if err := rollout.CheckContainers(o.request.Containers, targets); err != nil {
		return err
	}
	results := reconcile.Run(ctx, o.engine, targets, o.steps(targets, func() []cluster.Target { return targets }))
	if o.printRevision {
		return o.printRevisions(ctx, results)
	}
	return finish(ctx, o.session, rollout.View, results)
}

func (o *rolloutOptions) printRevisions(ctx context.Context, results []rollout.Result) error {
	for _, result := range results {
		if result.Outcome == reconcile.Failed && len(result.Applied) == 0 {
			continue
		}
		if _, err := fmt.Fprintln(o.printer.Out, result.Details.Revision); err != nil {
			return err
		}
	}
	render.Findings(o.printer, results)
	return statusOf(ctx, results, o.exitCode)
}
