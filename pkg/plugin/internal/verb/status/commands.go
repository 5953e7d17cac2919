package status

import (
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Command is one call of a verb that would act on what the page shows.
type Command struct {
	// WayBack, if set, is another tool's command, which stands in place of all but the Context.
	WayBack         reconcile.WayBack
	Verb, Namespace string
	// Context is set on a page that spans several.
	Context string
	Flags   string
	// Objects are names, or the flags that find them.
	Objects []string
}

// action is a verb, with its flags, that would act on one item.
type action struct {
	verb, flags string
	wayBack     reconcile.WayBack
	// searches says that the verb, given no names, finds just the items that ask for this action.
	searches bool
}

func ifPlanned(outcome reconcile.Outcome, next action) []action {
	if outcome != reconcile.Planned {
		return nil
	}
	return []action{next}
}

// Beyond these numbers, a list is more than anyone would read or paste.
const (
	maxNames        = 5
	maxCallsOfAVerb = 3
)

// Commands returns a few calls that act on the items, and how many more it would take to reach them all.
// search is the selection of the page.
func Commands(items []Item, search cluster.Selection) (commands []Command, more int) {
	calls := map[string]int{}
	for _, group := range groupByAction(items) {
		for _, command := range group.commands(search) {
			calls[command.Verb]++
			if calls[command.Verb] > maxCallsOfAVerb {
				more++
			} else {
				commands = append(commands, command)
			}
		}
	}
	return commands, more
}

// group is the objects of one context that ask for the same action.
type group struct {
	action
	context string
	objects []cluster.Ref
}

func groupByAction(items []Item) (groups []group) {
	for _, item := range items {
		for _, next := range item.Data.actions {
			i := slices.IndexFunc(groups, func(g group) bool { return g.action == next && g.context == item.Context })
			if i < 0 {
				i, groups = len(groups), append(groups, group{action: next, context: item.Context})
			}
			groups[i].objects = append(groups[i].objects, item.Target)
		}
	}
	for i, g := range groups {
		groups[i].searches = g.searches && !slices.ContainsFunc(items, func(item Item) bool {
			return item.Context == g.context && item.Data.spareFrom == g.verb
		})
	}
	return groups
}

// commands has a call for each namespace, or one search where that is shorter and finds the same.
func (g group) commands(search cluster.Selection) (commands []Command) {
	call := Command{WayBack: g.wayBack, Verb: g.verb, Flags: g.flags, Context: g.context}
	if g.wayBack != (reconcile.WayBack{}) {
		return []Command{call} // One rollback of a release serves all its workloads.
	}
	for _, object := range g.objects {
		i := slices.IndexFunc(commands, func(c Command) bool { return c.Namespace == object.Namespace })
		if i < 0 {
			i, commands = len(commands), append(commands, call)
			commands[i].Namespace = object.Namespace
		}
		commands[i].Objects = append(commands[i].Objects, object.String())
	}
	if !g.searches || search.Names() || len(commands) == 1 && len(g.objects) <= maxNames {
		return commands
	}
	call.Objects = []string{"--all"}
	if search.Selector != "" {
		call.Objects = []string{"-l", reconcile.ShellWord(search.Selector)}
	}
	call.Namespace = commands[0].Namespace
	if len(commands) > 1 || call.Namespace == "" {
		call.Namespace, call.Objects = "", append(call.Objects, "-A")
	}
	return []Command{call}
}

// Line returns the command as it is typed, with any further flags.
func (c Command) Line(flags ...string) string {
	if c.Context != "" {
		flags = append([]string{"--context " + reconcile.ShellWord(c.Context)}, flags...)
	}
	if c.WayBack != (reconcile.WayBack{}) {
		return c.WayBack.Line(flags...)
	}
	words := append([]string{"kubectl deploy", c.Verb}, c.Objects...)
	if c.Namespace != "" {
		words = append(words, "-n", c.Namespace)
	}
	if c.Flags != "" {
		words = append(words, c.Flags)
	}
	return strings.Join(append(words, flags...), " ")
}
