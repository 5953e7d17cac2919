package scale

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Verb returns the verb that sets the count of each selected object.
func Verb(selection cluster.Selection, options Options) run.Verb[Data] {
	selection.DefaultTypes = Types
	selection.Accepts = func(ctx context.Context, reads cluster.Reader, object cluster.Object) bool {
		return options.CronJobs && object.Is(cluster.CronJobs) || mayBeScalable(ctx, reads, object)
	}
	phase := run.Phase{Selection: selection}
	if len(selection.Args) == 0 && !selection.HasFiles() {
		phase.Narrow = withoutControlledReplicaSets
	}
	p := &planner{Options: options}
	verb := run.Verb[Data]{
		Selector: run.Selector{Phases: []run.Phase{phase}, Check: options.check, Prefetch: p.prefetch},
		Planner:  run.Always(p.plan),
		Related:  workload.PodQueries,
		FollowUp: options.followUp,
	}
	if selection.Lists() && options.CronJobs {
		verb.Phases = append(verb.Phases, run.Phase{Selection: cronJobsOf(selection), Narrow: withoutEarlier})
	} else if selection.Lists() && len(selection.Args) == 0 && options.parksOrRestores() {
		verb.Remark = options.mentionCronJobs(selection)
	}
	if options.ShowObjects {
		verb.Describe = showEffect
	}
	return verb
}

// mayBeScalable is also true when discovery fails, which planning then reports.
func mayBeScalable(ctx context.Context, reads cluster.Reader, object cluster.Object) bool {
	if known := slices.ContainsFunc(Types, object.Is); known || object.Resource.Empty() {
		return known
	}
	scalable, err := reads.HasSubresource(ctx, object.Resource, cluster.ScaleSubresource)
	return scalable || err != nil
}

// withoutControlledReplicaSets keeps every Deployment's old ReplicaSets from filling the table.
func withoutControlledReplicaSets(_ context.Context, _ cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	return slices.DeleteFunc(found, func(target cluster.Target) bool {
		_, controlled := target.Controller()
		return controlled && (target.Is(cluster.ReplicaSets) || target.Is(cluster.ReplicationControllers))
	})
}

func (o Options) check(targets []cluster.Target) error {
	switch {
	case len(targets) == 0 && !o.parksOrRestores():
		return errors.New("no objects passed to scale")
	case len(targets) > 1 && o.ResourceVersion != "":
		return errors.New("--resource-version needs exactly one object")
	default:
		return nil
	}
}
