package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/latest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger"
)

type triggerFlags struct {
	commonFlags
	request trigger.Options
	event   eventFlags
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

  # See who would get an event, and why the others would not
  kubectl deploy trigger-status --event type=order.created --event region=eu

  # Preview the repair of one Broker's Triggers, leftovers included
  kubectl deploy trigger-status --broker default --fix --prune --dry-run --diff

  # See whether a DeploymentConfig is behind its image streams
  kubectl deploy trigger-status dc/web`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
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
	flags.StringVar(&f.request.Broker, "broker", "", "Look only at the Triggers of the Broker of this `NAME`")
	flags.BoolVar(&f.request.Explain, "explain", false,
		"Draw each Trigger's path as a tree, as is done for a single name")
	f.event.addTo(flags)
	flags.BoolVar(&f.request.Fix, "fix", false, "Repair the Subscription and the status")
	flags.BoolVar(&f.request.Prune, "prune", false,
		"With --fix, also delete surplus Subscriptions and replace one that holds removed settings")
}

func (f *triggerFlags) run(env environment, command *cobra.Command, args []string) error {
	if f.request.Prune && !f.request.Fix {
		return errors.New("--prune needs --fix")
	}
	if err := f.watch.validate(command); err != nil {
		return err
	}
	if err := f.readEvent(env, command); err != nil {
		return err
	}
	args = f.selectAmong([]cluster.Type{trigger.Triggers}, args)
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	f.request.Now = time.Now
	f.request.Explain = f.request.Explain || len(args) == 1 && !f.request.Fix && !f.watch.enabled
	if s.selection.HasFiles() || strings.Contains(strings.Join(args, ""), "/") {
		return f.runOnAnyKind(command.Context(), s)
	}
	newVerb := func(fleet.Member) run.Verb[trigger.Details] { return trigger.Verb(s.selection, f.request) }
	return execute(command.Context(), s, newVerb, trigger.View(f.request))
}

func (f *triggerFlags) readEvent(env environment, command *cobra.Command) (err error) {
	if f.event.file == "-" && slices.Contains(f.selection.Files.Filenames, "-") {
		return errors.New("--event-file and -f cannot both read stdin")
	}
	f.request.Event, err = f.event.toEvent(command.Flags(), env.In)
	if f.request.Event != nil && f.request.Fix {
		return errors.New("--fix cannot be combined with an event, which only asks")
	}
	return err
}

// runOnAnyKind is for a selection that may turn out to hold workloads in place of Triggers.
func (f *triggerFlags) runOnAnyKind(ctx context.Context, s *session) error {
	s.selection.Accepts = func(_ context.Context, _ cluster.Reader, object cluster.Object) bool {
		return object.Is(trigger.Triggers) || rollout.IsWorkload(object)
	}
	newVerb := func(fleet.Member) run.Verb[trigger.Details] {
		verb := trigger.Verb(s.selection, f.request)
		verb.AddOn = nil
		return verb
	}
	selected, err := lookAhead(ctx, s, newVerb)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(selected.Found), func(t cluster.Target) bool {
		return t.Is(trigger.Triggers)
	})
	switch {
	case len(others) > 0 && len(others) == len(selected.Found):
		selected.Phases = [][]cluster.Target{others}
		return f.showImageTriggers(ctx, s, selected)
	case len(others) > 0 && !s.selection.HasFiles():
		return fmt.Errorf("%s is not a Trigger; ask about workloads in a call of their own", others[0].Ref())
	default:
		return executeAfterLook(ctx, s, newVerb, trigger.View(f.request), selected)
	}
}

// showImageTriggers previews rollout-latest for the containers that follow a stream.
func (f *triggerFlags) showImageTriggers(ctx context.Context, s *session, selected run.Selected) error {
	if f.request.Event != nil {
		return errors.New("an event goes to Knative Triggers, and not to workloads")
	}
	if f.request.Fix || f.watch.enabled {
		return errors.New(
			"--fix and --watch are for Knative Triggers; rollout-latest fires a workload's image triggers")
	}
	s.previewOnly()
	answers, inspect := lookup.NewAnswers(nil, lookup.Access{None: true}), rollout.Options{Inspect: true, Now: time.Now}
	newVerb := func(fleet.Member) run.Verb[rollout.Data] {
		return latest.Verb(s.selection, answers, latest.Options{}).Preview(inspect)
	}
	return executeAfterLook(ctx, s, newVerb, latest.TriggerView, selected)
}
