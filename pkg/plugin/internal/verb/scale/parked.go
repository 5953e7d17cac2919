package scale

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// What a parked workload remembers. It stays readable in every release.
const (
	// parkedReplicas is the annotation with the count to come back to, in decimal.
	parkedReplicas = "kubectl-deploy/parked-replicas"
	// parkedThrough is the annotation that names the ScaledObject that was paused for it.
	parkedThrough = "kubectl-deploy/parked-scaled-object"

	// parkedLabel, on a Deployment, is the count or notParked, then atRevision and the revision that it then had.
	// kubectl rollout undo replaces a Deployment's annotations with those of an older ReplicaSet, but not its labels.
	parkedLabel = "kubectl-deploy/parked"
	notParked   = "none"
	atRevision  = "-at-revision-"

	deploymentRevision = "deployment.kubernetes.io/revision"
)

// parkedText returns the count as it is stored. The annotation holds until a new revision, which may be an undo.
func parkedText(object cluster.Object) (text string, parked bool) {
	annotations := object.GetAnnotations()
	count, revision, labelled := strings.Cut(object.GetLabels()[parkedLabel], atRevision)
	if labelled && object.Is(cluster.Deployments) && revision != revisionOf(object) {
		return count, count != notParked
	}
	text, parked = annotations[parkedReplicas]
	return text, parked
}

func revisionOf(deployment cluster.Object) string {
	revision, _ := strconv.ParseUint(deployment.GetAnnotations()[deploymentRevision], 10, 64) // It is 0 at first.
	return strconv.FormatUint(revision, 10)
}

// parkedCount returns the count that a parked object will be restored to, or nil if it is not parked.
func parkedCount(object cluster.Object) (*int32, error) {
	text, parked := parkedText(object)
	if !parked {
		return nil, nil
	}
	count, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("annotation %s is %q, which is not a count", parkedReplicas, text)
	}
	return ptr.To(int32(count)), nil
}

// mayHavePausedScaler is also true if an undo has taken away the annotations that would say.
func mayHavePausedScaler(object cluster.Object) bool {
	annotations := object.GetAnnotations()
	_, paused := annotations[parkedThrough]
	text, _ := parkedText(object)
	return paused || text != annotations[parkedReplicas]
}

// remember returns the change that stores a count, unless it is stored already.
func remember(object cluster.Object, count int32, scaler cluster.Object) []reconcile.Change {
	text := strconv.Itoa(int(count))
	annotations := map[string]*string{parkedReplicas: &text}
	if scaler.Exists() {
		annotations[parkedThrough] = ptr.To(scaler.GetName())
	}
	return store(object, annotations, text)
}

// forget returns the change that removes the count, if there is one.
func forget(object cluster.Object) []reconcile.Change {
	return store(object, map[string]*string{parkedReplicas: nil, parkedThrough: nil}, notParked)
}

type metadataPatch struct {
	Annotations map[string]*string `json:"annotations"`
	Labels      map[string]string  `json:"labels,omitempty"`
}

func store(object cluster.Object, annotations map[string]*string, label string) []reconcile.Change {
	patch := metadataPatch{Annotations: annotations}
	needed := differ(object.GetAnnotations(), annotations)
	if object.Is(cluster.Deployments) {
		patch.Labels = map[string]string{parkedLabel: label + atRevision + revisionOf(object)}
		// A missing label alone is no reason to write, so parking what an earlier release parked changes nothing.
		stored, labelled := object.GetLabels()[parkedLabel]
		needed = needed || labelled && !strings.HasPrefix(stored, label+atRevision)
	}
	if !needed {
		return nil
	}
	return []reconcile.Change{{Action: reconcile.Patch, Object: object, Patch: reconcile.FieldPatch(patch, "metadata")}}
}

// differ reports whether updates, in which nil removes a key, would change annotations.
func differ(annotations map[string]string, updates map[string]*string) bool {
	for key, wanted := range updates {
		value, present := annotations[key]
		if present != (wanted != nil) || value != ptr.Deref(wanted, "") {
			return true
		}
	}
	return false
}
