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
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
)

// Judge remembers what it has seen of one rollout.
type Judge struct {
	Rollout
	limits    Limits
	failures  failures
	soak      soak
	blockers  blockers
	pace      pace
	evictions evictions
	// revision is kept once it is known, as it cannot change while the template does not.
	revision workload.Revision
	// later is the most that others have changed in the template since the rollout began.
	later templateChange
	// sawPods says that the pods could be read at some time.
	sawPods bool

	checks       Checks
	checkResults []check.Result

	last Observation
	// problemsOfOldPods says that the new pods had none at the last look, so its Problems are the others'.
	problemsOfOldPods bool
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
	if j.limits.TimeoutFromProgress {
		condition.Advanced = func() time.Time { return j.pace.lastGain }
	}
	// After a write, the watch of the pods may lag behind that of the workload.
	condition.Confirm = j.JustWritten && j.limits.Soak > 0 && w.PodSelector() != nil
	return condition
}

// lookAtPods says how the rollout stands at one moment, apart from its checks.
func (j *Judge) lookAtPods(now wait.Snapshot) workload.Progress {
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
	if !progress.State.AtRest() && pods.completeOnLiveNodes(now.Object) {
		progress = workload.Done.Because("%d updated pods available on the nodes that are ready", len(pods.updated))
	}
	judged, events := j.observe(now, progress, pods)
	cause, failed := j.failures.check(judged, j.last.Problems, events, now.Now, j.soak.served)
	if !failed && j.evictions.overLimit >= j.limits.MaxRestarts && j.evictions.last.Kind == workload.Crashing {
		cause, failed = j.evictions.last, true
	} else if (progress.State == workload.Pending || j.Earlier == Passed) && j.servesAlready(now, pods) {
		if progress.State == workload.Pending {
			j.last.Degraded = j.explain(progress, now.Object, pods).Message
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
		return j.withoutPods()
	case progress.State.AtRest():
		return j.afterSoak(progress, now, judged, len(pods.lost))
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

// observe takes in one look, and returns the pods to judge and the events about them.
func (j *Judge) observe(now wait.Snapshot, progress workload.Progress, pods ownPods) ([]corev1.Pod, []corev1.Event) {
	judged := pods.updated
	// Where no pod is going to be replaced, the old ones say whether the workload is up.
	onlyOldPods := progress.State == workload.Passive && len(pods.updated) == 0 && !anyReady(pods.all)
	if onlyOldPods {
		judged = pods.all
	}
	events := podEvents(now, judged, j.limits.Soak > 0)
	j.soak.observe(judged, events, now)
	j.pace.observe(pods.countUp(now.Object), now.Now)
	j.evictions.observe(pods.ended, j.Standard == OnePod || j.JustWritten)
	j.problemsOfOldPods = false
	j.last = Observation{
		Object:      now.Object,
		Controller:  progress,
		Problems:    problemsOf(judged, events, now.Now),
		NewPods:     pods.updated,
		OldPods:     pods.old,
		LostNodes:   pods.lostNodes(),
		OnlyOldPods: onlyOldPods,
		PodsErr:     pods.err,
	}
	// One ready pod shows that the image can work, and that the others are only not there yet.
	if !anyReady(pods.updated) {
		j.last.Suspects = j.suspects(j.last.Problems)
	}
	if len(pods.updated) > 0 {
		j.lastTried = j.last
	} else if progress.State == workload.Failed && len(j.last.Problems) == 0 {
		// A controller that gives up may take the pods away, and with them the reason.
		j.last.Problems, j.last.Suspects = j.lastTried.Problems, j.lastTried.Suspects
	}
	j.failures.changed, j.failures.standard = j.changed(), j.Standard
	j.failures.noteController(progress, now.Now)
	return judged, events
}

// withoutPods is the progress of a workload that is scaled to zero, as by a downscaler in mid-rollout.
func (j *Judge) withoutPods() workload.Progress {
	tried := len(j.lastTried.NewPods) > 0 || j.Earlier != ""
	if tried && j.Earlier != Passed && j.Standard == EveryPod {
		return workload.Unknown.Because("it was scaled to zero before its new pods had been up for the soak")
	}
	return workload.Passive.Because("it has no pods, so none has tried the image")
}

func (j *Judge) failedBy(cause workload.Problem) {
	j.last.Problems = append([]workload.Problem{cause}, j.last.Problems...)
	j.last.Suspects = j.suspects([]workload.Problem{cause})
}

// afterSoak holds back a good verdict until the pods have earned it.
func (j *Judge) afterSoak(
	progress workload.Progress, now wait.Snapshot, pods []corev1.Pod, lost int,
) workload.Progress {
	// Pods that cannot be seen are vouched for by a status that stays complete.
	unseen := j.last.PodsErr != nil || len(pods)+lost < workload.UpdatedReplicas(now.Object)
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
	soaking.Message += j.evictions.explanation()
	soaking.Soaking = true
	return soaking
}

// explain adds what holds up a rollout that is not complete.
func (j *Judge) explain(progress workload.Progress, object cluster.Object, pods ownPods) workload.Progress {
	if len(j.last.Problems) == 0 {
		j.last.Problems, j.problemsOfOldPods = workload.Problems(pods.all, nil), true
	}
	notReady := workload.WhyNotReady(object, j.last.Problems)
	progress.Obstacle = workload.Obstacle(object, j.last.Problems)
	progress.Message += cmp.Or(notReady, pods.whatLingers(), j.evictions.explanation())
	if pods.err != nil {
		progress.Message += " (its pods cannot be read, so a failure shows late)"
	}
	return progress
}
