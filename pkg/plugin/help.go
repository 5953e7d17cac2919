package plugin

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// everydayFlags are the connection flags that help does show.
var everydayFlags = []string{"namespace", "context"}

// printUsage lists a verb's own flags before those that every verb shares, and leaves the connection flags to options.
func printUsage(command *cobra.Command, width int) error {
	var text strings.Builder
	section := func(title, body string) {
		body = strings.TrimRight(body, "\n")
		if body != "" {
			fmt.Fprintf(&text, "%s:\n%s\n\n", title, body)
		}
	}
	for _, group := range command.Groups() {
		section(group.Title, verbsIn(command, group.ID))
	}
	section("Commands", verbsIn(command, ""))
	if command.Runnable() {
		section("Usage", "  "+strings.TrimSuffix(command.UseLine(), " [flags]"))
	}
	section("Examples", command.Example)
	byMark := splitFlags(command)
	section("Flags", byMark[ownMark].FlagUsagesWrapped(width))
	section("Check flags", byMark[checkMark].FlagUsagesWrapped(width))
	section("Canary and migration flags", byMark[preludeMark].FlagUsagesWrapped(width))
	section("Gate flags", byMark[gateMark].FlagUsagesWrapped(width))
	section("Registry and rollout flags", byMark[shippingMark].FlagUsagesWrapped(width))
	section("Shared flags", byMark[sharedMark].FlagUsagesWrapped(width))
	fmt.Fprintf(&text,
		"Use \"%s options\" for the connection flags, which are kubectl's.\n", command.Root().CommandPath())
	_, err := io.WriteString(command.OutOrStdout(), text.String())
	return err
}

func verbsIn(command *cobra.Command, group string) string {
	var verbs strings.Builder
	for _, verb := range command.Commands() {
		if verb.IsAvailableCommand() && verb.GroupID == group {
			fmt.Fprintf(&verbs, "  %-16s %s\n", verb.Name(), verb.Short)
		}
	}
	return verbs.String()
}

// The marks that sort flags into the sections of help.
const (
	ownMark      = ""
	checkMark    = "kubectl-deploy/check"
	preludeMark  = "kubectl-deploy/prelude"
	gateMark     = "kubectl-deploy/gate"
	sharedMark   = "kubectl-deploy/shared"
	shippingMark = "kubectl-deploy/shipping"
)

// markAs marks the flags that add brings.
func markAs(mark string, flags *pflag.FlagSet, add func()) {
	before := map[string]bool{}
	flags.VisitAll(func(flag *pflag.Flag) { before[flag.Name] = true })
	add()
	flags.VisitAll(func(flag *pflag.Flag) {
		if !before[flag.Name] {
			_ = flags.SetAnnotation(flag.Name, mark, nil) // The flag exists.
		}
	})
}

func splitFlags(command *cobra.Command) map[string]*pflag.FlagSet {
	byMark := map[string]*pflag.FlagSet{}
	for _, mark := range []string{ownMark, checkMark, preludeMark, gateMark, shippingMark, sharedMark} {
		byMark[mark] = pflag.NewFlagSet(mark, pflag.ContinueOnError)
	}
	command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		section := byMark[ownMark]
		for mark := range flag.Annotations {
			section = cmp.Or(byMark[mark], section)
		}
		if flag.Name != "help" {
			section.AddFlag(flag)
		}
	})
	for _, name := range everydayFlags {
		if shared := byMark[sharedMark]; shared.HasFlags() {
			shared.AddFlag(command.Flag(name))
		}
	}
	return byMark
}

func newOptionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "options",
		Short: "List the connection flags, which every verb takes",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			command.Print(command.Root().PersistentFlags().FlagUsagesWrapped(render.Width(command.OutOrStdout())))
		},
	}
}
