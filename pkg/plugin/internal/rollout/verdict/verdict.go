// Package verdict judges a rollout from the states that a wait shows it. It does no I/O, and is given the time.
package verdict

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Limits say how much a rollout may go through before it has failed, and how long it must hold to have succeeded.
type Limits struct {
	// Soak is how long the new pods must stay ready with no restart.
	Soak time.Duration
	// MaxRestarts is the number of restarts, or of failed pulls, that fails a changed container.
	MaxRestarts int32
	// Grace is how long a problem may last that the change need not have caused.
	Grace time.Duration
}

// Rollout is what is judged.
type Rollout struct {
	// Workload is as the write left it, or as it was read if nothing was written.
	Workload workload.Workload
	// JustWritten says that the Workload's status is still that of the rollout before.
	JustWritten bool
	// Own says that the plugin began the rollout, in this run or in one that did not see it through.
	Own bool
	// Back says that it is a rollback.
	Back bool
	// Strict is for a workload that others are to follow: it is not enough that some of its pods serve.
	Strict bool
	// Changed are the containers whose image the rollout changed.
	Changed sets.Set[string]
}

// Judge remembers what it has seen of one rollout.
type Judge struct {
	Rollout
	limits   Limits
	failures failures
	soak     soak
	// revision is kept once it is known, as it cannot change while the template does not.
	revision workload.Revision
	blockers blockers
	// sawPods says that the pods could be read at some time.
	sawPods bool

	last Observation
	// lastTried is the last Observation in which some pod had the rollout's template.
	lastTried Observation
}

// Observation is what a Judge saw last, beyond the progress that it returned.
type Observation struct {
	Object cluster.Object
	// Problems keep the pods from being ready. When the rollout has failed, the first is the cause.
	Problems []workload.Problem
	// Suspects are those of the Problems that a changed container's image could have caused.
	Suspects []workload.Problem
	// Tried says that some pod has the rollout's template.
	Tried bool
	// OldPodsLeft says that some pod has not.
	OldPodsLeft bool
	// OnlyOldPods says that the Problems are those of pods which the rollout leaves as they are.
	OnlyOldPods bool
	// Blocking are the pods to delete when the progress is Blocked.
	Blocking []types.UID
	// PodsErr says why the pods could not be judged, and ByStatus that the workload's status stood in for some.
	PodsErr  error
	ByStatus bool
	// Degraded says what a workload lacks that has passed because it serves.
	Degraded string
}

// New returns a Judge that has seen nothing yet.
func New(rollout Rollout, limits Limits) *Judge {
	return &Judge{
		Rollout:  rollout,
		limits:   limits,
		failures: failures{limits: limits, containers: map[containerKey]*containerHistory{}},
		soak:     soak{length: limits.Soak},
		blockers: blockers{attempts: map[string][]time.Time{}},
	}
}

// Condition returns what to wait for. A wait that ends as Blocked can be taken up again with the same Condition.
func (j *Judge) Condition(started time.Time) wait.Condition {
	w := j.Workload
	var related []cluster.Query
	if w.Is(cluster.DeploymentConfigs) {
		related = append(related, workload.VersionQuery(w.Object))
	}
	if w.RefersToTemplate() {
		related = append(related, w.Holder.Query())
	}
	if selector := w.PodSelector(); selector != nil {
		related = append(related, workload.PodQuery(w.Object, selector))
	}
	condition := wait.Condition{Object: w.Object, Related: related, Judge: j.judge}
	condition.Started, condition.Soak = started, j.limits.Soak
	if j.Back {
		condition.Label = "rolling back: "
	}
	return condition
}

// AtOneLook judges a workload that is not waited for, as strictly as a rollout of the plugin's own.
func AtOneLook(w workload.Workload, limits Limits, now wait.Snapshot) workload.Progress {
	return New(Rollout{Workload: w, Own: true}, limits).judge(now)
}

// Last returns what the Judge saw last.
func (j *Judge) Last() Observation { return j.last }

