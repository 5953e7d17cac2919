// Package plugin is the command line of kubectl deploy.
package plugin

import (
	"cmp"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// NewCommand returns the root command with every verb. Run it with [Execute].
func NewCommand(streams genericiooptions.IOStreams) *cobra.Command {
	env := environment{IOStreams: streams, config: newConfigFlags()}
	var verbosity int
	root := &cobra.Command{
		Use:   "kubectl-deploy",
		Short: "Run one step of a controller from the terminal",
		Long: `Each verb reads live objects, works out what should change and why, shows it,
and patches the result back. It uses your own rights, and nothing is installed
in the cluster.`,
		Example: `  # See what there is to do in this namespace
  kubectl deploy status

  # Learn about one verb
  kubectl deploy rollout-latest --help`,
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl deploy"},
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			return cmp.Or(refuseBlanks(command.LocalNonPersistentFlags()), configureLogging(streams.ErrOut, verbosity))
		},
	}
	env.root = root
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.SetFlagErrorFunc(explainFlagError)
	env.config.AddFlags(root.PersistentFlags())
	root.PersistentFlags().IntVarP(&verbosity, "v", "v", 0, "Log level; 6 shows each request")
	// While cobra gathers the usage, a command's own output is a buffer, which has no width.
	root.SetUsageFunc(func(command *cobra.Command) error { return printUsage(command, render.Width(streams.Out)) })
	addGroup(root, "Look", newStatusCommand(env), newOutdatedCommand(env), newHistoryCommand(env), newWaitCommand(env))
	addGroup(root, "Ship images",
		newRolloutLatestCommand(env), newReleaseCommand(env), newPromoteCommand(env), newUndoCommand(env),
		newFreezeCommand(env), newBumpCommand(env))
	addGroup(root, "Run workloads", newScaleCommand(env), newExposeJobCommand(env))
	addGroup(root, "Look after add-ons", newTriggerStatusCommand(env), newPrunePlansCommand(env))
	root.AddCommand(newCompletionCommand(env), newOptionsCommand(), newVersionCommand())
	completeConnectionFlags(root, env)
	return root
}

func addGroup(root *cobra.Command, title string, verbs ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, verb := range verbs {
		verb.GroupID = title
	}
	root.AddCommand(verbs...)
}
