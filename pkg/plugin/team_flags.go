package plugin

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// teamFlags set a run's place among those of other people and pipelines. undo has none of them.
type teamFlags struct {
	sequence     string
	ignoreFreeze bool
}

func (f *teamFlags) addTo(flags *pflag.FlagSet) {
	markAs(gateMark, flags, func() {
		flags.StringVar(&f.sequence, "sequence", "",
			"Give the run its place in a pipeline as `SOURCE=N`, and refuse it if a higher N has shipped")
		flags.BoolVar(&f.ignoreFreeze, "ignore-freeze", false, "Ship to a frozen namespace; needs --reason")
	})
}

func (f *teamFlags) complete(options *rollout.Options) (err error) {
	switch {
	case options.Watching && (f.ignoreFreeze || f.sequence != ""):
		return errors.New("--ignore-freeze and --sequence are for one run, so they cannot be combined with --watch")
	case f.ignoreFreeze && options.Run.Reason == "":
		return errors.New("--ignore-freeze needs a --reason, which is recorded")
	case f.sequence != "":
		if options.Sequence, err = rollout.ParseSequence(f.sequence); err != nil {
			return fmt.Errorf("--sequence: %w", err)
		}
	}
	options.IgnoreFreeze = f.ignoreFreeze
	return nil
}
