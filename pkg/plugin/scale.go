package plugin

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/scale"
)

type scaleFlags struct {
	commonFlags
	replicas, currentReplicas, min, max int32
	by, resourceVersion                 string
	park, restore, force, cronJobs      bool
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
  kubectl deploy scale --all --park --cronjobs -n staging

  # And bring it back
  kubectl deploy scale --all --restore --cronjobs -n staging`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
	}
	f.addTo(command)
	command.ValidArgsFunction = completeObjects(env, append(slices.Clip(scale.Types), cluster.CronJobs)...)
	return command
}

func (f *scaleFlags) addTo(command *cobra.Command) {
	f.commonFlags.addTo(command)
	flags := command.Flags()
	flags.Int32Var(&f.replicas, "replicas", 0, "The new `COUNT`")
	flags.StringVar(&f.by, "by", "",
		"Change the count by a `STEP`: +2, -1, +50% or -25%; a percentage rounds away from zero")
	flags.Int32Var(&f.min, "min", 0, "The lowest `COUNT` that --by may go down to")
	flags.Int32Var(&f.max, "max", 0, "The highest `COUNT` that --by may go up to")
	flags.BoolVar(&f.park, "park", false, "Go to zero, and remember the count on the object")
	flags.BoolVar(&f.restore, "restore", false, "Go back to the count that --park remembered")
	flags.BoolVar(&f.cronJobs, "cronjobs", false, "Also suspend, or resume, the CronJobs of the selection")
	flags.BoolVar(&f.force, "force", false,
		"Park even if volumes are lost; restore even if the count was since changed")
	flags.Int32Var(&f.currentReplicas, "current-replicas", -1, "Scale only if this is the current `COUNT`")
	flags.StringVar(&f.resourceVersion, "resource-version", "",
		"Scale only if the one object has this resource version")
	f.wait.addTo(flags, "that many replicas are ready and the surplus ones are gone")
}

func (f *scaleFlags) run(env environment, command *cobra.Command, args []string) error {
	request, err := f.toRequest(command.Flags())
	if err != nil {
		return err
	}
	if len(args) == 0 && f.selection.Lists() && !f.park && !f.restore {
		return errors.New("give a type, as in deploy --all; only --park and --restore cover every kind")
	}
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	request.ShowObjects = s.KeepObjects
	newVerb := func(fleet.Member) run.Verb[scale.Data] { return scale.Verb(s.selection, request) }
	return execute(command.Context(), s, newVerb, scale.View(request.Mode))
}

func (f *scaleFlags) toRequest(flags *pflag.FlagSet) (scale.Options, error) {
	request := scale.Options{
		Replicas:        f.replicas,
		ResourceVersion: f.resourceVersion,
		Force:           f.force,
		CronJobs:        f.cronJobs,
		Searched:        f.selection.Searches(),
		FromFiles:       f.selection.HasFiles(),
		Wait:            f.wait.requested(),
	}
	chosen := 0
	modes := map[scale.Mode]bool{
		scale.Set:     flags.Changed("replicas"),
		scale.By:      flags.Changed("by"),
		scale.Park:    f.park,
		scale.Restore: f.restore,
	}
	for mode, given := range modes {
		if given {
			request.Mode = mode
			chosen++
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
	case f.cronJobs && !f.park && !f.restore:
		return request, errors.New("--cronjobs needs --park or --restore")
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
