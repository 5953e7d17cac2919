package rollout

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Types are the kinds that --all and -l cover when no type is given.
var Types = []cluster.Type{
	cluster.Deployments, cluster.StatefulSets, cluster.DaemonSets, cluster.CronJobs,
	cluster.DeploymentConfigs, cluster.ArgoRollouts, cluster.KnativeServices,
}

// Workloads returns a selection that searches and accepts the kinds which have images to ship.
func Workloads(selection cluster.Selection) cluster.Selection {
	selection.DefaultTypes = Types
	selection.BareNameTypes = []cluster.Type{cluster.DeploymentConfigs, cluster.Deployments}
	selection.Accepts = func(_ context.Context, _ cluster.Reader, object cluster.Object) bool {
		return IsWorkload(object)
	}
	return selection
}

// IsWorkload reports whether an object is of a kind with a pod template that can be changed.
func IsWorkload(object cluster.Object) bool {
	if slices.ContainsFunc(Types, object.Is) || object.Is(cluster.ReplicaSets) ||
		object.Is(cluster.ReplicationControllers) {
		return true
	}
	_, err := workload.Read(object, object)
	return err == nil
}

// ReadWorkload returns a target with its template, which another object may hold.
func ReadWorkload(
	ctx context.Context, reads cluster.Reader, target cluster.Object,
) (workload.Workload, *reconcile.Finding) {
	holder := target
	if source, refers := workload.TemplateSource(target); refers {
		var err error
		if holder, err = reads.Get(ctx, source.Resource, source.GetNamespace(), source.GetName()); err != nil {
			failure := reconcile.Failure(target.Ref(), err)
			failure.Message = "spec.workloadRef: " + failure.Message
			return workload.Workload{}, &failure
		}
	}
	w, err := workload.Read(target, holder)
	if err != nil {
		return w, new(reconcile.Error(code.NotAWorkload, target.Ref(), "%s", err))
	}
	return w, nil
}

func templateReferrers(selected iter.Seq[cluster.Target]) map[cluster.Ref]cluster.Ref {
	referrers := map[cluster.Ref]cluster.Ref{}
	for target := range selected {
		if holder, refers := workload.TemplateSource(target.Object); refers {
			referrers[holder.Ref()] = target.Ref()
		}
	}
	return referrers
}

// otherKinds lists the kinds that are not among Types, as the arguments of a command would name them.
func otherKinds(selected iter.Seq[cluster.Target]) []string {
	kinds := sets.New[string]()
	for target := range selected {
		if !slices.ContainsFunc(Types, target.Is) {
			kinds.Insert(target.Resource.GroupResource().String())
		}
	}
	return sets.List(kinds)
}

// Keep returns the workloads that keep picks, and the targets that cannot be read, which are to fail.
// Those whose template is another's to change are dropped unseen.
func Keep(
	ctx context.Context, reads cluster.Reader, found []cluster.Target, keep func(workload.Workload) bool,
) (kept []cluster.Target) {
	referrers := templateReferrers(slices.Values(found))
	for _, target := range found {
		if target.Err != nil {
			kept = append(kept, target)
			continue
		}
		_, controlled := target.Controller()
		if _, referred := referrers[target.Ref()]; controlled || referred {
			continue
		}
		if w, failure := ReadWorkload(ctx, reads, target.Object); failure != nil || keep(w) {
			kept = append(kept, target)
		}
	}
	return kept
}

// Unread returns the failure of the first target that could not be read, if there is one.
func Unread(targets []cluster.Target) error {
	for _, target := range targets {
		if target.Err != nil && !errors.As(target.Err, new(PassedOver)) {
			return target.Err
		}
	}
	return nil
}

// NoSuchRun is the error for a run that no workload has a record of. inDoubt are those that may have lost theirs.
func NoSuchRun(id string, inDoubt []cluster.Target) error {
	message := "no selected workload has a recorded run"
	if id != "" {
		message = fmt.Sprintf("no selected workload has a record of run %q", id)
	}
	for _, target := range inDoubt {
		w, _ := workload.Read(target.Object, target.Object)
		if !w.Exists() {
			continue
		}
		if doubt, found := record.Of(w).Doubt(); found {
			return fmt.Errorf("%s, and %s cannot tell: %s", message, target.Ref(), doubt.Message)
		}
	}
	return run.NothingToDo("%s; kubectl deploy history -A lists the runs", message)
}

// ReadPods returns the workload's pods that are not being deleted.
func ReadPods(ctx context.Context, reads cluster.Reader, w workload.Workload) ([]corev1.Pod, error) {
	selector := w.PodSelector()
	if selector == nil {
		return nil, nil
	}
	selected, err := reads.List(ctx, workload.PodQuery(w.Object, selector))
	if err != nil {
		return nil, err
	}
	pods, err := workload.OwnPods(w.Object, selected)
	return workload.NotTerminating(pods), err
}

// RelatedQueries are those for a workload's pods and revisions.
func RelatedQueries(target cluster.Object) []cluster.Query {
	queries := workload.PodQueries(target)
	if revisions, needed := workload.RevisionQuery(target); needed {
		queries = append(queries, revisions)
	}
	return queries
}
