package plugin

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/status"
)

// statusPage prints the items as a page for people.
type statusPage struct {
	printer *render.Printer
	flags   *pflag.FlagSet
	search  cluster.Selection
}

func (p statusPage) print(items []status.Item) error {
	for _, section := range status.Sections {
		if err := p.printSection(section, items); err != nil {
			return err
		}
	}
	// What is forbidden has been named in its section.
	withFindings := slices.DeleteFunc(slices.Clone(items), func(item status.Item) bool {
		return len(item.Findings) == 0 || status.Forbidden(item)
	})
	if len(withFindings) > 0 {
		p.printer.BlankLine()
		render.Findings(p.printer, withFindings)
	}
	var lines []string
	commands, more := status.Commands(items, p.search)
	for _, command := range commands {
		lines = append(lines, command.Line(flagsToRepeat(p.flags, command.Verb)...))
	}
	p.printer.Commands(lines)
	if more > 0 {
		p.printer.Line("  (and %d more, which status shows for one namespace at a time)", more)
	}
	if len(lines) > 0 && slices.ContainsFunc([]string{"token", "client-certificate", "client-key"}, p.flags.Changed) {
		p.printer.Line("  (add to each the credentials that you gave here)")
	}
	return nil
}

func (p statusPage) printSection(section status.Section, all []status.Item) error {
	items := slices.DeleteFunc(slices.Clone(all), func(item status.Item) bool {
		return item.Data.Section != section.Name
	})
	items = slices.DeleteFunc(items, status.Unread)
	if len(items) == 0 {
		return nil
	}
	p.printer.Heading(section.Title)
	checked := slices.DeleteFunc(slices.Clone(items), func(item status.Item) bool { return item.Data.Unchecked })
	if err := render.Table(p.printer, section.View(), checked); err != nil {
		return err
	}
	var forbidden, failed []string
	for _, item := range items {
		kind := strings.TrimSuffix(item.Target.String()+" in "+item.Context, " in ")
		if status.Forbidden(item) {
			forbidden = append(forbidden, kind)
		} else if item.Data.Unchecked {
			failed = append(failed, kind)
		}
	}
	p.printKinds("you may not list", forbidden)
	p.printKinds("could not list", failed)
	return nil
}

func (p statusPage) printKinds(reason string, kinds []string) {
	if len(kinds) > 0 {
		p.printer.Line("(%s: %s)", reason, strings.Join(slices.Compact(kinds), ", "))
	}
}
