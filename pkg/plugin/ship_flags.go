package plugin

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
)

// addShipFlags binds the flags that say how a rollout is judged, and what happens if it fails.
func addShipFlags(flags *pflag.FlagSet, wait *waitFlags, options *ship.Options) {
	wait.addTo(flags, "each rollout has finished and stayed up, and fail early if its pods cannot")
	flags.BoolVar(&options.Rollback, "rollback-on-failure", false,
		"Wait, and restore the earlier images if the rollout fails")
	flags.DurationVar(&options.Soak, "soak", 15*time.Second,
		"Wait, and have the new pods stay ready with no restart for this long; 0 turns that off")
	flags.Int32Var(&options.MaxRestarts, "max-restarts", 3,
		"Fail a rollout when a changed container reaches this `COUNT` of restarts, or of failed pulls")
	flags.DurationVar(&options.Grace, "failure-grace", 20*time.Second,
		"How long a new pod may be unable to start; --max-restarts fails the rollout sooner")
	flags.IntVar(&options.LogLines, "log-lines", 20,
		"Show this `COUNT` of lines from the end of a failed container's log; 0 reads no log")
}

// completeShipping checks those flags, and fills in the options that follow from them.
func completeShipping(flags *pflag.FlagSet, wait *waitFlags, options *ship.Options) error {
	switch {
	case options.Grace < 0:
		return errors.New("--failure-grace cannot be negative")
	case options.Soak < 0:
		return errors.New("--soak cannot be negative")
	case options.MaxRestarts < 1:
		return errors.New("--max-restarts must be at least 1")
	case options.LogLines < 0:
		return errors.New("--log-lines cannot be negative")
	}
	wait.wait = wait.wait || options.Rollback || flags.Changed("soak") && options.Soak > 0
	options.Wait = wait.requested()
	options.Now = time.Now
	return nil
}
