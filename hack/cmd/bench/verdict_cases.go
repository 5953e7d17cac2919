package main

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/node"
)

// verdictCase is an upgrade from a healthy image, and whether a tool should call it a success.
type verdictCase struct {
	name string
	// image holds the options of the new image, as the sandbox's registry takes them.
	image    string
	succeeds bool
	// kind is Deployment unless it is set.
	kind        string
	annotations string
	// before runs once, when every tool's workload is up on the healthy image.
	before func(b *bench, namespaces []string)
	// meanwhile runs when the new image has been written.
	meanwhile func(b *bench, namespace string) error
}

var verdictCases = []verdictCase{
	{name: "healthy", succeeds: true},
	{name: "starts slowly", image: "starts-in=3s", succeeds: true},
	{name: "restarts twice, then stays up", image: "crashes=2", succeeds: true},
	{name: "crashes before it is ready", image: "broken"},
	{name: "exits at once", image: "exits-at-once"},
	{name: "exits after 3 s", image: "exits-after=3s"},
	{name: "is killed by its liveness probe", image: "liveness-kills"},
	{name: "runs out of memory", image: "out-of-memory"},
	{name: "has no such program", image: "no-such-program"},
	{name: "is never ready", image: "unready"},
	{name: "is Ready, and answers 500", image: "answers=500"},
	{name: "is evicted over its storage limit", image: "fills-disk"},
	{name: "exits after 3 s, by a slow clock", image: "exits-after=3s", annotations: node.Clock + ": -5m"},
	{name: "is held back by a quota", before: forbidPods},
	{name: "is never ready, and is scaled to zero", image: "unready", meanwhile: scaleToZero},
	{name: "healthy, with a node lost", kind: "DaemonSet", before: loseNode, succeeds: true},
}

func forbidPods(b *bench, namespaces []string) {
	for _, namespace := range namespaces {
		b.execute(b.kubectl(), "-n", namespace, "create", "quota", "pods", "--hard=pods=0")
		b.execute(b.kubectl(), "-n", namespace, "wait", "quota/pods", "--for=jsonpath={.status.hard.pods}=0")
	}
}

func scaleToZero(b *bench, namespace string) error {
	in := func(args ...string) error {
		return b.command(b.kubectl(), append([]string{"-n", namespace}, args...)...).Run()
	}
	if err := in("wait", "deploy/web", "--for=jsonpath={.status.replicas}=2"); err != nil {
		return fmt.Errorf("waiting for the new pod: %w", err)
	}
	return in("scale", "deploy/web", "--replicas=0")
}

// loseNode adds a node, lets the DaemonSets spread to it, and then marks it as not ready.
func loseNode(b *bench, namespaces []string) {
	nodes := b.box.Client.CoreV1().Nodes()
	_, err := nodes.Create(b.ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "second"},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	b.check(err)
	for _, namespace := range namespaces {
		b.execute(b.kubectl(), "-n", namespace, "wait", "ds/web", "--for=jsonpath={.status.numberReady}=2")
	}
	const lost = `{"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}`
	_, err = nodes.Patch(b.ctx, "second", types.StrategicMergePatchType, []byte(lost), metav1.PatchOptions{}, "status")
	b.check(err)
}
