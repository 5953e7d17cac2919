package plugin

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/overview"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/shell"
)

// statusPage prints the items as a page for people.
type statusPage struct {
	printer *render.Printer
	flags   *pflag.FlagSet
}

func (p statusPage) print(items []overview.Item) error {
	for _, section := range overview.Sections {
		if err := p.printSection(section, items); err != nil {
			return err
		}
	}
	// What is forbidden has been named in its section.
	withFindings := slices.DeleteFunc(slices.Clone(items), func(item overview.Item) bool {
		return len(item.Findings) == 0 || overview.Forbidden(item)
	})
	if len(withFindings) > 0 {
		p.printer.BlankLine()
		render.Findings(p.printer, withFindings)
	}
	if commands := overview.Commands(items); len(commands) > 0 {
		p.printer.Heading("To act on this")
		for _, command := range commands {
			p.printer.Line("  %s", command.Line(p.flagsToRepeat(command.Verb)...))
		}
		if slices.ContainsFunc([]string{"token", "client-certificate", "client-key"}, p.flags.Changed) {
			p.printer.Line("  (add to each the credentials that you gave here)")
		}
	}
	return nil
}

func (p statusPage) printSection(section overview.Section, all []overview.Item) error {
	items := slices.DeleteFunc(slices.Clone(all), func(item overview.Item) bool {
		return item.Data.Section != section.Name
	})
	if len(items) == 0 {
		return nil
	}
	p.printer.Heading(section.Title)
	checked := slices.DeleteFunc(slices.Clone(items), func(item overview.Item) bool { return item.Data.Unchecked })
	if err := render.Table(p.printer, section.View(), checked); err != nil {
		return err
	}
	var forbidden, failed []string
	for _, item := range items {
		kind := strings.TrimSuffix(item.Target.String()+" in "+item.Context, " in ")
		if overview.Forbidden(item) {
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

// flagsToRepeat makes a suggested command reach the same cluster as the same user. Credentials are never among them.
func (p statusPage) flagsToRepeat(verb string) (words []string) {
	names := []string{
		"kubeconfig", "context", "cluster", "user", "as", "as-group", "as-uid",
		"server", "tls-server-name", "certificate-authority", "insecure-skip-tls-verify",
	}
	if verb == "rollout-latest" || verb == "undo" {
		names = append(names, "insecure-registry", "registry-ca", "allow-registry", "registry-mirror")
	}
	for _, name := range names {
		flag := p.flags.Lookup(name)
		for _, value := range valuesOf(flag) {
			if flag.Changed {
				words = append(words,
					fmt.Sprintf("--%s=%s", name, shell.Word(addressLogin.ReplaceAllString(value, "://"))))
			}
		}
	}
	return words
}

var addressLogin = regexp.MustCompile(`://[^/]*@`)
