package plugin

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// waveFlags have a verb that writes images go step by step. The waves themselves are among the contextFlags.
type waveFlags struct {
	batch  string
	atomic bool
}

func (f *waveFlags) addTo(flags *pflag.FlagSet, contexts *contextFlags) {
	flags.StringArrayVar(&contexts.waves, "wave", nil,
		"Wait, and ship to these `CONTEXTS` once the waves before are healthy (repeatable)")
	flags.StringVar(&f.batch, "batch", "", "Wait, and roll at most `N` or N% of a context's workloads at once")
	flags.BoolVar(&f.atomic, "atomic", false, "Wait, and take back all that the run changed if any of it fails")
}

func (f *waveFlags) complete(options *rollout.Options, contexts contextFlags, watch bool) (err error) {
	options.Staged = len(contexts.waves) > 0 || f.batch != "" || f.atomic
	if options.Staged && watch {
		return errors.New("--wave, --batch and --atomic cannot be combined with --watch")
	}
	if f.atomic {
		options.OnFailure = rollout.RollBackAll
	}
	if f.batch == "" {
		return nil
	}
	if options.Batch, err = rollout.ParseShare(f.batch); err != nil {
		return fmt.Errorf("--batch: %w", err)
	}
	return nil
}
