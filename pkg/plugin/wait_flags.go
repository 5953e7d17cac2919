package plugin

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/pflag"
)

const defaultWaitTimeout = 10 * time.Minute

// waitFlags are --wait and --timeout as kubectl scale means them: a timeout implies the wait.
type waitFlags struct {
	wait    bool
	timeout time.Duration
}

func (f *waitFlags) addTo(flags *pflag.FlagSet, until string) {
	flags.BoolVar(&f.wait, "wait", false, "Wait until "+until)
	flags.DurationVar(&f.timeout, "timeout", 0, "Wait for at most this long; --wait alone allows 10m")
}

func (f *waitFlags) requested() bool { return f.wait || f.timeout > 0 }

// toTimeout returns zero if nothing is to be waited for.
func (f *waitFlags) toTimeout() (time.Duration, error) {
	switch {
	case f.timeout < 0:
		return 0, errors.New("--timeout cannot be negative")
	case f.wait:
		return cmp.Or(f.timeout, defaultWaitTimeout), nil
	default:
		return f.timeout, nil
	}
}
