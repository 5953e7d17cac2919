package scale

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// followUp also waits for an object that already had the count.
func (o Options) followUp(result *Result) run.Step[Data] {
	if result.Data.Suspended != nil {
		return nil // A CronJob has no count to wait for.
	}
	if len(result.Objects) > 0 {
		// After a write that failed, the object does not hold what the plan meant it to.
		result.Data.Parked, _ = parkedCount(result.Objects[0])
	}
	neverParked := o.Mode == Restore && result.Outcome == reconcile.Unchanged
	if !o.Wait || neverParked || result.Outcome == reconcile.Skipped || result.Outcome == reconcile.Failed {
		return nil
	}
	return run.Read[Data](func(ctx context.Context, reads cluster.Reader) run.Step[Data] {
		j := &countJudge{result: result, readCounts: func(object cluster.Object) (counts, error) {
			return result.Data.layout.readCounts(ctx, reads, object)
		}}
		object := result.Objects[0]
		j.pods = j.podQueries(object)
		condition := wait.Condition{Object: object, Related: j.pods, Judge: j.judge}
		return run.Wait[Data]{Condition: condition, Then: j.conclude}
	})
}

type countJudge struct {
	result     *Result
	readCounts func(cluster.Object) (counts, error)
	// pods holds the query for the object's pods, if it has a selector.
	pods []cluster.Query
	// counts belong to version, so that an unknown layout costs one read per change.
	counts  counts
	version string
	// caveat says what the last judgement could not see.
	caveat string
}

// podQueries prefers the selector that the object's Scale gives.
func (j *countJudge) podQueries(object cluster.Object) []cluster.Query {
	if found, err := j.readCounts(object); err == nil && found.selector != "" {
		if selector, err := labels.Parse(found.selector); err == nil {
			return []cluster.Query{workload.PodQuery(object, selector)}
		}
	}
	return workload.PodQueries(object)
}

func (j *countJudge) judge(now wait.Snapshot) workload.Progress {
	if version := now.Object.GetResourceVersion(); version != j.version {
		found, err := j.readCounts(now.Object)
		if err != nil {
			return wait.CannotRead("its scale", err)
		}
		j.counts, j.version = found, version
	}
	var selected []cluster.Object
	var err error
	if len(j.pods) > 0 {
		selected, err = now.List(j.pods[0])
	}
	if err != nil && !apierrors.IsForbidden(err) {
		return wait.CannotRead("its pods", err)
	}
	pods, _ := workload.OwnPods(now.Object, selected)
	data := &j.result.Data
	state := replicas{
		counts:      j.counts,
		object:      now.Object,
		builtIn:     data.layout.builtIn,
		pods:        pods,
		podsVisible: len(j.pods) > 0 && err == nil,
	}
	data.Ready = state.readyCount()
	j.caveat = state.caveat(*data.To < ptr.Deref(data.From, 0))
	return state.progress(*data.To)
}

func (j *countJudge) conclude(progress workload.Progress) run.Step[Data] {
	result := j.result
	result.Data.Wait = progress.State
	if progress.State != workload.Done {
		result.Fail(wait.Finding(result.Target, progress, code.Failed))
	} else if j.caveat != "" {
		result.Add(reconcile.Note(code.NotChecked, result.Target, "%s", j.caveat))
	}
	if progress.State == workload.TimedOut {
		return evidence.OfPods(result, result.Objects[0], j.pods)
	}
	return nil
}

// replicas is what is known of an object's replicas at one moment.
type replicas struct {
	counts
	object      cluster.Object
	builtIn     bool
	pods        []corev1.Pod
	podsVisible bool
}

func (r replicas) readyCount() *int32 {
	if r.ready != nil || !r.podsVisible {
		return r.ready
	}
	var ready int32
	for _, pod := range workload.NotTerminating(r.pods) {
		if workload.PodReady(pod) {
			ready++
		}
	}
	return &ready
}

func (r replicas) caveat(shrinking bool) string {
	switch {
	case r.readyCount() == nil:
		return "could not check that its replicas are ready: its status only counts them"
	case shrinking && !r.podsVisible && r.builtIn:
		return "could not check for pods that are still terminating: permission denied"
	default:
		return ""
	}
}

func (r replicas) progress(wanted int32) workload.Progress {
	ready := ptr.Deref(r.readyCount(), r.running)
	tally := fmt.Sprintf("%d of %d ready", min(ready, wanted), wanted)
	surplus := max(r.running, ready, int32(len(r.pods))) - wanted
	switch {
	case !ptr.Equal(r.wanted, &wanted):
		return workload.Superseded.Because("something else changed the count to %d, with %s", ptr.Deref(r.wanted, 0),
			tally)
	case surplus > 0 && wanted == 0:
		return workload.Pending.Because("%d still running%s", surplus, workload.StillTerminating(r.pods))
	case workload.StatusIsStale(r.object, r.builtIn):
		return workload.Pending.Because("%s; its controller has not seen the change", tally)
	case surplus > 0:
		return workload.Pending.Because("%s, %d more still to go%s", tally, surplus, workload.StillTerminating(r.pods))
	case ready < wanted:
		problems := workload.Problems(r.pods, nil)
		progress := workload.Pending.Because("%s%s", tally, workload.WhyNotReady(r.object, problems))
		progress.Obstacle = workload.Obstacle(r.object, problems)
		return progress
	case r.readyCount() == nil && wanted > 0 && workload.SaysNotReady(r.object):
		return workload.Pending.Because("%d of %d exist, but it is not ready", r.running, wanted)
	default:
		return workload.Done.Because("%s", tally)
	}
}
