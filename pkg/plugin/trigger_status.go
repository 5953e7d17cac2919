package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/trigger"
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
		Use:   "trigger-status [NAME... | -l SELECTOR | -A]",
		Short: "Say why a Knative Trigger does not deliver, and repair it",
		Long: `Work out from the live objects whether each Trigger can deliver, whatever its
stored status says. Without --fix it never writes.

With --fix it writes what the channel-based Broker's controller would: the
Subscription, and the status that broker-filter routes events by.`,
		Example: `  # Check every Trigger in the namespace
  kubectl deploy trigger-status

  # Follow an event's path through one Trigger
  kubectl deploy trigger-status orders

  # Preview the repair of one Broker's Triggers, leftovers included
  kubectl deploy trigger-status --broker default --fix --prune --dry-run --diff`,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := f.toOptions(env, args)
			if err != nil {
				return err
			}
			return options.run(command.Context())
		},
	}
	f.addTo(command)
	return command
}

func (f *triggerFlags) addTo(command *cobra.Command) {
	f.commonFlags.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.broker, "broker", "", "Look only at the Triggers of the Broker of this `NAME`")
	flags.BoolVar(&f.request.Explain, "explain", false, "Draw each Trigger's path as a tree, as is done for a single name")
	flags.BoolVar(&f.request.Fix, "fix", false, "Repair the Subscription and the status")
	flags.BoolVar(&f.request.Prune, "prune", false, "With --fix, also delete surplus Subscriptions and replace one that holds removed settings")
}

func (f *triggerFlags) toOptions(env environment, args []string) (*triggerOptions, error) {
	if f.request.Prune && !f.request.Fix {
		return nil, errors.New("--prune needs --fix")
	}
	args = f.selectAmong([]cluster.Type{trigger.Triggers}, args)
	o := &triggerOptions{request: f.request, broker: f.broker}
	o.request.Now, o.request.Explain = time.Now, f.request.Explain || len(args) == 1 && !f.request.Fix
	var err error
	o.session, err = f.toSession(env, args)
	return o, err
}

func (o *triggerOptions) run(ctx context.Context) error {
	if served, err := o.serves(ctx, trigger.Triggers, "Knative Eventing"); !served {
		return err
	}
	targets, err := o.targets(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(targets, func(t cluster.Target) bool { return !t.Is(trigger.Triggers) }); i >= 0 {
		return fmt.Errorf("%s is not a Trigger", targets[i].Ref())
	}
	found := len(targets)
	targets = slices.DeleteFunc(targets, func(t cluster.Target) bool {
		return t.Err == nil && o.broker != "" && trigger.BrokerOf(t.Object) != o.broker
	})
	if found > 0 && len(targets) == 0 {
		o.printer.Notice("No Trigger uses broker %s.", o.broker)
	}
	results := reconcile.Run(ctx, o.engine, targets, reconcile.Steps[trigger.Details]{Plan: trigger.Planner(o.request)})
	return finish(ctx, o.session, trigger.View(o.request.Fix), results)
}
