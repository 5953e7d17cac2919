package plugin

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// addJudgeFlags binds the flags that say how a rollout is judged.
func addJudgeFlags(flags *pflag.FlagSet, limits *verdict.Limits, logLines *int) {
	flags.DurationVar(&limits.Soak, "soak", verdict.DefaultLimits.Soak,
		"Have the new pods stay ready with no restart for this long; 0 turns that off")
	flags.Int32Var(&limits.MaxRestarts, "max-restarts", verdict.DefaultLimits.MaxRestarts,
		"Fail a rollout when a changed container reaches this `COUNT` of restarts, or of failed pulls")
	flags.DurationVar(&limits.Grace, "failure-grace", verdict.DefaultLimits.Grace,
		"How long a new pod may be unable to start; --max-restarts fails the rollout sooner")
	flags.IntVar(logLines, "log-lines", 20,
		"Show this `COUNT` of lines from the end of a failed container's log; 0 reads no log")
}

func checkJudgeFlags(limits verdict.Limits, logLines int) error {
	switch {
	case limits.Grace < 0:
		return errors.New("--failure-grace cannot be negative")
	case limits.Soak < 0:
		return errors.New("--soak cannot be negative")
	case limits.MaxRestarts < 1:
		return errors.New("--max-restarts must be at least 1")
	case logLines < 0:
		return errors.New("--log-lines cannot be negative")
	default:
		return nil
	}
}
