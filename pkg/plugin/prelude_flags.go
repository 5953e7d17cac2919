package plugin

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/task"
)

// preludeFlags say what comes before the writes of each wave. undo has none of them.
type preludeFlags struct{ canary, migrate string }

func (f *preludeFlags) addTo(flags *pflag.FlagSet) {
	markAs(preludeMark, flags, func() {
		flags.StringVar(&f.canary, "canary", "",
			"Wait, and first try the image in `N` or N% extra pods beside each Deployment")
		flags.StringVar(&f.migrate, "migrate", "",
			"Wait, and first run the template of the suspended `cronjob/NAME` with the new image")
	})
}

func (f *preludeFlags) given() bool { return f.canary != "" || f.migrate != "" }

func (f *preludeFlags) complete(options *rollout.Options) (err error) {
	if f.canary != "" {
		if options.Canary, err = rollout.ParseShare(f.canary); err != nil {
			return fmt.Errorf("--canary: %w", err)
		}
	}
	if f.migrate != "" {
		if options.Migrate, err = task.ParseSource(f.migrate); err != nil {
			return fmt.Errorf("--migrate: %w", err)
		}
	}
	return nil
}
