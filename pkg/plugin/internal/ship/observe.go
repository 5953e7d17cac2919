package ship

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// observation is everything that a plan is made from.
type observation struct {
	workload workload.Workload
	Resolution
	now time.Time
	// pods are read only when it matters what ran before.
	pods []corev1.Pod
	// version is the ReplicationController of a DeploymentConfig's newest rollout.
	version    cluster.Object
	versionErr error
}

// planner plans for the workloads of one batch.
type planner struct {
	source  Source
	options Options
	// referrers maps each object that holds a selected Argo Rollout's template to that Rollout.
	referrers map[cluster.Ref]cluster.Ref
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

func (p planner) plan(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
	planned, last := p.planImages(ctx, reads, target)
	planned.Data.Before = last.State
	if p.options.ReportHealth {
		planned.Add(checkHealth(ctx, reads, target, last, p.options.Now())...)
	}
	return planned
}

// planImages also returns how far the workload's last rollout has got, if it looked.
func (p planner) planImages(
	ctx context.Context, reads cluster.Reader, target cluster.Object,
) (Plan, workload.Progress) {
	if declined, isDeclined := decline(target, p.referrers, p.options); isDeclined {
		_, controlled := target.Controller()
		if controlled && p.options.Inspect && !target.Is(cluster.DeploymentConfigs) {
			return declined, workload.RolloutProgress(target, cluster.Object{})
		}
		return declined, workload.Progress{}
	}
	w, failure := readWorkload(ctx, reads, target)
	if failure != nil {
		return Plan{}.Fail(*failure), workload.Progress{}
	}
	o := p.observe(ctx, reads, w)
	return plan(o, p.options), o.lastRollout()
}

func (p planner) observe(ctx context.Context, reads cluster.Reader, w workload.Workload) observation {
	o := observation{workload: w, now: p.options.Now()}
	var reading sync.WaitGroup
	if w.Is(cluster.DeploymentConfigs) && workload.LatestVersion(w.Object) > 0 {
		reading.Go(func() {
			query := workload.VersionQuery(w.Object)
			o.version, o.versionErr = reads.Get(ctx, query.Resource, query.Namespace, query.Name)
		})
	}
	o.Resolution = p.source(ctx, reads, w)
	reading.Wait()
	if len(o.Moves) > 0 && !o.templateSaysWhatRuns() || p.options.judges() && o.mayBeUnrecordedRollout() {
		o.pods, _ = ReadPods(ctx, reads, w) // Without them, a rollback goes by the template.
	}
	return o
}

// mayBeUnrecordedRollout picks an unfinished rollout that only the change-cause ties to the plugin.
func (o observation) mayBeUnrecordedRollout() bool {
	_, recorded := lastWrite(o.workload)
	return !recorded && o.neverCompleted() && len(unrecordedMoves(o.workload)) > 0
}

// templateSaysWhatRuns picks a workload that has settled on images which all have a digest.
func (o observation) templateSaysWhatRuns() bool {
	_, open := o.openWrite()
	bare := func(c workload.Container) bool { return image.DigestOf(c.Image) == "" }
	return !open && o.lastRollout().State == workload.Done && !slices.ContainsFunc(o.workload.Containers, bare)
}

func readWorkload(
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

func (o observation) lastRollout() workload.Progress {
	switch {
	case !o.workload.Is(cluster.DeploymentConfigs):
		return workload.RolloutProgress(o.workload.Object, cluster.Object{})
	case o.version.Exists():
		return workload.VersionProgress(o.version)
	default:
		return workload.Progress{State: workload.Unknown}
	}
}
