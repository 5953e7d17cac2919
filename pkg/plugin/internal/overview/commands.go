package overview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/shell"
)

// Command is one call of a verb that would act on what the page shows.
type Command struct {
	// Program is kubectl deploy, unless it is set.
	Program         string
	Verb, Namespace string
	// Context is set on a page that spans several.
	Context string
	Flags   string
	Objects []string
}

// action is a verb, with its flags, that would act on one item.
type action struct{ program, verb, flags string }

func ifPlanned(outcome reconcile.Outcome, next action) []action {
	if outcome != reconcile.Planned {
		return nil
	}
	return []action{next}
}

// Commands returns the calls that the items ask for, one per verb, namespace and context.
func Commands(items []Item) (commands []Command) {
	for _, item := range items {
		namespace := item.Target.Namespace
		for _, next := range item.Data.actions {
			i := slices.IndexFunc(commands, func(c Command) bool {
				return c.Program == next.program && c.Verb == next.verb && c.Flags == next.flags &&
					c.Namespace == namespace && c.Context == item.Context
			})
			if i < 0 {
				i = len(commands)
				commands = append(commands, Command{
					Program:   next.program,
					Verb:      next.verb,
					Namespace: namespace,
					Context:   item.Context,
					Flags:     next.flags,
				})
			}
			commands[i].Objects = append(commands[i].Objects, item.Target.String())
		}
	}
	return commands
}

// Line returns the command as it is typed, with any further flags.
func (c Command) Line(flags ...string) string {
	words := append([]string{cmp.Or(c.Program, "kubectl deploy"), c.Verb}, c.Objects...)
	if c.Namespace != "" {
		words = append(words, "-n", c.Namespace)
	}
	if c.Flags != "" {
		words = append(words, c.Flags)
	}
	if c.Context != "" {
		words = append(words, "--context", shell.Word(c.Context))
	}
	return strings.Join(append(words, flags...), " ")
}
