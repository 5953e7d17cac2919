package canary

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// startTimeout is far longer than the Job controller needs, unless a queue has suspended the Job.
	startTimeout = 15 * time.Second
	// removalTimeout bounds the deletes and the wait for the pods to stop, which go on after an interrupt.
	removalTimeout = 10 * time.Second
	pollPause      = 100 * time.Millisecond
)

// Running is a canary whose lease is being renewed.
type Running struct {
	// Workload is its ReplicaSet.
	Workload workload.Workload

	engine       reconcile.Engine
	deployment   cluster.Ref
	job          cluster.Object
	stopRenewing context.CancelFunc
	renewing     sync.WaitGroup
}

// Start makes a canary with some containers' images replaced. Call Remove even if it fails.
func Start(
	ctx context.Context, engine reconcile.Engine, deployment workload.Workload, images map[string]string, pods int,
) (*Running, *reconcile.Finding) {
	r := &Running{engine: engine, deployment: deployment.Ref(), stopRenewing: func() {}}
	wanted, err := objectsFor(deployment, images, pods)
	if err != nil {
		return r, new(reconcile.Failure(r.deployment, err))
	}
	r.removeOrphans(ctx, deployment)
	// The lease is counted on the wall clock, which goes on while a laptop sleeps.
	began := time.Now().Round(0)
	var failure *reconcile.Finding
	r.job, failure = r.create(ctx, wanted.job)
	if failure != nil {
		return r, failure
	}
	failure = r.awaitDeadline(ctx)
	if failure != nil {
		return r, failure
	}
	var renewals context.Context
	renewals, r.stopRenewing = context.WithCancel(ctx)
	r.renewing.Go(func() { r.renew(renewals, began) })
	wanted.replicaSet.SetOwnerReferences(controlledBy(r.job))
	replicaSet, failure := r.create(ctx, wanted.replicaSet)
	if failure != nil {
		return r, failure
	}
	r.Workload, _ = workload.Read(replicaSet, replicaSet) // It has the Deployment's template.
	return r, nil
}

func (r *Running) create(ctx context.Context, object cluster.Object) (cluster.Object, *reconcile.Finding) {
	created, failure := r.engine.ApplyOne(ctx, reconcile.Change{Action: reconcile.Create, Object: object})
	if failure != nil {
		failure.Object, failure.Message = r.deployment, "its canary could not be made: "+failure.Message
	}
	return created, failure
}

// awaitDeadline waits until the Job has started, as its deadline counts only from then.
func (r *Running) awaitDeadline(ctx context.Context) *reconcile.Finding {
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for cluster.Sleep(starting, pollPause) {
		live, err := r.engine.Writer.Refresh(starting, r.job)
		if err != nil && starting.Err() == nil {
			return new(reconcile.Failure(r.deployment, err))
		}
		if err == nil && live.Part("status", "startTime") != nil {
			return nil
		}
	}
	return new(reconcile.Error(code.CanaryRefused, r.deployment,
		"%s was not started within %s, so a canary would not go away by itself", r.job.Ref(), startTimeout).
		WithHint("have a queue such as Kueue leave alone the Jobs with the label %s", workload.CanaryLabel))
}

// renew takes no notice of a failure. If they outlast the lease, the canary goes, and has no verdict.
func (r *Running) renew(ctx context.Context, began time.Time) {
	for cluster.Sleep(ctx, renewalPause) {
		deadline := int((time.Since(began) + lease).Seconds())
		patch := reconcile.FieldPatch(deadline, "spec", "activeDeadlineSeconds")
		renewing, cancel := context.WithTimeout(ctx, renewalPause)
		r.engine.ApplyOne(renewing,
			reconcile.Change{Action: reconcile.Patch, Object: r.job, Patch: patch, Guard: reconcile.SameObject})
		cancel()
	}
}

// Remove deletes the canary, and waits a little for its pods to go. It returns a warning if the lease must do that.
func (r *Running) Remove(ctx context.Context) (findings []reconcile.Finding) {
	r.stopRenewing()
	r.renewing.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removalTimeout)
	defer cancel()
	// The ReplicaSet goes by itself too, in case someone has deleted its owner and left it.
	var failure *reconcile.Finding
	for _, object := range []cluster.Object{r.Workload.Object, r.job} {
		if object.Exists() {
			failure = r.delete(ctx, object)
		}
	}
	if failure != nil {
		return []reconcile.Finding{reconcile.Warning(code.CanaryLeft, r.deployment,
			"its canary could not be deleted, and goes away by itself within two minutes: %s", failure.Message)}
	}
	for r.Workload.Exists() && r.hasPods(ctx) {
		cluster.Sleep(ctx, 2*pollPause)
	}
	return nil
}

func (r *Running) delete(ctx context.Context, object cluster.Object) *reconcile.Finding {
	change := reconcile.Change{Action: reconcile.Delete, Object: object, Guard: reconcile.SameObject}
	_, failure := r.engine.ApplyOne(ctx, change)
	return failure
}

func (r *Running) hasPods(ctx context.Context) bool {
	pods, _ := r.engine.NewReader().List(ctx, workload.PodQuery(r.Workload.Object, r.Workload.PodSelector()))
	return len(pods) > 0
}

// removeOrphans deletes the earlier canaries that have lost their Job, as kubectl rollout undo could find those.
func (r *Running) removeOrphans(ctx context.Context, deployment workload.Workload) {
	query, _ := workload.RevisionQuery(deployment.Object)
	isCanary, _ := labels.NewRequirement(workload.CanaryLabel, selection.Exists, nil) // The key is valid.
	query.Labels = query.Labels.Add(*isCanary)
	found, _ := r.engine.NewReader().List(ctx, query) // The next run looks again.
	for _, orphan := range slices.DeleteFunc(found, isLeased) {
		r.delete(ctx, orphan)
	}
}

func isLeased(replicaSet cluster.Object) bool {
	controller, _ := replicaSet.Controller()
	return controller.Kind == cluster.Jobs.Kind
}
