package verdict

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// isLost asks the node only about a pod that gives reason to. A role that may not read nodes goes by the pod.
func isLost(now wait.Snapshot, pod corev1.Pod) bool {
	if !workload.NodeMayBeLost(pod, now.Now) {
		return false
	}
	nodes, err := now.List(cluster.Query{Resource: cluster.Nodes.Resource, Name: pod.Spec.NodeName})
	if err != nil {
		return workload.NodeSeemsLost(pod)
	}
	return len(nodes) == 0 || !workload.NodeReady(nodes[0])
}

// completeOnLiveNodes picks a rollout that only waits for the pods on lost nodes, which may take for ever.
func (p ownPods) completeOnLiveNodes(object cluster.Object) bool {
	notReady := func(pod corev1.Pod) bool { return !workload.PodReady(pod) }
	wanted := workload.WantedPods(object)
	return len(p.lost) > 0 && len(p.updated) > 0 && len(p.old) == 0 && !slices.ContainsFunc(p.updated, notReady) &&
		wanted > 0 && len(p.updated)+len(p.lost) >= wanted && !workload.StatusIsStale(object, true)
}

func (p ownPods) lostNodes() []string {
	nodes := sets.New[string]()
	for _, pod := range p.lost {
		nodes.Insert(pod.Spec.NodeName)
	}
	return sets.List(nodes)
}

// whatLingers names, after a semicolon, a pod that is on a lost node or has yet to go. It is empty if there is none.
func (p ownPods) whatLingers() string {
	if len(p.lost) > 0 {
		return fmt.Sprintf("; pod %s is on node %s, which is not ready", p.lost[0].Name, p.lost[0].Spec.NodeName)
	}
	return workload.StillTerminating(p.terminating)
}
