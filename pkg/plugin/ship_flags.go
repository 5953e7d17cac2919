package plugin

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// shipFlags are those of a verb that writes images: how registries are reached, how a rollout is judged,
// what happens if it fails, and what is recorded of it.
type shipFlags struct {
	commonFlags
	registry registryFlags
	waves    waveFlags
	// gates, checks, preludes and team are bound by every verb but undo, which is never held.
	gates    gateFlags
	checks   checkFlags
	preludes preludeFlags
	team     teamFlags
	shipping rollout.Options
	rollback bool
}

func (f *shipFlags) addTo(command *cobra.Command) {
	f.ownFormats = append(f.ownFormats, markdownFormat)
	f.commonFlags.addTo(command)
	flags, options := command.Flags(), &f.shipping
	options.Run.Verb = command.Name()
	markAs(shippingMark, flags, func() {
		f.addExcludeFlag(flags)
		f.registry.addTo(flags, 30*time.Second)
		f.wait.addTo(flags, "each rollout has finished and stayed up, and fail early if its pods cannot")
		f.waves.addTo(flags, &f.contexts)
		flags.StringVar(&options.Run.Reason, "reason", "", "Record this `TEXT` in the history of each changed workload")
		flags.BoolVar(&f.rollback, "rollback-on-failure", false,
			"Wait, and restore the earlier images if the rollout fails")
		addJudgeFlags(flags, &options.Limits, &options.LogLines)
		flags.Lookup("soak").Usage =
			"Wait, and have the new pods stay ready with no restart for this long; 0 turns that off"
	})
}

// addToForward is addTo for a verb that ships new images, as every one but undo does.
func (f *shipFlags) addToForward(command *cobra.Command) {
	f.addTo(command)
	f.gates.addTo(command)
	f.checks.addTo(command.Flags())
	f.preludes.addTo(command.Flags())
	f.team.addTo(command.Flags())
}

func addContainerFlag(command *cobra.Command, env environment, names *rollout.ContainerNames) {
	command.Flags().StringSliceVarP((*[]string)(names), "container", "c", nil,
		"Look only at the container of this `NAME` (repeatable)")
	completeFlag(command, "container", completeContainers(env))
}

// toShipping checks the flags, fills in the options that follow from them, and connects.
func (f *shipFlags) toShipping(
	env environment, command *cobra.Command, args []string,
) (*session, *lookup.Answers, error) {
	if err := f.complete(env, command.Flags()); err != nil {
		return nil, nil, err
	}
	answers, err := f.registry.toAnswers()
	if err != nil {
		return nil, nil, err
	}
	f.shipping.Registry, f.shipping.Content = answers.Fresh, answers.Shared
	if f.shipping.Gates, err = f.gates.toGates(command.Flags()); err != nil {
		return nil, nil, err
	}
	if f.shipping.Checks, err = f.checks.toSettings(env, f.shipping.LogLines); err != nil {
		return nil, nil, err
	}
	s, err := f.toSession(env, args)
	if err != nil {
		return nil, nil, err
	}
	options := &f.shipping
	options.Selection, options.Timeout, options.Concurrency = s.selection, s.Timeout, s.Concurrency
	options.DryRun, options.FieldManager, options.KeepObjects = s.DryRun, s.FieldManager, s.KeepObjects
	return s, answers, nil
}

func (f *shipFlags) complete(env environment, flags *pflag.FlagSet) error {
	options := &f.shipping
	if err := checkJudgeFlags(options.Limits, options.LogLines); err != nil {
		return err
	}
	if len(options.Run.Reason) > record.MaxTextBytes {
		_, _ = fmt.Fprintf(env.ErrOut, "warning: only the first %d bytes of --reason are kept\n", record.MaxTextBytes)
		options.Run.Reason = record.Shorten(options.Run.Reason)
	}
	if err := f.waves.complete(options, f.contexts, f.watch.enabled); err != nil {
		return err
	}
	options.Watching = f.watch.enabled
	if err := cmp.Or(f.preludes.complete(options), f.team.complete(options)); err != nil {
		return err
	}
	if f.rollback {
		options.OnFailure = max(options.OnFailure, rollout.RollBackFailed)
	}
	f.wait.wait = f.wait.wait || options.Staged || f.rollback || f.checks.given() || f.preludes.given() ||
		flags.Changed("soak") && options.Soak > 0
	switch {
	case f.wait.requested() && f.watch.enabled:
		options.Wait = rollout.WaitForOwn
	case f.wait.requested():
		options.Wait = rollout.WaitForAll
	}
	options.TimeoutFromProgress, options.Now = f.wait.timeout == 0, time.Now
	return nil
}
