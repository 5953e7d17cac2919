package verdict

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Judge remembers what it has seen of one rollout.
type Judge struct {
	Rollout
	limits   Limits
	failures failures
	soak     soak
	blockers blockers
	// revision is kept once it is known, as it cannot change while the template does not.
	revision workload.Revision
	// later is the most that others have changed in the template since the rollout began.
	later templateChange
	// sawPods says that the pods could be read at some time.
	sawPods bool

	last Observation
	// lastTried is the last Observation in which some pod had the rollout's template.
	lastTried Observation
}

// New returns a Judge that has seen nothing yet.
func New(rollout Rollout, limits Limits) *Judge {
	return &Judge{
		Rollout: rollout,
		limits:  limits,
		failures: failures{
			limits:        limits,
			hopelessGrace: limits.Grace,
			containers:    map[containerKey]*containerHistory{},
		},
		soak:     soak{length: limits.Soak},
		blockers: blockers{attempts: map[string][]time.Time{}},
	}
}

// Condition returns what to wait for. A wait that ends as Blocked can go on with the same Condition.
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
	if revisions, needed := workload.RevisionQuery(w.Object); needed {
		related = append(related, revisions)
	}
	condition := wait.Condition{
		Object:  w.Object,
		Related: related,
		Judge:   j.look,
		Started: started,
		Soak:    j.limits.Soak,
	}
	// After a write, the watch of the pods may lag behind that of the workload.
	condition.Confirm = j.JustWritten && j.limits.Soak > 0 && w.PodSelector() != nil
	return condition
}

// look says how the rollout stands at one moment.
func (j *Judge) look(now wait.Snapshot) workload.Progress {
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
	j.last = Observation{Object: now.Object, NewPods: pods.updated, OnlyOldPods: onlyOldPods, PodsErr: pods.err}
	j.last.Controller, j.last.OldPodsLeft = progress, len(pods.all) > len(pods.updated)
	j.observe(pods, workload.Problems(judged, events))
	j.failures.changed, j.failures.standard = j.changed(), j.Standard
	j.failures.noteController(progress, now.Now)

	cause, failed := j.failures.check(judged, j.last.Problems, events, now.Now, j.soak.served)
	if (progress.State == workload.Pending || j.Earlier == Passed) && j.servesAlready(now, pods) {
		if progress.State == workload.Pending {
			j.last.Degraded = progress.Message + workload.WhyNotReady(now.Object, j.last.Problems)
		}
		return workload.Done.Because("%s", progress.Message)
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
	case progress.State.AtRest():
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

// servesAlready picks a workload that meets the standard OnePod.
func (j *Judge) servesAlready(now wait.Snapshot, pods ownPods) bool {
	return j.Standard == OnePod && workload.Serving(now.Object) && !j.failures.broken &&
		(apierrors.IsForbidden(pods.err) || j.soak.countServed(pods.updated, now.Now) > 0)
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
	if len(pods.updated) > 0 {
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

// afterSoak holds back a good verdict until the pods have earned it.
func (j *Judge) afterSoak(progress workload.Progress, now wait.Snapshot, pods []corev1.Pod) workload.Progress {
	// Pods that cannot be seen are vouched for by a status that stays complete.
	unseen := j.last.PodsErr != nil || len(pods) < workload.UpdatedReplicas(now.Object)
	j.last.ByStatus = unseen && progress.State == workload.Done && j.limits.Soak > 0
	if loops := j.failures.loops; len(loops) > 0 {
		return workload.Pending.Because("%s", loops[0])
	}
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
