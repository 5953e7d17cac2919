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
	limits Limits
	// hopelessGrace is the grace of an unchanged container's crash loop or unusable image, which waiting seldom mends.
	hopelessGrace time.Duration
	changed       sets.Set[string]
	standard      Standard
	containers    map[containerKey]*containerHistory
	// givenUpSince is when the controller began to say that the rollout has failed.
	givenUpSince time.Time

	// broken says that the last check found a container with an unusable image, or one that has crashed and
	// has not been up for the soak since.
	broken bool
	// loops are the containers that were in a crash loop before they were first seen, and still are.
	loops []workload.Problem
}

type containerHistory struct {
	// earlierRestarts are from before the wait, and do not count.
	earlierRestarts, restarts int32
	// survivedRestarts are those after which the pod has stayed up for the soak.
	survivedRestarts int32
	// inLoop says that the container has been in a crash loop at every look.
	inLoop      bool
	failedPulls int32
	lastReason  string
	// overLimitSince is when the restarts reached the limit, and stuckSince when another problem began.
	overLimitSince, stuckSince time.Time
	lastRestart                time.Time
	// lastExit is kept because a status loses it when the node removes the dead container.
	lastExit *corev1.ContainerStateTerminated
}

// containerKey has no name for a problem of the whole pod.
type containerKey struct {
	pod  types.UID
	name string
}

// check returns a problem that fails the rollout, if there is one. A changed container's comes first.
func (f *failures) check(
	pods []corev1.Pod, problems []workload.Problem, events []corev1.Event,
	now time.Time, soaked func(corev1.Pod, time.Time) bool,
) (workload.Problem, bool) {
	f.broken, f.loops = false, nil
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
			problem, hasProblem := current[status.Name]
			if !hasProblem {
				problem.Kind = workload.Starting
			}
			history := f.update(pod, status, soaked(pod, now), now)
			status.LastTerminationState.Terminated = history.lastExit
			if history.inLoop {
				f.loops = append(f.loops, workload.Crash(pod, status))
			}
			down := problem.Kind == workload.Crashing || history.inLoop
			f.broken = f.broken || down || problem.Kind == workload.InvalidImage ||
				status.RestartCount > history.survivedRestarts
			if f.restartsTooOften(history, status, down, now) {
				causes = append(causes, workload.Crash(pod, status))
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

// update adds one look to a container's history. A crash loop counts although the pod stays up for the soak in between.
func (f *failures) update(pod corev1.Pod, status corev1.ContainerStatus, soaked bool, now time.Time) *containerHistory {
	key, inLoop := containerKey{pod.UID, status.Name}, workload.InCrashLoop(pod, status, now)
	history := f.containers[key]
	if history == nil {
		history = &containerHistory{inLoop: inLoop}
		if !inLoop && (soaked || f.standard == OnePod) {
			history.earlierRestarts, history.survivedRestarts = status.RestartCount, status.RestartCount
		}
		f.containers[key] = history
	}
	history.inLoop = history.inLoop && inLoop
	if soaked {
		history.survivedRestarts = status.RestartCount
	}
	history.lastExit = cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated, history.lastExit)
	return history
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
	graceEnds := h.overLimitSince.Add(f.hopelessGrace)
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
	if hopeless {
		return f.changed.Has(problem.Container) || now.Sub(h.stuckSince) >= f.hopelessGrace
	}
	return now.Sub(h.stuckSince) >= f.limits.Grace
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
	return !object.Is(cluster.KnativeServices) || now.Sub(f.givenUpSince) >= f.hopelessGrace
}
