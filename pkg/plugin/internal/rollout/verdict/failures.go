package verdict

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// failures tells a pod's problem that ends a rollout from one that may pass.
// It goes by its own observations, as the cluster's timestamps come from another clock.
type failures struct {
	limits     Limits
	changed    sets.Set[string]
	containers map[containerKey]*containerHistory
	// givenUpSince is when the controller began to say that the rollout has failed.
	givenUpSince time.Time
}

// containerKey has no name for a problem of the whole pod.
type containerKey struct {
	pod  types.UID
	name string
}

type containerHistory struct {
	// earlierRestarts are from before the wait, in a pod that had since stayed up for the soak.
	earlierRestarts, restarts int32
	failedPulls               int32
	lastReason                string
	// overLimitSince is when the restarts reached the limit, and stuckSince when another problem began.
	overLimitSince, stuckSince time.Time
	lastRestart                time.Time
	// lastExit is kept because a status loses it when the node removes the dead container.
	lastExit *corev1.ContainerStateTerminated
}

// check returns a problem that fails the rollout, if there is one. A changed container's comes first.
func (f *failures) check(
	pods []corev1.Pod, problems []workload.Problem, events []corev1.Event,
	now time.Time, soaked func(corev1.Pod, time.Time) bool,
) (workload.Problem, bool) {
	var causes []workload.Problem
	for _, pod := range pods {
		current := map[string]workload.Problem{}
		for _, problem := range problems {
			if problem.Pod.Name == pod.Name {
				current[problem.Container] = problem
			}
		}
		// The empty status stands for the pod as a whole.
		for _, status := range append(workload.ContainerStatuses(pod), corev1.ContainerStatus{}) {
			history := f.historyOf(pod, status, soaked(pod, now))
			history.lastExit = cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated, history.lastExit)
			problem, hasProblem := current[status.Name]
			if f.restartsTooOften(history, status, hasProblem && problem.Kind == workload.Crashing, now) {
				status.LastTerminationState.Terminated = history.lastExit
				causes = append(causes, workload.Crash(pod, status))
			}
			if !hasProblem {
				problem.Kind = workload.Starting
			}
			history.countPulls(problem, failedPullsIn(events, pod, status.Name))
			if f.cannotStart(history, problem, now) {
				causes = append(causes, problem)
			}
		}
	}
	if len(causes) == 0 {
		return workload.Problem{}, false
	}
	first := slices.IndexFunc(causes, func(cause workload.Problem) bool { return f.changed.Has(cause.Container) })
	return causes[max(first, 0)], true
}

// crashLoop finds a pod that crashes again and again, even if it stays up for the soak in between.
func (f *failures) crashLoop(pods []corev1.Pod, now time.Time) (workload.Problem, bool) {
	for _, loop := range workload.CrashLoops(pods, now) {
		if loop.Restarts >= f.limits.MaxRestarts {
			return loop, true
		}
	}
	return workload.Problem{}, false
}

func (f *failures) historyOf(pod corev1.Pod, status corev1.ContainerStatus, soaked bool) *containerHistory {
	key := containerKey{pod.UID, status.Name}
	if f.containers[key] == nil {
		f.containers[key] = &containerHistory{}
		if soaked {
			f.containers[key].earlierRestarts = status.RestartCount
		}
	}
	return f.containers[key]
}

// restartsTooOften fails a changed container at the limit, and another if it is still at it after the grace.
func (f *failures) restartsTooOften(h *containerHistory, status corev1.ContainerStatus, down bool, now time.Time) bool {
	if status.RestartCount != h.restarts {
		h.restarts = status.RestartCount
		h.lastRestart = now
	}
	if h.restarts-h.earlierRestarts < f.limits.MaxRestarts {
		return false
	}
	if h.overLimitSince.IsZero() {
		h.overLimitSince = now
	}
	graceEnds := h.overLimitSince.Add(f.limits.Grace)
	return f.changed.Has(status.Name) || !now.Before(graceEnds) && (down || h.lastRestart.After(graceEnds))
}

// countPulls counts each time that the reason turns to a failed attempt, and takes the events' count if it is higher.
func (h *containerHistory) countPulls(problem workload.Problem, inEvents int32) {
	attempt := problem.Reason != h.lastReason && (problem.Reason != "ImagePullBackOff" || h.failedPulls == 0)
	if problem.Kind == workload.PullFailing && attempt {
		h.failedPulls++
	}
	h.failedPulls = max(h.failedPulls, inEvents)
	h.lastReason = problem.Reason
}

func failedPullsIn(events []corev1.Event, pod corev1.Pod, container string) (count int32) {
	for _, event := range events {
		about := event.InvolvedObject
		// The kubelet gives the reason Failed to each back-off too.
		if about.UID == pod.UID && strings.HasSuffix(about.FieldPath, "{"+container+"}") &&
			strings.HasPrefix(event.Message, "Failed to pull image") {
			count += max(event.Count, 1)
		}
	}
	return count
}

// cannotStart judges the problems that are not crashes.
func (f *failures) cannotStart(h *containerHistory, problem workload.Problem, now time.Time) bool {
	hopeless := problem.Kind == workload.InvalidImage ||
		problem.Kind == workload.PullFailing && h.failedPulls >= f.limits.MaxRestarts
	if !hopeless && problem.Kind != workload.Misconfigured {
		h.stuckSince = time.Time{}
		return false
	}
	if h.stuckSince.IsZero() {
		h.stuckSince = now
	}
	return hopeless && f.changed.Has(problem.Container) || now.Sub(h.stuckSince) >= f.limits.Grace
}

func (f *failures) noteController(progress workload.Progress, now time.Time) {
	if progress.State != workload.Failed {
		f.givenUpSince = time.Time{}
	} else if f.givenUpSince.IsZero() {
		f.givenUpSince = now
	}
}

// final reports whether a controller's word that the rollout has failed stands.
// Knative also says so while a node is being added, and takes it back.
func (f *failures) final(object cluster.Object, now time.Time) bool {
	return !object.Is(cluster.KnativeServices) || now.Sub(f.givenUpSince) >= f.limits.Grace
}
