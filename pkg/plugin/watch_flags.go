package plugin

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

// watchFlags keep a verb running.
type watchFlags struct {
	enabled, leaderElect bool
	interval             time.Duration
	lease, listen        string
	verb                 string
}

func (f *watchFlags) addTo(command *cobra.Command) {
	f.verb = command.Name()
	flags := command.Flags()
	flags.BoolVarP(&f.enabled, "watch", "w", false, "Keep running, and plan again whenever something changes")
	flags.DurationVar(&f.interval, "interval", 5*time.Minute,
		"With --watch, how often to plan again even if no object has changed")
	flags.BoolVar(&f.leaderElect, "leader-elect", false, "With --watch, work only while holding a Lease")
	flags.StringVar(&f.lease, "lease", "", "The Lease's `[NAMESPACE/]NAME`, if not kubectl-deploy-"+f.verb)
	flags.StringVar(&f.listen, "listen", "",
		"With --watch, serve /healthz and /metrics on this `ADDRESS`, such as :8080")
}

// validate refuses the flags that need --watch without it, and with it those in once, which make sense only once.
func (f *watchFlags) validate(command *cobra.Command, once ...string) error {
	given := func(name string) bool {
		flag := command.Flags().Lookup(name)
		return flag.Changed && flag.Value.String() != "false"
	}
	for _, name := range []string{"interval", "leader-elect", "listen"} {
		if given(name) && !f.enabled {
			return fmt.Errorf("--%s needs --watch", name)
		}
	}
	for _, name := range append(once, "exit-code") {
		if given(name) && f.enabled {
			return fmt.Errorf("--%s cannot be combined with --watch", name)
		}
	}
	switch {
	case f.lease != "" && !f.leaderElect:
		return errors.New("--lease needs --leader-elect")
	case f.leaderElect && given("dry-run") && command.Flag("dry-run").Value.String() != "none":
		return errors.New("--leader-elect writes a Lease, so it cannot be combined with --dry-run")
	case f.interval < time.Second:
		return errors.New("--interval must be at least 1s")
	default:
		return nil
	}
}
