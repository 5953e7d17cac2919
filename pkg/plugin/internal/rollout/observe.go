package rollout

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// observation is everything that a plan is made from.
type observation struct {
	workload workload.Workload
	Resolution
	now time.Time
	run record.Run
	// memory is read only when there is something to write or to judge.
	memory record.Memory
	// pods are read only when it matters what ran before.
	pods []corev1.Pod
	// version is the ReplicationController of a DeploymentConfig's newest rollout.
	version    cluster.Object
	versionErr error
	// progress, if set, saves lastRollout from decoding the workload again.
	progress *workload.Progress
}

// planner plans for the workloads of one batch.
type planner struct {
	source  Source
	options Options
	run     record.Run
	// referrers maps each object that holds a selected Argo Rollout's template to that Rollout.
	referrers map[cluster.Ref]cluster.Ref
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
	w, failure := ReadWorkload(ctx, reads, target)
	if failure != nil {
		return Plan{}.Fail(*failure), workload.Progress{}
	}
	o := p.observe(ctx, reads, w)
	return withSightings(plan(o, p.options), w, o.firstSeen), o.lastRollout()
}

func (p planner) observe(ctx context.Context, reads cluster.Reader, w workload.Workload) observation {
	o := observation{workload: w, now: p.options.Now(), run: p.run}
	var reading sync.WaitGroup
	if w.Is(cluster.DeploymentConfigs) && workload.LatestVersion(w.Object) > 0 {
		reading.Go(func() {
			query := workload.VersionQuery(w.Object)
			o.version, o.versionErr = reads.Get(ctx, query.Resource, query.Namespace, query.Name)
		})
	}
	o.Resolution = p.passGates(ctx, reads, w, p.source(ctx, reads, w))
	reading.Wait()
	o.progress = new(o.lastRollout())
	if len(o.Moves) > 0 || p.options.judges() {
		o.memory = record.Read(ctx, reads, w)
	}
	if len(o.Moves) > 0 && !p.options.Inspect && !p.options.DryRun {
		o.run = signed(ctx, reads, o.run)
	}
	recordMatters := len(o.Moves) > 0 && (!p.options.RecordUnseen || o.Undo != nil)
	if recordMatters && !o.templateSaysWhatRuns() || p.options.judges() && o.mayBeUnrecordedRollout() {
		o.pods, _ = ReadPods(ctx, reads, w) // Without them, a rollback goes by the template.
	}
	return o
}

// signed returns a run with its user, whom each cluster knows by a name of its own.
func signed(ctx context.Context, reads cluster.Reader, run record.Run) record.Run {
	run.User = record.Shorten(reads.User(ctx))
	return run
}

// templateSaysWhatRuns picks a workload that has settled on images which all have a digest.
func (o observation) templateSaysWhatRuns() bool {
	_, open := o.openWrite()
	bare := func(c workload.Container) bool { return image.DigestOf(c.Image) == "" }
	return !open && o.lastRollout().State == workload.Done && !slices.ContainsFunc(o.workload.Containers, bare)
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
	case o.progress != nil:
		return *o.progress
	case !o.workload.Is(cluster.DeploymentConfigs):
		return workload.RolloutProgress(o.workload.Object, cluster.Object{})
	case o.version.Exists():
		return workload.VersionProgress(o.version)
	default:
		return workload.Progress{State: workload.Unknown}
	}
}
