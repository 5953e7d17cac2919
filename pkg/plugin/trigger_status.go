package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/trigger"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/watch"
)

type triggerFlags struct {
	commonFlags
	request trigger.Options
	broker  string
}

type triggerOptions struct {
	*session
	request trigger.Options
	broker  string
}

func newTriggerStatusCommand(env environment) *cobra.Command {
	f := &triggerFlags{}
	command := &cobra.Command{
		Use:   "trigger-status [NAME... | TYPE/NAME... | -l LABELS]",
		Short: "Say why a Knative Trigger does not deliver, and repair it",
		Long: `Work out from the live objects whether each Trigger can deliver, whatever its
stored status says. Without --fix it never writes.

With --fix it writes what the channel-based Broker's controller would: the
Subscription, and the status that broker-filter routes events by.

Given workloads, it shows their OpenShift image triggers, and which are behind.`,
		Example: `  # Check every Trigger in the namespace
  kubectl deploy trigger-status

  # Follow an event's path through one Trigger
  kubectl deploy trigger-status orders

  # Preview the repair of one Broker's Triggers, leftovers included
  kubectl deploy trigger-status --broker default --fix --prune --dry-run --diff

  # See whether a DeploymentConfig is behind its image streams
  kubectl deploy trigger-status dc/web`,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := f.toOptions(env, command, args)
			if err != nil {
				return err
			}
			return options.run(command.Context())
		},
	}
	f.addTo(command)
	command.ValidArgsFunction = completeNames(env, trigger.Triggers)
	completeFlag(command, "broker", completeNames(env, trigger.Brokers))
	return command
}

func (f *triggerFlags) addTo(command *cobra.Command) {
	f.commonFlags.addTo(command)
	f.watch.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.broker, "broker", "", "Look only at the Triggers of the Broker of this `NAME`")
	flags.BoolVar(&f.request.Explain, "explain", false, "Draw each Trigger's path as a tree, as is done for a single name")
	flags.BoolVar(&f.request.Fix, "fix", false, "Repair the Subscription and the status")
	flags.BoolVar(&f.request.Prune, "prune", false, "With --fix, also delete surplus Subscriptions and replace one that holds removed settings")
}

func (f *triggerFlags) toOptions(env environment, command *cobra.Command, args []string) (*triggerOptions, error) {
	if f.request.Prune && !f.request.Fix {
		return nil, errors.New("--prune needs --fix")
	}
	if err := f.watch.validate(command); err != nil {
		return nil, err
	}
	args = f.selectAmong([]cluster.Type{trigger.Triggers}, args)
	o := &triggerOptions{request: f.request, broker: f.broker}
	o.request.Now, o.request.Explain = time.Now, f.request.Explain || len(args) == 1 && !f.request.Fix && !f.watch.enabled
	var err error
	o.session, err = f.toSession(env, args)
	return o, err
}

func (o *triggerOptions) run(ctx context.Context) error {
	mayBeWorkloads := o.selection.HasFiles() || strings.Contains(strings.Join(o.selection.Args, ""), "/")
	if !mayBeWorkloads {
		if served, err := o.serves(ctx, trigger.Triggers, "Knative Eventing"); !served {
			return err
		}
	}
	if o.watch.enabled && !mayBeWorkloads {
		return o.keepChecking(ctx)
	}
	found, err := o.targets(ctx)
	if err != nil {
		return err
	}
	if len(found) > 0 && !slices.ContainsFunc(found, isTrigger) {
		return o.showImageTriggers(ctx, found)
	}
	if i := slices.IndexFunc(found, func(t cluster.Target) bool { return !isTrigger(t) }); i >= 0 && !o.selection.HasFiles() {
		return fmt.Errorf("%s is not a Trigger; ask about workloads in a call of their own", found[i].Ref())
	}
	if o.watch.enabled {
		return o.keepChecking(ctx)
	}
	targets := o.narrow(found)
	if len(found) > 0 && len(targets) == 0 {
		o.printer.Notice("No Trigger uses broker %s.", o.broker)
	}
	return finish(ctx, o.session, trigger.View(o.request.Fix), reconcile.Run(ctx, o.engine, targets, o.steps(nil, nil)))
}

func isTrigger(target cluster.Target) bool { return target.Is(trigger.Triggers) }

func (o *triggerOptions) steps([]cluster.Target, func() []cluster.Target) reconcile.Steps[trigger.Details] {
	return reconcile.Steps[trigger.Details]{Plan: trigger.Planner(o.request), Await: trigger.Reword, Lean: !o.printer.ShowsObjects()}
}

func (o *triggerOptions) keepChecking(ctx context.Context) error {
	narrow := func(_ context.Context, _ *cluster.Reader, targets []cluster.Target) []cluster.Target {
		return o.narrow(targets)
	}
	return keepWatching(ctx, o.session, trigger.View(o.request.Fix), watch.Verb[trigger.Details]{Steps: o.steps, Narrow: narrow})
}

func (o *triggerOptions) narrow(targets []cluster.Target) []cluster.Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t cluster.Target) bool {
		return !isTrigger(t) || t.Err == nil && o.broker != "" && trigger.BrokerOf(t.Object) != o.broker
	})
}

// showImageTriggers previews rollout-latest for the containers that follow a stream.
func (o *triggerOptions) showImageTriggers(ctx context.Context, targets []cluster.Target) error {
	if o.request.Fix || o.watch.enabled {
		return errors.New("--fix and --watch are for Knative Triggers; rollout-latest fires a workload's image triggers")
	}
	planner := rollout.Planner(rollout.NewAnswers(nil), rollout.Options{NoRegistry: true, Inspect: true}, nil)
	return finish(ctx, o.session, rollout.TriggerView, reconcile.Run(ctx, o.engine.Previewing(), targets, reconcile.Steps[rollout.Details]{Plan: planner}))
}
