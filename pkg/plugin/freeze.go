package plugin

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/freezing"
)

type freezeFlags struct {
	commonFlags
	length        time.Duration
	until, reason string
	lift          bool
}

func newFreezeCommand(env environment) *cobra.Command {
	f := &freezeFlags{}
	command := &cobra.Command{
		Use:   "freeze [(--for DURATION | --until TIME) --reason TEXT | --lift]",
		Short: "Keep new images out of a namespace for a while",
		Long: `While a namespace is frozen, release, promote and rollout-latest ship nothing
there. An undo, a rollback and a wait still work. With no flag, show the freeze.`,
		Example: `  # Stop releases for the evening
  kubectl deploy freeze --for 6h --reason 'the sale starts at eight'

  # See where that holds, and end it early
  kubectl deploy freeze --contexts 'prod-*'
  kubectl deploy freeze --contexts 'prod-*' --lift`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(env, command) },
	}
	flags := command.Flags()
	markAs(sharedMark, flags, func() {
		f.contexts.addTo(flags)
		f.addOutputFlags(command)
		f.addWriteFlags(command)
	})
	flags.DurationVar(&f.length, "for", 0, "Freeze the namespace for this long")
	flags.StringVar(&f.until, "until", "", "Freeze it until this `TIME`, such as 2027-01-04T08:00:00+01:00")
	flags.StringVar(&f.reason, "reason", "", "Show this `TEXT` to whoever meets the freeze")
	flags.BoolVar(&f.lift, "lift", false, "End the freeze")
	command.MarkFlagsMutuallyExclusive("for", "until", "lift")
	return command
}

func (f *freezeFlags) run(env environment, command *cobra.Command) error {
	request, err := f.toOptions(command.Flags(), time.Now())
	if err != nil {
		return err
	}
	s, err := f.toSession(env, freezing.Selection)
	if err != nil {
		return err
	}
	newVerb := func(fleet.Member) run.Verb[freezing.Details] { return freezing.Verb(s.selection, request) }
	return execute(command.Context(), s, newVerb, freezing.View(request.Mode))
}

func (f *freezeFlags) toOptions(flags *pflag.FlagSet, now time.Time) (o freezing.Options, err error) {
	o.Now, o.Freeze.Reason = now, f.reason
	switch {
	case flags.Changed("for"):
		o.Mode, o.Freeze.Until = freezing.Set, now.Add(f.length)
	case flags.Changed("until"):
		o.Mode = freezing.Set
		if o.Freeze.Until, err = time.Parse(time.RFC3339, f.until); err != nil {
			return o, fmt.Errorf("--until: %q is not a time with its zone, such as 2027-01-04T08:00:00+01:00", f.until)
		}
	case f.lift:
		o.Mode = freezing.Lift
	}
	o.Freeze.Until = o.Freeze.Until.UTC().Truncate(time.Second)
	switch sets := o.Mode == freezing.Set; {
	case sets != (f.reason != ""):
		return o, errors.New("a freeze needs both a --reason and its end, which is --for or --until")
	case sets && !o.Freeze.Holds(now):
		return o, errors.New("the end of a freeze must be in the future")
	case len(f.reason) > record.MaxTextBytes:
		return o, fmt.Errorf("--reason may have at most %d bytes", record.MaxTextBytes)
	}
	return o, nil
}
