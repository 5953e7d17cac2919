// Package node simulates a scheduler and a kubelet. It runs no containers: it only
// reports, as a kubelet would, what would become of each pod.
package node

import (
	"context"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/loop"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// Name is the name of the one node.
const Name = "sandbox"

// Pod annotations that steer the simulation.
const (
	// ExitCode makes the pod's containers finish with that code.
	ExitCode = "sandbox.kubectl-deploy/exit-code"
	// Lingers keeps a deleted pod terminating for as long as it is set.
	Lingers = "sandbox.kubectl-deploy/lingers"
)

// backOff stands for the kubelet's back-off, which starts at ten seconds.
const backOff = 300 * time.Millisecond

// Register creates the Node object.
func Register(ctx context.Context, client kubernetes.Interface) error {
	_, err := client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:   Name,
			Labels: map[string]string{corev1.LabelHostname: Name, corev1.LabelOSStable: "linux"},
		},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
		},
	}, metav1.CreateOptions{})
	return err
}

type kubelet struct {
	client    kubernetes.Interface
	pull      func(image string) (registry.Pulled, error)
	addresses addressPool
}

// Run takes every pod through its life until ctx ends.
func Run(ctx context.Context, client kubernetes.Interface, pull func(image string) (registry.Pulled, error)) {
	k := &kubelet{client: client, pull: pull}
	pods := informers.NewSharedInformerFactory(client, 0).Core().V1().Pods()
	steps := loop.New(backOff)
	// Our own status writes must not hurry the next step, so a pod that is backing off waits for its timer.
	steps.On(pods.Informer(), func(before, pod metav1.Object) []cache.ObjectName {
		old, known := before.(*corev1.Pod)
		if known && backingOff(pod.(*corev1.Pod).Status) &&
			!equality.Semantic.DeepEqual(old.Status, pod.(*corev1.Pod).Status) {
			return nil
		}
		return []cache.ObjectName{cache.MetaObjectToName(pod)}
	})
	steps.Run(ctx, func(name cache.ObjectName) (again bool, err error) {
		pod, err := pods.Lister().Pods(name.Namespace).Get(name.Name)
		if err == nil {
			again, err = k.step(ctx, pod.DeepCopy())
		}
		if apierrors.IsNotFound(err) {
			return false, nil
		}
		return again, err
	})
}

func (k *kubelet) step(ctx context.Context, pod *corev1.Pod) (again bool, err error) {
	pods := k.client.CoreV1().Pods(pod.Namespace)
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	exitCode, exitErr := strconv.ParseInt(pod.Annotations[ExitCode], 10, 32)
	before := *pod.Status.DeepCopy()
	switch {
	case pod.DeletionTimestamp != nil && pod.Annotations[Lingers] != "":
		return false, nil
	case pod.DeletionTimestamp != nil && (finished || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways):
		return false, pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: ptr.To[int64](0),
			Preconditions:      &metav1.Preconditions{UID: &pod.UID},
		})
	case pod.DeletionTimestamp != nil:
		finish(pod, 137)
	case pod.Spec.NodeName == "":
		return false, pods.Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
			Target:     corev1.ObjectReference{Name: Name},
		}, metav1.CreateOptions{})
	case finished:
		return false, nil
	case exitErr == nil && pod.Status.Phase == corev1.PodRunning:
		finish(pod, int32(exitCode))
	default:
		k.start(ctx, pod)
	}
	if !equality.Semantic.DeepEqual(before, pod.Status) {
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
	return backingOff(pod.Status), err
}