func (j *Judge) judge(now wait.Snapshot) workload.Progress {
	progress := j.controllerProgress(now)
	if progress.State == workload.Superseded || progress.State == workload.Unknown || progress.Unobserved {
		return progress
	}
	pods := j.listPods(now)
	// What the pods showed before must not be forgotten because one read of them has failed.
	if pods.err != nil && j.sawPods {
		progress = wait.CannotRead("its pods", pods.err)
		progress.State, progress.Unobserved = workload.Pending, true
		return progress
	}
	j.sawPods = pods.err == nil
	judged := pods.updated
	// Where no pod is going to be replaced, the old ones say whether the workload is up.
	onlyOldPods := progress.State == workload.Passive && len(pods.updated) == 0 && !anyReady(pods.all)
	if onlyOldPods {
		judged = pods.all
	}
	events := podEvents(now, judged, j.limits.Soak > 0)
	j.soak.observe(judged, events, now)
	j.last = Observation{Object: now.Object, Tried: len(pods.updated) > 0, OnlyOldPods: onlyOldPods, PodsErr: pods.err}
	j.last.OldPodsLeft = len(pods.all) > len(pods.updated)
	j.observe(pods, workload.Problems(judged, events))
	j.failures.changed = j.changed()
	j.failures.noteController(progress, now.Now)

	if progress.State == workload.Pending && j.servesAlready(now, pods) {
		j.last.Degraded = progress.Message + workload.WhyNotReady(now.Object, j.last.Problems)
		return workload.Done.Because("%s", progress.Message)
	}
	cause, failed := j.failures.check(judged, j.last.Problems, events, now.Now, j.soak.served)
	if !failed && j.Strict {
		cause, failed = j.failures.crashLoop(judged, now.Now)
	}
	if failed {
		j.failedBy(cause)
		return workload.Failed.Because("%s", cause)
	}
	j.last.Blocking = j.dueForDeletion(pods, now.Now)
	switch {
	case len(j.last.Blocking) > 0:
		return workload.Blocked.Because("a broken pod of an earlier revision holds it up")
	case progress.State == workload.Done && workload.WantsNoPods(now.Object):
		return workload.Passive.Because("it has no pods, so none has tried the image")
	case progress.State == workload.Done, progress.State == workload.Passive:
		return j.afterSoak(progress, now, judged)
	}
	j.soak.interrupt()
	if progress.State == workload.Failed && !j.failures.final(now.Object, now.Now) {
		progress.State = workload.Pending
	}
	progress.Pausing = progress.Pausing && len(j.last.Problems) == 0
	progress.Unobserved = pods.err != nil && !apierrors.IsForbidden(pods.err)
	return j.explain(progress, now.Object, pods)
}

// changed returns the containers whose image is on trial in the pods that were judged last.
func (j *Judge) changed() sets.Set[string] {
	if j.last.OnlyOldPods {
		return nil
	}
	return j.Changed
}

func (j *Judge) observe(pods ownPods, problems []workload.Problem) {
	j.last.Problems = problems
	// One ready pod shows that the image can work, and that the others are only not there yet.
	if !anyReady(pods.updated) {
		j.last.Suspects = j.suspects(problems)
	}
	if j.last.Tried {
		j.lastTried = j.last
	} else if len(problems) == 0 {
		// A controller that gives up may take the pods away, and with them the reason.
		j.last.Problems, j.last.Suspects = j.lastTried.Problems, j.lastTried.Suspects
	}
}

func (j *Judge) failedBy(cause workload.Problem) {
	j.last.Problems = append([]workload.Problem{cause}, j.last.Problems...)
	j.last.Suspects = j.suspects([]workload.Problem{cause})
}

// servesAlready picks a workload that finished someone else's or an old rollout, and has a pod that is up.
func (j *Judge) servesAlready(now wait.Snapshot, pods ownPods) bool {
	return !j.Own && !j.Strict && workload.Serving(now.Object) &&
		(apierrors.IsForbidden(pods.err) || j.soak.countServed(pods.updated, now.Now) > 0)
}

// afterSoak holds back a good verdict until the pods have earned it.
func (j *Judge) afterSoak(progress workload.Progress, now wait.Snapshot, pods []corev1.Pod) workload.Progress {
	// Pods that cannot be seen are vouched for by a status that stays complete.
	unseen := j.last.PodsErr != nil || len(pods) < workload.UpdatedReplicas(now.Object)
	j.last.ByStatus = unseen && progress.State == workload.Done && j.limits.Soak > 0
	if j.soak.over(pods, j.last.ByStatus, now.Now) {
		return progress
	}
	if len(j.last.Problems) > 0 {
		return workload.Pending.Because("%s", j.last.Problems[0])
	}
	soaking := workload.Pending.Because("%s; waiting until they have been up for %s", progress.Message, j.limits.Soak)
	soaking.Soaking = true
	return soaking
}

// explain adds what holds up a rollout that is not complete.
func (j *Judge) explain(progress workload.Progress, object cluster.Object, pods ownPods) workload.Progress {
	if len(j.last.Problems) == 0 {
		j.last.Problems = workload.Problems(pods.all, nil)
	}
	progress.Message += cmp.Or(workload.WhyNotReady(object, j.last.Problems),
		workload.StillTerminating(pods.terminating))
	if pods.err != nil {
		progress.Message += " (its pods cannot be read, so a failure shows late)"
	}
	return progress
}
