package plugin

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/scale"
)

type scaleFlags struct {
	commonFlags
	replicas, currentReplicas, min, max int32
	by, resourceVersion                 string
	park, restore, force                bool
	wait                                waitFlags
}

type scaleOptions struct {
	*session
	request scale.Options
	// timeout is zero when nothing is waited for.
	timeout time.Duration
}

func newScaleCommand(env environment) *cobra.Command {
	f := &scaleFlags{}
	command := &cobra.Command{
		Use:   "scale (TYPE/NAME... | [TYPE] --all | [TYPE] -l LABELS)",
		Short: "Scale anything that has a scale subresource, in bulk",
		Long: `Set the replica count of any object that has a scale subresource, and warn of
whatever will undo or hurt the change. It takes kubectl scale's arguments.

Give one of --replicas, --by, --park and --restore.`,
		Example: `  # Scale, and wait until three replicas are ready
  kubectl deploy scale deploy/web --replicas=3 --wait

  # Add half as many again, up to twenty
  kubectl deploy scale deploy -l tier=front --by=+50% --max=20

  # Take a namespace to zero for the night
  kubectl deploy scale --all --park -n staging

  # And bring it back
  kubectl deploy scale --all --restore -n staging`,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := f.toOptions(env, command.Flags(), args)
			if err != nil {
				return err
			}
			return options.run(command.Context())
		},
	}
	f.addTo(command)
	command.ValidArgsFunction = completeObjects(env, scale.Types...)
	return command
}

func (f *scaleFlags) addTo(command *cobra.Command) {
	f.commonFlags.addTo(command)
	flags := command.Flags()
	flags.Int32Var(&f.replicas, "replicas", 0, "The new `COUNT`")
	flags.StringVar(&f.by, "by", "", "Change the count by a `STEP`: +2, -1, +50% or -25%; a percentage rounds away from zero")
	flags.Int32Var(&f.min, "min", 0, "The lowest `COUNT` that --by may go down to")
	flags.Int32Var(&f.max, "max", 0, "The highest `COUNT` that --by may go up to")
	flags.BoolVar(&f.park, "park", false, "Go to zero, and remember the count on the object")
	flags.BoolVar(&f.restore, "restore", false, "Go back to the count that --park remembered")
	flags.BoolVar(&f.force, "force", false, "Park even if volumes are lost; restore even if the count was since changed")
	flags.Int32Var(&f.currentReplicas, "current-replicas", -1, "Scale only if this is the current `COUNT`")
	flags.StringVar(&f.resourceVersion, "resource-version", "", "Scale only if the one object has this resource version")
	f.wait.addTo(flags, "that many replicas are ready and the surplus ones are gone")
}

func (f *scaleFlags) toOptions(env environment, flags *pflag.FlagSet, args []string) (*scaleOptions, error) {
	request, err := f.toRequest(flags)
	if err != nil {
		return nil, err
	}
	o := &scaleOptions{request: request}
	if o.timeout, err = f.wait.toTimeout(); err != nil {
		return nil, err
	}
	if len(args) == 0 && f.selection.Searches() && !f.selection.HasFiles() && !f.park && !f.restore {
		return nil, errors.New("give a type, as in deploy --all; only --park and --restore cover every kind")
	}
	f.selection.DefaultTypes = scale.Types
	o.session, err = f.toSession(env, args)
	return o, err
}

func (f *scaleFlags) toRequest(flags *pflag.FlagSet) (scale.Options, error) {
	request := scale.Options{Replicas: f.replicas, ResourceVersion: f.resourceVersion, Force: f.force, Searched: f.selection.Searches()}
	chosen := 0
	for mode, given := range map[scale.Mode]bool{scale.Set: flags.Changed("replicas"), scale.By: flags.Changed("by"), scale.Park: f.park, scale.Restore: f.restore} {
		if given {
			request.Mode, chosen = mode, chosen+1
		}
	}
	if f.currentReplicas != -1 {
		request.CurrentReplicas = &f.currentReplicas
	}
	if !flags.Changed("max") {
		f.max = math.MaxInt32
	}
	switch {
	case chosen != 1:
		return request, errors.New("give exactly one of --replicas, --by, --park and --restore")
	case f.replicas < 0 || f.min < 0 || f.max < 0 || f.currentReplicas < -1:
		return request, errors.New("a count cannot be negative")
	case f.resourceVersion != "" && (f.park || f.restore):
		return request, errors.New("--resource-version guards one write, and --park and --restore make several")
	case f.min > f.max:
		return request, errors.New("--min is above --max")
	case request.Mode != scale.By && (flags.Changed("min") || flags.Changed("max")):
		return request, errors.New("--min and --max need --by")
	case request.Mode != scale.By:
		return request, nil
	}
	step, err := scale.ParseStep(f.by)
	if err != nil {
		return request, fmt.Errorf("--by: %w", err)
	}
	step.Min, step.Max = f.min, f.max
	request.Step = step
	return request, nil
}

func (o *scaleOptions) run(ctx context.Context) error {
	planner := &scale.Planner{Options: o.request}
	if !o.selection.AllNamespaces && !o.selection.HasFiles() {
		go planner.Prefetch(ctx, o.client, o.client.Namespace)
	}
	targets, err := o.client.Select(ctx, o.selection)
	if err != nil {
		return err
	}
	parking := o.request.Mode == scale.Park || o.request.Mode == scale.Restore
	if len(o.selection.Args) == 0 && !o.selection.HasFiles() {
		// Every Deployment's old ReplicaSets would only fill the table.
		targets = slices.DeleteFunc(targets, func(target cluster.Target) bool {
			_, controlled := target.Controller()
			return controlled && (target.Is(cluster.ReplicaSets) || target.Is(cluster.ReplicationControllers))
		})
	}
	switch {
	case len(targets) == 0 && !parking:
		return errors.New("no objects passed to scale")
	case len(targets) == 0:
		o.sayNothingFound()
	case len(targets) > 1 && o.request.ResourceVersion != "":
		return errors.New("--resource-version needs exactly one object")
	}
	steps := reconcile.Steps[scale.Details]{Plan: planner.Plan, Lean: !o.printer.ShowsObjects()}
	if o.timeout > 0 {
		waiter := o.newWaiter(targets, o.timeout)
		steps.Await, steps.Close = scale.Follower{Waiter: waiter, Client: o.client}.Await, waiter.Feeds.Close
	}
	results := reconcile.Run(ctx, o.engine, targets, steps)
	if o.printer.ShowsObjects() {
		for i := range results {
			scale.ShowEffect(ctx, o.client, &results[i])
		}
	}
	return finish(ctx, o.session, scale.View, results)
}
