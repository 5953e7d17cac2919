package workload

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// State is how far a workload has got.
type State string

// The states. All but Pending end a wait.
const (
	Pending State = "pending"
	Done    State = "complete"
	// Passive means that nothing more will happen by itself.
	Passive     State = "passive"
	Failed      State = "failed"
	TimedOut    State = "timedOut"
	Superseded  State = "superseded"
	Interrupted State = "interrupted"
	// Blocked asks for a pod to be deleted, after which the wait goes on. No report shows it.
	Blocked State = "blocked"
	// Unknown means that what would tell cannot be read, or says nothing either way.
	Unknown State = "unseen"
)

// Progress is a state and the words for it.
type Progress struct {
	State   State
	Message string
	// Obstacle is the reason, such as CrashLoopBackOff, if the Message of a Pending tells of something that is wrong.
	Obstacle string
	// Unobserved marks a Pending or an Unknown that comes from not seeing the workload.
	Unobserved bool
	// Soaking marks a Pending that only waits for ready pods to stay up.
	Soaking bool
	// Pausing marks a Pending that was planned, and so is no failure however long it lasts.
	Pausing bool
	// Condemned marks a Failed that a check, an analysis or a person has decided on, which blames the new images.
	Condemned bool
}

// AtRest reports whether a rollout has gone as far as it will by itself, with nothing wrong.
func (s State) AtRest() bool { return s == Done || s == Passive }

// Because returns the Progress of this state with a message.
func (s State) Because(format string, args ...any) Progress {
	return Progress{State: s, Message: fmt.Sprintf(format, args...)}
}

var awaitingController = Pending.Because("waiting for the controller to see the change")

// RolloutProgress says how far live has got with its template. written is the
// object as a write left it, whose status belongs to the rollout before; it may be absent.
func RolloutProgress(live, written cluster.Object) Progress {
	switch {
	case Paused(live):
		return Passive.Because("it is paused, and rolls out when it is resumed")
	case live.Is(cluster.Deployments):
		return decodedProgress(live, func(d deployment) Progress { return deploymentProgress(d, written) })
	case live.Is(cluster.StatefulSets):
		return decodedProgress(live, statefulSetProgress)
	case live.Is(cluster.DaemonSets):
		return decodedProgress(live, daemonSetProgress)
	case live.Is(cluster.CronJobs):
		return Passive.Because("its next Job will run the new image")
	case isCanary(live):
		return decodedProgress(live, canaryProgress)
	case live.Is(cluster.ReplicaSets), live.Is(cluster.ReplicationControllers):
		return Passive.Because("only pods created from now on will run the new image")
	case live.Is(cluster.ArgoRollouts):
		return decodedProgress(live, argoProgress)
	default:
		return decodedProgress(live, conditionProgress)
	}
}

func decodedProgress[T any](live cluster.Object, progress func(T) Progress) Progress {
	decoded, err := cluster.Decode[T](live)
	if err != nil {
		return Unknown.Because("%s", err)
	}
	return progress(decoded)
}

// deployment leaves out the pod template, which takes far longer to decode than the rest.
type deployment struct {
	Metadata struct {
		Generation int64 `json:"generation"`
	} `json:"metadata"`
	Spec struct {
		Replicas *int32 `json:"replicas"`
	} `json:"spec"`
	Status appsv1.DeploymentStatus `json:"status"`
}

func deploymentProgress(d deployment, written cluster.Object) Progress {
	if d.Status.ObservedGeneration < d.Metadata.Generation {
		return awaitingController
	}
	wanted := ptr.Deref(d.Spec.Replicas, 1)
	status := d.Status
	old := status.Replicas - status.UpdatedReplicas
	progress := replicaProgress(wanted, status.UpdatedReplicas, status.AvailableReplicas, old)
	if progress.State == Done {
		return progress
	}
	var before appsv1.DeploymentStatus
	if written.Exists() {
		before, _ = cluster.Decode[appsv1.DeploymentStatus](written, "status")
	}
	// The controller can leave an earlier rollout's condition in place for a while.
	now := progressingCondition(status)
	earlier := progressingCondition(before)
	if now.Reason == "ProgressDeadlineExceeded" && now != earlier {
		return Failed.Because("%s: %s", now.Reason, now.Message)
	}
	return progress
}

func progressingCondition(status appsv1.DeploymentStatus) appsv1.DeploymentCondition {
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentProgressing {
			return condition
		}
	}
	return appsv1.DeploymentCondition{}
}

var onDelete = Passive.Because("its update strategy is OnDelete, so each pod gets the new image when it is deleted")

func statefulSetProgress(s appsv1.StatefulSet) Progress {
	if s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return onDelete
	}
	if s.Status.ObservedGeneration < s.Generation {
		return awaitingController
	}
	wanted := ptr.Deref(s.Spec.Replicas, 1)
	held := int32(0)
	if rolling := s.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		held = min(ptr.Deref(rolling.Partition, 0), wanted)
	}
	progress := replicaProgress(wanted-held, s.Status.UpdatedReplicas, s.Status.AvailableReplicas-held, 0)
	if held > 0 && (progress.State == Done || held == wanted) {
		return Passive.Because("its partition holds %d of %d pods at the old image", held, wanted)
	}
	return progress
}

func daemonSetProgress(d appsv1.DaemonSet) Progress {
	if d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return onDelete
	}
	if d.Status.ObservedGeneration < d.Generation {
		return awaitingController
	}
	status := d.Status
	return replicaProgress(status.DesiredNumberScheduled, status.UpdatedNumberScheduled, status.NumberAvailable, 0)
}

func replicaProgress(wanted, updated, available, old int32) Progress {
	switch {
	case updated < wanted:
		return Pending.Because("%d of %d pods updated", updated, wanted)
	case old > 0:
		return Pending.Because("%d of %d pods updated, %d old still running", updated, wanted, old)
	case available < wanted:
		return Pending.Because("%d of %d updated pods available", max(available, 0), wanted)
	default:
		return Done.Because("%d of %d updated pods available", wanted, wanted)
	}
}
