// Package node simulates a scheduler and a kubelet. It runs no containers: it only
// reports, as a kubelet would, what would become of each pod.
package node

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/loop"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// Name is the name of the node that every sandbox has. A test may add others, and mark them as not ready.
const Name = "sandbox"

// Pod annotations that steer the simulation.
const (
	// ExitCode makes the pod's containers finish with that code.
	ExitCode = "sandbox.kubectl-deploy/exit-code"
	// Lingers keeps a deleted pod terminating for as long as it is set.
	Lingers = "sandbox.kubectl-deploy/lingers"
	// PausesAt keeps a container in a state, once it has got there, for as long as it is set. Its value is a restart
	// count and then "running", "terminated" or a reason for waiting, as in "2 CrashLoopBackOff".
	PausesAt = "sandbox.kubectl-deploy/pauses-at"
	// Clock is how far off the node's clock is for this pod, as in "-5m".
	Clock = "sandbox.kubectl-deploy/clock"
	// DependencyDown has the pod answer 503, whatever its image.
	DependencyDown = "sandbox.kubectl-deploy/dependency-down"
	// ForwardsTo is a port on loopback, whose server answers for the pod.
	ForwardsTo = "sandbox.kubectl-deploy/forwards-to"
)

// CrashArgument stands for a bad configuration. A container that is given it crashes, whatever its image.
const CrashArgument = "--crash"

var (
	nodeLabels = map[string]string{
		corev1.LabelHostname:   Name,
		corev1.LabelOSStable:   "linux",
		corev1.LabelArchStable: "amd64",
	}
	allocatable = corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("8"),
		corev1.ResourceMemory: resource.MustParse("32Gi"),
	}
)

// Register creates the Node object.
func Register(ctx context.Context, client kubernetes.Interface) error {
	_, err := client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: Name, Labels: nodeLabels},
		Status: corev1.NodeStatus{
			Capacity:    allocatable,
			Allocatable: allocatable,
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
		},
	}, metav1.CreateOptions{})
	return err
}

type kubelet struct {
	client    kubernetes.Interface
	pull      func(image string) (registry.Pulled, error)
	addresses addressPool
	nodes     listers.NodeLister
	pods      listers.PodLister
	// spread counts the pods that have asked to be spread over the nodes.
	spread atomic.Uint32
	// behaviours holds the registry.Behaviour of each image that was pulled, by image ID.
	behaviours sync.Map
	// workers holds a *podWorker for each pod, by cache.ObjectName.
	workers sync.Map
}

// Run takes every pod through its life, and serves its logs, until ctx ends.
func Run(
	ctx context.Context,
	client kubernetes.Interface,
	network *Network,
	pull func(image string) (registry.Pulled, error),
) {
	k := &kubelet{client: client, pull: pull}
	logs := k.startServer(ctx)
	defer logs.Close()

	core := informers.NewSharedInformerFactory(client, 0).Core().V1()
	pods := core.Pods()
	k.nodes, k.pods = core.Nodes().Lister(), pods.Lister()
	network.kubelet.Store(k)
	steps := loop.New(backOff)
	steps.On(core.Nodes().Informer(), func(_, node metav1.Object) (names []cache.ObjectName) {
		all, _ := pods.Lister().List(labels.Everything())
		for _, pod := range all {
			if pod.Spec.NodeName == node.GetName() {
				names = append(names, cache.MetaObjectToName(pod))
			}
		}
		return names
	})
	steps.On(pods.Informer(), func(_, pod metav1.Object) []cache.ObjectName {
		return []cache.ObjectName{cache.MetaObjectToName(pod)}
	})
	steps.Run(ctx, func(name cache.ObjectName) (again bool, err error) {
		var next time.Time
		pod, err := pods.Lister().Pods(name.Namespace).Get(name.Name)
		if err == nil {
			next, err = k.workerFor(pod).sync(ctx, pod.DeepCopy())
		}
		if apierrors.IsNotFound(err) {
			k.workers.Delete(name)
			return false, nil
		}
		if !next.IsZero() {
			steps.After(name, time.Until(next))
		}
		return false, err
	})
}

// workerFor returns the pod's worker. A pod that takes over the name of another gets a new one.
func (k *kubelet) workerFor(pod *corev1.Pod) *podWorker {
	name := cache.MetaObjectToName(pod)
	stored, _ := k.workers.Load(name)
	worker, found := stored.(*podWorker)
	if !found || worker.pod.UID != pod.UID {
		worker = newPodWorker(k, pod)
		k.workers.Store(name, worker)
	}
	return worker
}

// behaviourOf returns how a container's image runs. An image that was never pulled just runs.
func (k *kubelet) behaviourOf(status *corev1.ContainerStatus) registry.Behaviour {
	stored, _ := k.behaviours.Load(status.ImageID)
	behaviour, _ := stored.(registry.Behaviour)
	return behaviour
}
