package scale

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Follower waits until the wanted replicas are ready and the surplus ones are gone.
type Follower struct {
	Waiter *wait.Waiter
	Client *cluster.Client
}

// Await is the engine's follow-up step. It also waits for an object that already had the count.
func (f Follower) Await(ctx context.Context, result *Result) {
	if result.Details.mode == Restore && result.Outcome == reconcile.Unchanged {
		return // It was never parked.
	}
	j := &countJudge{ctx: ctx, client: f.Client, details: &result.Details}
	subject := wait.Subject{Object: result.Objects[0], Judge: j.judge}
	if selector := j.podSelector(subject.Object); selector != nil {
		subject.Related = []cluster.Query{workload.PodQuery(subject.Object, selector)}
	}
	progress := f.Waiter.Until(ctx, subject)
	if result.Details.Wait = progress.State; progress.State != workload.Done {
		result.Fail(wait.Finding(result.Target, progress, code.Failed))
	} else if j.caveat != "" {
		result.Add(reconcile.Note(code.NotChecked, result.Target, "%s", j.caveat))
	}
}

type countJudge struct {
	ctx     context.Context
	client  *cluster.Client
	details *Details
	// counts belong to version, so that an unknown layout costs one read per change.
	counts  counts
	version string
	// caveat says what the last judgement could not see.
	caveat string
}

func (j *countJudge) refresh(object cluster.Object) (err error) {
	if object.GetResourceVersion() != j.version {
		if j.counts, err = j.details.layout.readCounts(j.ctx, j.client, object); err == nil {
			j.version = object.GetResourceVersion()
		}
	}
	return err
}

func (j *countJudge) podSelector(object cluster.Object) labels.Selector {
	// This is not kept: the object is our own picture of the write, with the status from before it.
	if found, err := j.details.layout.readCounts(j.ctx, j.client, object); err == nil && found.selector != "" {
		if selector, err := labels.Parse(found.selector); err == nil {
			return selector
		}
	}
	return workload.PodSelector(object)
}

func (j *countJudge) judge(seen wait.Seen) workload.Progress {
	if err := j.refresh(seen.Object); err != nil {
		return wait.Blind("its scale", err)
	}
	selected, err := seen.Related(cluster.Pods.Resource)
	if err != nil && !errors.Is(err, wait.ErrHidden) {
		return wait.Blind("its pods", err)
	}
	pods, _ := workload.OwnPods(seen.Object, selected)
	state := replicas{counts: j.counts, object: seen.Object, builtIn: j.details.layout.builtIn, pods: pods, podsVisible: err == nil}
	j.details.Ready, j.caveat = state.readyCount(), state.caveat(*j.details.To < ptr.Deref(j.details.From, 0))
	return state.progress(*j.details.To)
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
	for _, pod := range workload.Staying(r.pods) {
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
		return workload.Superseded.Because("something else changed the count to %d, with %s", ptr.Deref(r.wanted, 0), tally)
	case surplus > 0 && wanted == 0:
		return workload.Pending.Because("%d still running", surplus)
	case workload.StatusIsStale(r.object, r.builtIn):
		return workload.Pending.Because("%s; its controller has not seen the change", tally)
	case surplus > 0:
		return workload.Pending.Because("%s, %d more still to go", tally, surplus)
	case ready < wanted:
		return workload.Pending.Because("%s%s", tally, workload.Holdup(r.object, r.pods))
	case r.readyCount() == nil && wanted > 0 && workload.SaysNotReady(r.object):
		return workload.Pending.Because("%d of %d exist, but it is not ready", r.running, wanted)
	default:
		return workload.Done.Because("%s", tally)
	}
}
