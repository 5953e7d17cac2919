package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-deploy/kubectl-deploy/krew"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// completionTimeout keeps an unreachable cluster from freezing the shell.
const completionTimeout = 3 * time.Second

func newCompletionCommand(env environment) *cobra.Command {
	var dir string
	install := &cobra.Command{
		Use:   "install",
		Short: "Let kubectl complete verbs, flags and object names",
		Long: `Write the script kubectl_complete-deploy beside the plugin, where kubectl 1.26
or later finds it. kubectl's own completion must be set up in your shell.`,
		Example: `  # Install it in a directory of your choice on PATH
  kubectl deploy completion install --dir ~/bin`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return installShim(env.Out, dir) },
	}
	install.Flags().StringVar(&dir, "dir", "", "The `DIRECTORY` on PATH to write to, if not the plugin's own")
	command := &cobra.Command{
		Use:   "completion",
		Short: "Set up tab completion",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return command.Help()
			}
			return fmt.Errorf("there is no script for %q, as kubectl's own completion serves the plugin in any shell\n"+
				`Run "kubectl deploy completion install", and see "kubectl completion --help"`, args[0])
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.AddCommand(install)
	return command
}

func installShim(out io.Writer, dir string) error {
	if dir == "" {
		// PATH gives krew's link, whose directory outlasts an upgrade. The executable's own does not.
		self, err := exec.LookPath("kubectl-deploy")
		if err != nil {
			return errors.New("kubectl-deploy is not on PATH; pass --dir")
		}
		dir = filepath.Dir(self)
	}
	shim := filepath.Join(dir, "kubectl_complete-deploy")
	if err := os.WriteFile(shim, []byte(krew.CompletionShim), 0o755); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, "Installed", shim)
	return err
}

// liveObjects lists what a selection finds. A failure only means that nothing is offered.
func liveObjects(ctx context.Context, env environment, selection cluster.Selection) (objects []cluster.Object) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	env.IOStreams = genericiooptions.NewTestIOStreamsDiscard()
	client, err := env.connect()
	if err != nil {
		return nil
	}
	selection.All = true
	selected, _ := client.Select(ctx, selection)
	for _, target := range selected.Targets {
		if target.Err == nil {
			objects = append(objects, target.Object)
		}
	}
	return objects
}

func liveNames(ctx context.Context, env environment, selection cluster.Selection) (names []string) {
	for _, object := range liveObjects(ctx, env, selection) {
		names = append(names, object.GetName())
	}
	return names
}

func offer(typed, prefix string, words []string) (offers []cobra.Completion) {
	for _, word := range words {
		if strings.HasPrefix(prefix+word, typed) {
			offers = append(offers, prefix+word)
		}
	}
	return offers
}

// completeNames offers the live objects of types, for a verb or flag that takes bare names.
func completeNames(env environment, types ...cluster.Type) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		names := liveNames(command.Context(), env, cluster.Selection{DefaultTypes: types})
		return offer(typed, "", names), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeObjects offers TYPE/ for the usual types, and then the live names of whichever type was typed.
func completeObjects(env environment, usual ...cluster.Type) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		named := func(kind string) []string {
			return liveNames(command.Context(), env, cluster.Selection{Args: []string{kind}})
		}
		if kind, _, hasType := strings.Cut(typed, "/"); hasType {
			return offer(typed, kind+"/", named(kind)), cobra.ShellCompDirectiveNoFileComp
		}
		if len(args) > 0 && !strings.Contains(args[0], "/") {
			return offer(typed, "", named(args[0])), cobra.ShellCompDirectiveNoFileComp
		}
		var kinds []string
		for _, t := range usual {
			kinds = append(kinds, t.Ref("", "").String()+"/")
		}
		return offer(typed, "", kinds), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

// completeFlag panics for a flag that does not exist, which is a mistake in the command's own definition.
func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err)
	}
}

func completeValues(command *cobra.Command, name string, values ...string) {
	completeFlag(command, name,
		func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return offer(typed, "", values), cobra.ShellCompDirectiveNoFileComp
		})
}

func completeConnectionFlags(root *cobra.Command, env environment) {
	completeFlag(root, "namespace", completeNames(env, cluster.Namespaces))
	completeFlag(root, "context", completeContexts(env))
	for _, verb := range root.Commands() {
		for _, name := range []string{"contexts", "wave"} {
			if verb.Flags().Lookup(name) != nil {
				completeFlag(verb, name, completeContexts(env))
			}
		}
	}
}

func completeContexts(env environment) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		names, _ := env.contexts()
		// --contexts and --wave take lists, of which the last name is being typed.
		return offer(typed, typed[:strings.LastIndex(typed, ",")+1], names), cobra.ShellCompDirectiveNoFileComp
	}
}
