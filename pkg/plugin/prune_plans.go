package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/catalog"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/watch"
)

type pruneFlags struct {
	commonFlags
	pruneRequest
}

type pruneRequest struct {
	filter       catalog.Filter
	classes, yes bool
	backup       string
}

type pruneOptions struct {
	*session
	pruneRequest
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
			options, err := f.toOptions(env, command, args)
			if err != nil {
				return err
			}
			return options.run(command.Context())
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
	flags.StringVar(&f.filter.Broker, "broker", "", "Look only at what the broker of this `NAME` offered")
	flags.StringVar(&f.filter.Class, "class", "", "Look only at the class of this `NAME` or external name")
	flags.BoolVar(&f.classes, "classes", false, "Also delete withdrawn classes that have no plans or instances left")
	flags.BoolVarP(&f.yes, "yes", "y", false, "Delete without asking")
	flags.StringVar(&f.backup, "backup", "", "First write what will be deleted to this new `FILE`, for kubectl apply")
}

func (f *pruneFlags) toOptions(env environment, command *cobra.Command, args []string) (*pruneOptions, error) {
	if err := f.watch.validate(command, "backup"); err != nil {
		return nil, err
	}
	if f.watch.enabled && !f.yes && f.dryRun == "none" {
		return nil, errors.New("--watch cannot ask, so it needs --yes or --dry-run")
	}
	if f.watch.enabled && f.classes && (len(args) > 0 || f.selection.HasFiles()) {
		return nil, errors.New("--watch --classes cannot be combined with names")
	}
	if _, err := os.Lstat(f.backup); f.backup != "" && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--backup: %s exists, and a backup is never overwritten", f.backup)
	}
	args = f.selectAmong(catalog.PlanTypes, args)
	o := &pruneOptions{pruneRequest: f.pruneRequest}
	var err error
	o.session, err = f.toSession(env, args)
	return o, err
}

func (o *pruneOptions) run(ctx context.Context) error {
	if served, err := o.serves(ctx, catalog.Instances, "Service Catalog"); !served {
		return err
	}
	if o.watch.enabled {
		return o.keepPruning(ctx)
	}
	targets, err := o.withdrawn(ctx)
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		o.printer.Notice("No withdrawn plans found.")
	}
	if o.printer.DryRun != reconcile.NoDryRun || o.yes && o.backup == "" {
		return finish(ctx, o.session, catalog.View, prune(ctx, o.engine, targets))
	}
	results := prune(ctx, o.engine.Previewing(), targets)
	var approved []int
	for i, result := range results {
		if result.Outcome == reconcile.Planned {
			approved = append(approved, i)
		}
	}
	if len(approved) > 0 && ctx.Err() == nil {
		if err := o.deleteApproved(ctx, targets, results, approved); err != nil {
			return err
		}
	}
	return finish(ctx, o.session, catalog.View, results)
}

// keepPruning needs no order: a class is woken when its last plan goes.
func (o *pruneOptions) keepPruning(ctx context.Context) error {
	if o.classes {
		o.selection.DefaultTypes = slices.Concat(o.selection.DefaultTypes, catalog.ClassTypesOf(o.selection.DefaultTypes))
	}
	return keepWatching(ctx, o.session, catalog.View, watch.Verb[catalog.Details]{
		Narrow: o.filter.Apply,
		Steps: func(batch []cluster.Target, _ func() []cluster.Target) reconcile.Steps[catalog.Details] {
			return reconcile.Steps[catalog.Details]{Plan: catalog.Planner(batch, nil)}
		},
	})
}

// deleteApproved asks, backs up, and puts the outcome of each delete in place of its preview.
func (o *pruneOptions) deleteApproved(ctx context.Context, targets []cluster.Target, results []catalog.Result, approved []int) error {
	if !o.yes {
		if err := confirm(ctx, o.session, catalog.View, results, "Delete "+render.Count(len(approved), "object")+"?"); err != nil {
			return err
		}
	}
	var doomed []cluster.Target
	var objects []cluster.Object
	for _, i := range approved {
		doomed, objects = append(doomed, targets[i]), append(objects, targets[i].Object)
	}
	if o.backup != "" {
		if err := catalog.WriteBackup(o.backup, objects); err != nil {
			return fmt.Errorf("nothing was deleted, as the backup failed: %w", err)
		}
	}
	for i, result := range prune(ctx, o.engine, doomed) {
		results[approved[i]] = result
	}
	return nil
}

// withdrawn returns the plans to look at, and then the classes.
func (o *pruneOptions) withdrawn(ctx context.Context) ([]cluster.Target, error) {
	plans, err := o.client.Select(ctx, o.selection)
	if i := slices.IndexFunc(plans, func(t cluster.Target) bool { return !catalog.IsPlan(t.Object) }); i >= 0 {
		return nil, fmt.Errorf("%s is not a plan", plans[i].Ref())
	}
	var classes []cluster.Target
	if o.classes && err == nil {
		classes, err = o.classesFor(ctx, plans)
	}
	reads, forPlans := o.client.NewReader(plans), o.filter
	forPlans.KeepActive = !o.selection.Searches()
	return slices.Concat(forPlans.Apply(ctx, reads, plans), o.filter.Apply(ctx, reads, classes)), err
}

// classesFor searches classes as the plans were searched, or else takes those of the named plans.
func (o *pruneOptions) classesFor(ctx context.Context, plans []cluster.Target) ([]cluster.Target, error) {
	selection := o.selection
	if selection.Searches() && !selection.HasFiles() {
		selection.DefaultTypes = catalog.ClassTypesOf(selection.DefaultTypes)
		return o.client.Select(ctx, selection)
	}
	wanted := sets.New[cluster.Ref]()
	for _, plan := range plans {
		wanted.Insert(catalog.ClassOf(plan.Object).Ref())
	}
	classes, err := o.client.Select(ctx, cluster.Selection{All: true, DefaultTypes: catalog.ClassTypesOf(selection.DefaultTypes)})
	return slices.DeleteFunc(classes, func(t cluster.Target) bool { return t.Err == nil && !wanted.Has(t.Ref()) }), err
}

// prune takes the plans, and then the classes. Each step lists afresh.
func prune(ctx context.Context, engine *reconcile.Engine, targets []cluster.Target) []catalog.Result {
	split := len(targets)
	if i := slices.IndexFunc(targets, func(t cluster.Target) bool { return !catalog.IsPlan(t.Object) }); i >= 0 {
		split = i
	}
	results := reconcile.Run(ctx, engine, targets[:split], reconcile.Steps[catalog.Details]{Plan: catalog.Planner(targets, nil)})
	leaving := sets.New[cluster.Ref]()
	for _, result := range results {
		if result.Outcome == reconcile.Planned {
			leaving.Insert(result.Target)
		}
	}
	return append(results, reconcile.Run(ctx, engine, targets[split:], reconcile.Steps[catalog.Details]{Plan: catalog.Planner(targets, leaving)})...)
}
