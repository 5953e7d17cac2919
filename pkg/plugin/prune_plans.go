package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/catalog"
)

type pruneFlags struct {
	commonFlags
	request catalog.Options
	yes     bool
}

func newPrunePlansCommand(env environment) *cobra.Command {
	f := &pruneFlags{}
	command := &cobra.Command{
		Use:   "prune-plans [NAME... | -l LABELS]",
		Short: "Delete withdrawn, unused Service Catalog plans",
		Long: `List the plans that their broker has withdrawn, say which instances still hold
them, and delete the ones that none does. It covers ClusterServicePlans, and the
ServicePlans of the namespace.

On a terminal it asks before it deletes. Elsewhere it needs --yes.`,
		Example: `  # See what is on its way out, and who still holds it
  kubectl deploy prune-plans -A --dry-run

  # Clean up after one broker, emptied classes too, and keep a copy
  kubectl deploy prune-plans --broker acme --classes --backup pruned.yaml --yes`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
	}
	f.addTo(command)
	command.ValidArgsFunction = completeNames(env, catalog.PlanTypes...)
	completeFlag(command, "class", completeNames(env, catalog.ClassTypesOf(catalog.PlanTypes)...))
	return command
}

func (f *pruneFlags) addTo(command *cobra.Command) {
	f.commonFlags.addTo(command)
	f.watch.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.request.Broker, "broker", "", "Look only at what the broker of this `NAME` offered")
	flags.StringVar(&f.request.Class, "class", "", "Look only at the class of this `NAME` or external name")
	flags.BoolVar(&f.request.Classes, "classes", false,
		"Also delete withdrawn classes that have no plans or instances left")
	flags.BoolVarP(&f.yes, "yes", "y", false, "Delete without asking")
	flags.StringVar(&f.request.Backup, "backup", "",
		"First write what will be deleted to this new `FILE`, for kubectl apply")
}

func (f *pruneFlags) run(env environment, command *cobra.Command, args []string) error {
	if err := f.watch.validate(command, "backup"); err != nil {
		return err
	}
	if f.watch.enabled && !f.yes && f.dryRun == "none" {
		return errors.New("--watch cannot ask, so it needs --yes or --dry-run")
	}
	if f.watch.enabled && f.request.Classes && (len(args) > 0 || f.selection.HasFiles()) {
		return errors.New("--watch --classes cannot be combined with names")
	}
	if err := f.checkBackups(env); err != nil {
		return err
	}
	s, err := f.toSession(env, f.selectAmong(catalog.PlanTypes, args))
	if err != nil {
		return err
	}
	f.request.Ask = !f.yes
	f.request.ShowOffered = !s.selection.Searches() && !f.watch.enabled
	newVerb := func(member fleet.Member) run.Verb[catalog.Details] {
		request := f.request
		request.Backup = catalog.BackupIn(member.Context, request.Backup)
		return catalog.Verb(s.selection, request)
	}
	return execute(command.Context(), s, newVerb, catalog.View)
}

func (f *pruneFlags) checkBackups(env environment) error {
	groups, err := f.contexts.toGroups(env, f.watch.enabled)
	if err != nil || f.request.Backup == "" {
		return err
	}
	contexts := []string{""}
	if len(groups) > 0 {
		contexts = groups[0]
	}
	for _, context := range contexts {
		name := catalog.BackupIn(context, f.request.Backup)
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("--backup: %s exists, and a backup is never overwritten", name)
		}
	}
	return nil
}
