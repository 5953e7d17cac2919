// Package evidence gathers what a cluster can say about why a wait went wrong, before a rollback takes the pods away.
package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// maxCauses bounds the requests for one object.
	maxCauses = 3
	// timeout keeps a node that does not answer from holding up a rollback.
	timeout = 10 * time.Second
)

// Collect returns evidence for each distinct cause among problems, or else for why owner could not make a pod.
// Whatever cannot be read is left out. With no logLines, no log is asked for.
func Collect(
	ctx context.Context, reads cluster.Reader, owner cluster.Object, problems []workload.Problem, logLines int,
) (found []reconcile.Evidence) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, problem := range distinctCauses(problems) {
		item := aboutPod(problem, warningsAbout(ctx, reads, problem.Pod, problem.PodUID))
		if logLines > 0 && problem.Container != "" && (problem.Kind == workload.Crashing || problem.Running) {
			item.Log = ReadLog(ctx, reads, problem, logLines)
		}
		found = append(found, item)
	}
	if len(found) > 0 {
		return found
	}
	if failure := workload.Condition(owner, "ReplicaFailure"); failure.Message != "" {
		return []reconcile.Evidence{{Reason: failure.Reason, Message: failure.Message}}
	}
	// StatefulSets, DaemonSets and Jobs tell of a quota only in an event.
	refusal, refused := latest(warningsAbout(ctx, reads, owner.Ref(), owner.GetUID()), func(event corev1.Event) bool {
		return event.Reason == "FailedCreate"
	})
	if refused {
		return []reconcile.Evidence{{Reason: refusal.Reason, Message: refusal.Message}}
	}
	return nil
}

// distinctCauses keeps the first problem of each container, as the pods of one workload mostly fail alike.
// A pod that is only starting counts if nothing else is wrong.
func distinctCauses(problems []workload.Problem) (causes []workload.Problem) {
	for _, problem := range problems {
		repeated := slices.ContainsFunc(causes, func(cause workload.Problem) bool {
			return cause.Container == problem.Container && (cause.Kind == problem.Kind || problem.Container != "")
		})
		if !repeated && len(causes) < maxCauses && (problem.Kind != workload.Starting || len(causes) == 0) {
			causes = append(causes, problem)
		}
	}
	return causes
}

func aboutPod(problem workload.Problem, warnings []corev1.Event) reconcile.Evidence {
	item := reconcile.Evidence{
		Pod:       problem.Pod.Name,
		Container: problem.Container,
		Image:     problem.Image,
		Reason:    problem.Reason,
		Message:   problem.Message,
		Restarts:  problem.Restarts,
	}
	if exit := problem.LastExit; exit != nil {
		item.ExitCode = &exit.ExitCode
		item.ExitReason = exit.Reason
	}
	if probe, failed := failedProbe(problem, warnings); failed {
		item.Probe = strings.TrimSpace(probe.Message)
		item.ProbeFailures = max(probe.Count, 1)
	}
	// Until its containers start, a pod's status does not say what it waits for.
	if item.Message == "" && (problem.Kind == workload.Starting || problem.Kind == workload.Unschedulable) {
		if warning, warned := latest(warnings, func(corev1.Event) bool { return true }); warned {
			item.Reason, item.Message = warning.Reason, warning.Message
		}
	}
	return item
}

// failedProbe leaves out the readiness probe of a container that crashes, as that fails only because of the crash.
func failedProbe(problem workload.Problem, warnings []corev1.Event) (corev1.Event, bool) {
	return latest(warnings, func(event corev1.Event) bool {
		path := event.InvolvedObject.FieldPath
		return event.Reason == "Unhealthy" && problem.Container != "" &&
			(path == "" || strings.HasSuffix(path, "{"+problem.Container+"}")) &&
			(problem.Kind != workload.Crashing || !strings.HasPrefix(event.Message, "Readiness"))
	})
}

// warningsAbout asks for those of a whole kind, so that workloads which fail together share one request.
func warningsAbout(ctx context.Context, reads cluster.Reader, object cluster.Ref, uid types.UID) []corev1.Event {
	about := fields.Set{"involvedObject.kind": object.Kind, "type": "Warning"}
	objects, _ := reads.List(ctx, cluster.Query{
		Resource:  cluster.Events.Resource,
		Namespace: object.Namespace,
		Fields:    about,
	})
	events, _ := cluster.DecodeAll[corev1.Event](slices.DeleteFunc(objects, func(event cluster.Object) bool {
		involved, _ := cluster.Decode[types.UID](event, "involvedObject", "uid")
		return involved != uid
	}))
	return events
}

func latest(events []corev1.Event, wanted func(corev1.Event) bool) (corev1.Event, bool) {
	events = slices.DeleteFunc(slices.Clone(events), func(event corev1.Event) bool { return !wanted(event) })
	if len(events) == 0 {
		return corev1.Event{}, false
	}
	return slices.MaxFunc(events, func(a, b corev1.Event) int {
		return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), cmp.Compare(a.Count, b.Count))
	}), true
}
