package await

import (
	"cmp"
	"context"
	"time"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// statusJudge goes by kstatus, for the kinds that have no rule here. kstatus calls whatever it does not
// understand Current, so it is asked only about a status that it can read.
type statusJudge struct {
	// object is as it was last seen.
	object   cluster.Object
	logLines int
	// statusDue is how long an object's controller is given to write a first status.
	statusDue time.Time
}

func newStatusJudge(ctx context.Context, reads cluster.Reader, object cluster.Object, o Options) *statusJudge {
	j := &statusJudge{object: object, logLines: o.LogLines}
	if mayHaveStatus(ctx, reads, object) {
		j.statusDue = object.GetCreationTimestamp().Add(object.ServerBehind() + o.Grace)
		if latest := time.Now().Add(o.Grace); j.statusDue.After(latest) {
			j.statusDue = latest // The server's clock is ahead.
		}
	}
	return j
}

// mayHaveStatus is false only for a kind that is known to have no status subresource.
func mayHaveStatus(ctx context.Context, reads cluster.Reader, object cluster.Object) bool {
	has, err := reads.HasSubresource(ctx, object.Resource, "status")
	return has || err != nil
}

func (j *statusJudge) Condition(started time.Time) wait.Condition {
	return wait.Condition{Object: j.object, Judge: j.look, Started: started}
}

func (j *statusJudge) look(now wait.Snapshot) workload.Progress {
	j.object = now.Object
	switch {
	case j.object.Is(cluster.Pods):
		return podProgress(j.object)
	case hasTellingStatus(j.object):
		return kstatusProgress(j.object)
	// Flux always writes a status, so without one its controller is not at work.
	case j.object.Is(owner.FluxHelmReleases), j.object.Is(owner.FluxKustomizations),
		!run.IsBuiltIn(j.object) && now.Now.Before(j.statusDue):
		return workload.Pending.Because("its controller has not written a status yet")
	default:
		return noStatus(j.object)
	}
}

func noStatus(object cluster.Object) workload.Progress {
	return workload.Passive.Because("a %s has no status that says whether it is ready", object.GetKind())
}

// hasTellingStatus picks a status with something in it that kstatus goes by.
func hasTellingStatus(object cluster.Object) bool {
	if kstatus.GetLegacyConditionsFn(object.Unstructured) != nil {
		_, hasStatus := object.Object["status"]
		return hasStatus && !object.Is(cluster.Services)
	}
	for _, kind := range []string{"Ready", string(kstatus.ConditionReconciling), string(kstatus.ConditionStalled)} {
		if workload.Condition(object, kind).Type != "" {
			return true
		}
	}
	return workload.HasObservedGeneration(object)
}

func kstatusProgress(object cluster.Object) workload.Progress {
	result, err := kstatus.Compute(object.Unstructured)
	// Some controllers say only in each condition which generation it is about, and kstatus does not look there.
	observed := workload.Condition(object, "Ready").ObservedGeneration
	switch {
	case err != nil:
		return workload.Unknown.Because("cannot read its status: %s", err)
	case observed > 0 && observed < object.GetGeneration():
		return workload.Pending.Because("waiting for the controller to see the change")
	case result.Status == kstatus.CurrentStatus:
		return workload.Done.Because("%s", result.Message)
	case result.Status == kstatus.FailedStatus:
		return workload.Failed.Because("%s", cmp.Or(result.Message, "it has stalled"))
	default:
		return workload.Pending.Because("%s", cmp.Or(result.Message, "it is not ready yet"))
	}
}

// podProgress judges a pod that is meant to end by its end. kstatus would call one that has failed Current.
func podProgress(object cluster.Object) workload.Progress {
	pod, err := cluster.Decode[corev1.Pod](object)
	switch {
	case err != nil:
		return workload.Unknown.Because("%s", err)
	case pod.Status.Phase == corev1.PodSucceeded:
		return workload.Done.Because("it has completed")
	case pod.Status.Phase == corev1.PodFailed:
		problems := workload.ProblemsOfRuns([]corev1.Pod{pod})
		return workload.Failed.Because("it has failed%s", workload.WhyNotReady(object, problems))
	case pod.Spec.RestartPolicy != corev1.RestartPolicyAlways:
		return workload.Pending.Because("it has not ended yet")
	default:
		return kstatusProgress(object)
	}
}

func (j *statusJudge) conclude(progress workload.Progress) conclusion {
	c := ended(j.object.Ref(), verdictOfState(progress.State), progress, code.StatusFailed)
	c.object = j.object
	if c.Verdict != "" {
		c.JudgedBy = ByKstatus
	}
	// A pod that has completed may be cleaned up, and no other built-in kind gets a telling status later.
	c.mayChange = progress.State.AtRest() && !run.IsBuiltIn(j.object)
	return c
}

func (j *statusJudge) investigate(ctx context.Context, reads cluster.Reader, c *conclusion) {
	if pod, err := cluster.Decode[corev1.Pod](j.object); err == nil && j.object.Is(cluster.Pods) {
		c.evidence = evidence.Collect(ctx, reads, j.object, workload.ProblemsOfRuns([]corev1.Pod{pod}), j.logLines)
	}
}
