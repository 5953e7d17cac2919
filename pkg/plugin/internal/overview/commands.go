package overview

import (
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// Command is one call of a verb that would act on what the page shows.
type Command struct {
	Verb, Namespace string
	Flags           string
	Objects         []string
}

// Commands returns the calls that the results ask for, one per verb and namespace.
func Commands(results []Result) (commands []Command) {
	add := func(result Result, verb, flags string) {
		namespace := result.Target.Namespace
		i := slices.IndexFunc(commands, func(c Command) bool { return c.Verb == verb && c.Flags == flags && c.Namespace == namespace })
		if i < 0 {
			i, commands = len(commands), append(commands, Command{Verb: verb, Namespace: namespace, Flags: flags})
		}
		commands[i].Objects = append(commands[i].Objects, result.Target.String())
	}
	for _, result := range results {
		d, pending := result.Details, result.Outcome == reconcile.Planned
		switch {
		case d.Rollout != nil && pending && !d.Rollout.Refused():
			add(result, "rollout-latest", "")
		case d.Expose != nil && pending:
			add(result, "expose-job", "")
		case d.Catalog != nil && pending:
			add(result, "prune-plans", "")
		case d.Trigger != nil && d.Trigger.Prunable:
			add(result, "trigger-status", "--fix --prune")
		case d.Trigger != nil && d.Trigger.Fixable:
			add(result, "trigger-status", "--fix")
		case d.Trigger != nil:
			add(result, "trigger-status", "--explain")
		}
		if d.parked() {
			add(result, "scale", "--restore")
		}
	}
	return commands
}

// Line returns the command as it is typed, with any further flags.
func (c Command) Line(flags ...string) string {
	words := append([]string{"kubectl deploy", c.Verb}, c.Objects...)
	if c.Namespace != "" {
		words = append(words, "-n", c.Namespace)
	}
	if c.Flags != "" {
		words = append(words, c.Flags)
	}
	return strings.Join(append(words, flags...), " ")
}
