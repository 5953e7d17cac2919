package expose

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

type routeStatus struct {
	Parents []struct {
		ParentRef  routeRef           `json:"parentRef"`
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"parents"`
}

// routeJudge waits for a controller to accept each route, if one reports on them.
type routeJudge struct {
	// routes are as they were written.
	routes   []cluster.Object
	expected bool
	// refused and unjudged are about the last judgement.
	refused, unjudged bool
}

func (j *routeJudge) judge(now wait.Snapshot) workload.Progress {
	j.refused, j.unjudged = false, false
	for _, written := range j.routes {
		live, err := now.List(labelled(httpRoutes, now.Object))
		if err != nil {
			return wait.CannotRead("its HTTPRoutes", err)
		}
		i := slices.IndexFunc(live, sameAs(written))
		if i < 0 || live[i].OlderThan(written.GetResourceVersion()) {
			return workload.Pending.Because("%s is not there yet", written.Ref())
		}
		if progress := j.judgeRoute(live[i]); progress.State != workload.Done {
			return progress
		}
	}
	return workload.Done.Because("every Service has a ready endpoint")
}

func (j *routeJudge) judgeRoute(route cluster.Object) workload.Progress {
	conditions := conditionsOfParent(route)
	accepted := meta.FindStatusCondition(conditions, "Accepted")
	resolved := meta.FindStatusCondition(conditions, "ResolvedRefs")
	switch {
	case accepted == nil && !j.expected:
		j.unjudged = true
	case accepted == nil || accepted.ObservedGeneration != 0 && accepted.ObservedGeneration < route.GetGeneration():
		return workload.Pending.Because("the Gateway's controller has not judged %s", route.Ref())
	case accepted.Status == metav1.ConditionFalse && accepted.Reason != "Pending":
		j.refused = true
		return workload.Failed.Because("%s is not accepted: %s", route.Ref(), explain(accepted))
	case accepted.Status != metav1.ConditionTrue:
		return workload.Pending.Because("%s is not accepted yet: %s", route.Ref(), explain(accepted))
	case resolved != nil && resolved.Status == metav1.ConditionFalse:
		// The controller may have seen the route before its Service.
		return workload.Pending.Because("%s has no backend: %s", route.Ref(), explain(resolved))
	}
	return workload.Done.Because("it is accepted")
}

// conditionsOfParent passes over what the controller of an earlier Gateway has left.
func conditionsOfParent(route cluster.Object) []metav1.Condition {
	spec, _ := cluster.Decode[routeSpec](route, "spec")
	status, _ := cluster.Decode[routeStatus](route, "status")
	qualified := func(ref routeRef) string { return cmp.Or(ref.Namespace, route.GetNamespace()) + "/" + ref.Name }
	for _, parent := range status.Parents {
		if len(spec.ParentRefs) > 0 && qualified(parent.ParentRef) == qualified(spec.ParentRefs[0]) {
			return parent.Conditions
		}
	}
	return nil
}

func explain(condition *metav1.Condition) string {
	return strings.TrimSuffix(condition.Reason+": "+condition.Message, ": ")
}
