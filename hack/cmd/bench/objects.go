package main

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	appsv1 "k8s.io/client-go/kubernetes/typed/apps/v1"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// imageCount is how many images the Deployments share.
const imageCount = 50

// oldDigest is one that no tag points to.
var oldDigest = "sha256:" + strings.Repeat("0", 64)

// load creates in a namespace the objects that manifests gives for each number below count.
func (b *bench) load(namespace string, count int, manifests func(i int) string) {
	if b.err != nil {
		return
	}
	object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
	_, err := b.box.Client.CoreV1().Namespaces().Create(b.ctx, object, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		b.check(err)
	}
	var all strings.Builder
	for i := range count {
		all.WriteString("---\n" + manifests(i) + "\n")
	}
	b.check(b.box.Load(b.ctx, namespace, all.String()))
}

// repository returns the image, without a tag, of the Deployment with a number.
func (b *bench) repository(i int) string {
	return fmt.Sprintf("%s/app-%d", b.registry.Host, i%imageCount)
}

// pushAll moves the tag of every image.
func (b *bench) pushAll() {
	content := fmt.Sprint(b.nextNumber())
	for i := range imageCount {
		_, err := b.registry.Push(fmt.Sprintf("app-%d:1", i), registry.Image{Content: content})
		b.check(err)
	}
}

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-%[1]d}
spec:
  selector: {matchLabels: {app: web-%[1]d}}
  template: {metadata: {labels: {app: web-%[1]d}}, spec: {containers: [{name: app, image: "%[2]s"}]}}`

func (b *bench) loadDeployments(namespace string, count int) {
	b.load(namespace, count, func(i int) string { return fmt.Sprintf(deployment, i, b.repository(i)+":1@"+oldDigest) })
}

// setImage writes the image of the Deployment with a number, and returns its new generation.
func (b *bench) setImage(deployments appsv1.DeploymentInterface, i int, image string) (int64, error) {
	// With the label, --watch would take the old image for a person's undo, and leave it.
	patch := fmt.Appendf(nil, `{
		"metadata": {"labels": {"shipped.kubectl-deploy/app": null}},
		"spec": {"template": {"spec": {"containers": [{"name": "app", "image": %q}]}}}
	}`, image)
	name := fmt.Sprint("web-", i)
	edited, err := deployments.Patch(b.ctx, name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return 0, err
	}
	return edited.Generation, nil
}

const brokerAndSink = `
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata: {name: default, annotations: {eventing.knative.dev/broker.class: MTChannelBasedBroker}}
spec: {}
status:
  observedGeneration: 1
  address: {url: "http://broker-ingress.knative-eventing.svc.cluster.local/"}
  conditions: [{type: Ready, status: "True"}]
  annotations:
    knative.dev/channelAPIVersion: messaging.knative.dev/v1
    knative.dev/channelKind: InMemoryChannel
    knative.dev/channelName: channel
---
{apiVersion: messaging.knative.dev/v1, kind: InMemoryChannel, metadata: {name: channel}, spec: {}}
---
{apiVersion: v1, kind: Service, metadata: {name: sink}, spec: {ports: [{port: 80}]}}`

const trigger = `
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata: {name: t-%d}
spec: {broker: default, subscriber: {ref: {apiVersion: v1, kind: Service, name: sink}}}`

func (b *bench) loadTriggers(namespace string, count int) {
	b.load(namespace, 1, func(int) string { return brokerAndSink })
	b.load(namespace, count, func(i int) string { return fmt.Sprintf(trigger, i) })
	b.execute(b.plugin, "trigger-status", "-n", namespace, "--fix", "--concurrency=64")
}

const job = `
apiVersion: batch/v1
kind: Job
metadata: {name: job-%d}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app, ports: [{containerPort: 80}]}]}}}`

func (b *bench) loadJobs(namespace string, count int) {
	b.load(namespace, count, func(i int) string { return fmt.Sprintf(job, i) })
}

const withdrawnPlan = `
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ClusterServicePlan
metadata: {name: plan-%[1]d}
spec:
  clusterServiceBrokerName: b
  clusterServiceClassRef: {name: db}
  externalID: id-%[1]d
  externalName: size-%[1]d
  description: d
  free: true
status: {removedFromBrokerCatalog: true}`

const instance = `
apiVersion: servicecatalog.k8s.io/v1beta1
kind: ServiceInstance
metadata: {name: db-%d}
spec: {clusterServiceClassRef: {name: db}, clusterServicePlanRef: {name: plan-%d}}`

// loadCatalog adds the plans numbered from first up to end, and 20 times as many instances on half of them.
func (b *bench) loadCatalog(first, end int) {
	b.load("default", end-first, func(i int) string { return fmt.Sprintf(withdrawnPlan, first+i) })
	b.load("default", 20*(end-first), func(i int) string { return fmt.Sprintf(instance, 20*first+i, first+i/40) })
}
