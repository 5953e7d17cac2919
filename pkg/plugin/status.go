package plugin

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/overview"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

type statusFlags struct {
	commonFlags
	registry   registryFlags
	noRegistry bool
}

type statusOptions struct {
	*session
	survey overview.Survey
	flags  *pflag.FlagSet
}

func newStatusCommand(env environment) *cobra.Command {
	f := &statusFlags{}
	command := &cobra.Command{
		Use:   "status [-l LABELS]",
		Short: "Show on one page what the other verbs would act on",
		Long: `Show the workloads, exposed Jobs, ailing Triggers and withdrawn plans of a
namespace, and the commands that would act on them. It never writes.`,
		Example: `  # Look over a namespace
  kubectl deploy status -n shop

  # Fail a CI job when anything has drifted
  kubectl deploy status -A --exit-code -o report`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("status takes no names, such as %q; narrow it with -n or -l", args[0])
			}
			options, err := f.toOptions(env, command.Flags())
			if err != nil {
				return err
			}
			return options.run(command.Context())
		},
	}
	f.addToReadOnly(command)
	f.registry.addTo(command.Flags(), 4*time.Second)
	command.Flags().BoolVar(&f.noRegistry, "no-registry", false, "Ask no registry")
	return command
}

func (f *statusFlags) toOptions(env environment, flags *pflag.FlagSet) (*statusOptions, error) {
	answers, err := f.registry.toAnswers()
	if err != nil {
		return nil, err
	}
	f.dryRun, f.selection.All = "client", f.selection.Selector == ""
	s, err := f.toSession(env, nil)
	if err != nil {
		return nil, err
	}
	images := rollout.Options{NoRegistry: f.noRegistry, AllowedRegistries: f.registry.allowed}
	return &statusOptions{session: s, flags: flags, survey: overview.Survey{Client: s.client, Scope: s.selection, Engine: s.engine, Answers: answers, Images: images}}, nil
}

func (o *statusOptions) run(ctx context.Context) error {
	results, err := o.survey.Run(ctx)
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(ctx.Err(), err)
	case !o.printer.Tabular():
		return finish(ctx, o.session, render.View[overview.Details]{}, results)
	case len(results) == 0:
		o.sayNothingFound()
		return nil
	}
	for _, section := range overview.Sections {
		if err := o.printSection(section, results); err != nil {
			return err
		}
	}
	// What is forbidden has been named in its section.
	remarked := slices.DeleteFunc(slices.Clone(results), func(r overview.Result) bool { return len(r.Findings) == 0 || overview.Forbidden(r) })
	if len(remarked) > 0 {
		o.printer.Gap()
		render.Findings(o.printer, remarked)
	}
	if commands := overview.Commands(results); len(commands) > 0 {
		o.printer.Heading("To act on this")
		for _, command := range commands {
			o.printer.Line("  %s", command.Line(o.flagsToRepeat(command.Verb)...))
		}
		if slices.ContainsFunc([]string{"token", "client-certificate", "client-key"}, o.flags.Changed) {
			o.printer.Line("  (add to each the credentials that you gave here)")
		}
	}
	return statusOf(ctx, results, o.exitCode)
}

func (o *statusOptions) printSection(section overview.Section, all []overview.Result) error {
	results := slices.DeleteFunc(slices.Clone(all), func(r overview.Result) bool { return r.Details.Section != section.Name })
	if len(results) == 0 {
		return nil
	}
	o.printer.Heading(section.Title)
	checked := slices.DeleteFunc(slices.Clone(results), func(r overview.Result) bool { return r.Details.Unchecked })
	if err := render.Table(o.printer, section.View, checked); err != nil {
		return err
	}
	var forbidden, failed []string
	for _, result := range results[len(checked):] {
		if overview.Forbidden(result) {
			forbidden = append(forbidden, result.Target.String())
		} else {
			failed = append(failed, result.Target.String())
		}
	}
	o.printKinds("you may not list", forbidden)
	o.printKinds("could not list", failed)
	return nil
}

func (o *statusOptions) printKinds(reason string, kinds []string) {
	if len(kinds) > 0 {
		o.printer.Line("(%s: %s)", reason, strings.Join(slices.Compact(kinds), ", "))
	}
}

// flagsToRepeat makes a suggested command reach the same cluster as the same user. Credentials are never among them.
func (o *statusOptions) flagsToRepeat(verb string) (words []string) {
	names := []string{"kubeconfig", "context", "cluster", "user", "as", "as-group", "as-uid", "server", "tls-server-name", "certificate-authority", "insecure-skip-tls-verify"}
	if verb == "rollout-latest" {
		names = append(names, "insecure-registry", "registry-ca", "allow-registry")
	}
	for _, name := range names {
		flag := o.flags.Lookup(name)
		for _, value := range valuesOf(flag) {
			if flag.Changed {
				words = append(words, fmt.Sprintf("--%s=%s", name, shellWord(addressLogin.ReplaceAllString(value, "://"))))
			}
		}
	}
	return words
}

var addressLogin = regexp.MustCompile(`://[^/]*@`)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
