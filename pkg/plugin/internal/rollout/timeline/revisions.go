package timeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// revision is one turn of a template. A template that is gone back to has several.
type revision struct {
	// number is zero where the controller has given it none yet, or has forgotten it.
	number int64
	// made is zero for a later turn, as the controller does not note when it uses a revision again.
	made     time.Time
	template corev1.PodTemplateSpec
	// name and hash are what its pods know it by.
	name, hash string
	// ownCause is the plugin's change-cause, which others' later revisions inherit.
	ownCause string
}

// Query returns the query for the objects that keep a workload's earlier templates, if its kind has such.
func Query(object cluster.Object) (cluster.Query, bool) {
	query := cluster.Query{Namespace: object.GetNamespace(), Labels: workload.PodSelector(object)}
	switch {
	case object.Is(cluster.Deployments), object.Is(cluster.ArgoRollouts):
		query.Resource = cluster.ReplicaSets.Resource
	case object.Is(cluster.StatefulSets), object.Is(cluster.DaemonSets):
		query.Resource = cluster.ControllerRevisions.Resource
	}
	return query, !query.Resource.Empty() && query.Labels != nil
}

// Queries is Query as a list, for a scope in which many workloads share a request.
func Queries(object cluster.Object) []cluster.Query {
	if query, kept := Query(object); kept {
		return []cluster.Query{query}
	}
	return nil
}

// revisionsOf returns a workload's revisions, the oldest first. The last is that of its present template.
func revisionsOf(w workload.Workload, kept []cluster.Object) []revision {
	kept = slices.DeleteFunc(slices.Clone(kept), func(object cluster.Object) bool {
		return !metav1.IsControlledBy(object, w.Object)
	})
	revisions := fromControllerRevisions(kept)
	if w.Is(cluster.Deployments) || w.Is(cluster.ArgoRollouts) {
		revisions = fromReplicaSets(kept)
	}
	live, _ := cluster.Decode[corev1.PodTemplateSpec](w.Holder, workload.TemplatePath(w.Holder)...)
	// The server fills in the defaults of a ReplicaSet's template, and not those of an Argo Rollout's.
	if last := len(revisions) - 1; last >= 0 &&
		(w.Is(cluster.ArgoRollouts) || len(compare(revisions[last].template, live)) == 0) {
		return revisions
	}
	present := revision{template: live, ownCause: record.OwnChangeCause(w.Holder)}
	if len(revisions) == 0 && w.Holder.GetGeneration() == 1 {
		present.number, present.made = 1, w.Holder.GetCreationTimestamp().Time
	}
	return append(revisions, present)
}

func fromReplicaSets(replicaSets []cluster.Object) (revisions []revision) {
	for _, replicaSet := range replicaSets {
		r := revision{name: replicaSet.GetName(), made: replicaSet.GetCreationTimestamp().Time}
		r.template, _ = cluster.Decode[corev1.PodTemplateSpec](replicaSet, "spec", "template")
		delete(r.template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		delete(r.template.Labels, "rollouts-pod-template-hash")
		numbers := numbersOf(replicaSet)
		for i, number := range numbers {
			r.number = number
			if i == len(numbers)-1 {
				r.ownCause = record.OwnChangeCause(replicaSet) // Each turn writes over the annotations.
			}
			revisions = append(revisions, r)
			r.made = time.Time{}
		}
	}
	slices.SortFunc(revisions, byNumber)
	// What comes before a revision that has been pruned cannot be compared with what comes after it.
	for i := len(revisions) - 1; i > 0; i-- {
		if revisions[i].number > revisions[i-1].number+1 {
			return revisions[i:]
		}
	}
	return revisions
}

// numbersOf returns the revision numbers that a ReplicaSet has had, the oldest first.
func numbersOf(replicaSet cluster.Object) (numbers []int64) {
	annotations := replicaSet.GetAnnotations()
	for _, group := range []string{"deployment.kubernetes.io", "rollout.argoproj.io"} {
		all := annotations[group+"/revision-history"] + "," + annotations[group+"/revision"]
		for text := range strings.SplitSeq(all, ",") {
			if number, err := strconv.ParseInt(text, 10, 64); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

func fromControllerRevisions(objects []cluster.Object) (revisions []revision) {
	for _, object := range objects {
		r := revision{
			name:     object.GetName(),
			hash:     object.GetLabels()[appsv1.ControllerRevisionHashLabelKey],
			made:     object.GetCreationTimestamp().Time,
			ownCause: record.OwnChangeCause(object),
		}
		r.number, _ = cluster.Decode[int64](object, "revision")
		r.template, _ = cluster.Decode[corev1.PodTemplateSpec](object, "data", "spec", "template")
		revisions = append(revisions, r)
	}
	slices.SortFunc(revisions, byNumber)
	return withFirstTurns(revisions)
}

// withFirstTurns puts back the first turn of each ControllerRevision that was used again, and so got a new number.
// It is known by being older than one with a lower number.
func withFirstTurns(numbered []revision) (revisions []revision) {
	for _, r := range numbered {
		madeLater := func(other revision) bool { return other.made.After(r.made) }
		if i := slices.IndexFunc(revisions, madeLater); i >= 0 {
			first := r
			first.number, r.made, r.ownCause = 0, time.Time{}, ""
			if i == 0 && revisions[0].number == 2 {
				first.number = 1
			}
			revisions = slices.Insert(revisions, i, first)
		}
		revisions = append(revisions, r)
	}
	return revisions
}

func byNumber(a, b revision) int { return cmp.Compare(a.number, b.number) }

// has reports whether a pod was made from the revision.
func (r revision) has(pod corev1.Pod) bool {
	if controller := metav1.GetControllerOfNoCopy(&pod); controller != nil && controller.Kind == "ReplicaSet" {
		return controller.Name == r.name
	}
	label := pod.Labels[appsv1.ControllerRevisionHashLabelKey]
	return label != "" && (label == r.name || label == r.hash)
}
