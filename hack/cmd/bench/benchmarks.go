package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

var benchmarks = []struct {
	name string
	run  func(*bench)
}{
	{"one", oneObject}, {"scale", scale}, {"rollout", rollout}, {"trigger", triggers}, {"expose", expose}, {"prune", prune}, {"tenfold", tenfold}, {"watch", watch},
}

const images = 50

func (b *bench) loadDeployments(namespace string, count int) {
	b.load(namespace, count, func(i int) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-%d}, spec: {selector: {matchLabels: {app: web-%[1]d}},
			template: {metadata: {labels: {app: web-%[1]d}}, spec: {containers: [{name: app, image: "%s/app-%d:1@sha256:%064d"}]}}}}`, i, b.registry.Host, i%images, 0)
	})
}

func (b *bench) pushAll(content string) {
	for i := range images {
		_, err := b.registry.Push(fmt.Sprintf("app-%d:1", i), registry.Image{Content: content})
		b.check(err)
	}
}

func oneObject(b *bench) {
	b.loadDeployments("default", 1)
	b.report("scale one Deployment, median of 15",
		median(15, func(i int) measurement {
			return b.execute("kubectl", "scale", "deploy/web-0", fmt.Sprint("--replicas=", 2+i))
		}),
		median(15, func(i int) measurement { return b.execute("scale", "deploy/web-0", fmt.Sprint("--replicas=", 2+i)) }))
}

func scale(b *bench) {
	const count = 1000
	b.loadDeployments("default", count)
	b.report("scale 1,000 Deployments",
		median(3, func(i int) measurement { return b.execute("scale", "deploy", "--all", fmt.Sprint("--replicas=", 2+i)) }),
		median(3, func(i int) measurement { return b.barePatches(count, 5+i) }),
		b.execute("kubectl", "scale", "deploy", "--all", "--replicas=1"))
}

// barePatches is the floor: the writes alone, with no list, no warnings and no process to start.
func (b *bench) barePatches(count, replicas int) measurement {
	return b.timed("64 bare patches at once", func() error {
		config, err := clientcmd.BuildConfigFromFlags("", b.kubeconfig)
		if err != nil {
			return err
		}
		config.QPS = -1
		client := kubernetes.NewForConfigOrDie(config).AppsV1().RESTClient()
		var patching errgroup.Group
		patching.SetLimit(64)
		for i := range count {
			patching.Go(func() error {
				return client.Patch(types.MergePatchType).Namespace("default").Resource("deployments").Name(fmt.Sprint("web-", i)).SubResource("scale").
					Body(fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas)).Do(b.ctx).Error()
			})
		}
		return patching.Wait()
	})
}

func rollout(b *bench) {
	b.loadDeployments("default", 1000)
	moved := median(3, func(i int) measurement {
		b.pushAll(fmt.Sprint(i))
		return b.execute("rollout-latest", "deploy", "--all")
	})
	moved.program += fmt.Sprintf(", %d manifest requests", strings.Count(strings.Join(b.registry.Requests(), " "), "/manifests/"))
	unmoved := median(5, func(int) measurement { return b.execute("rollout-latest", "deploy", "--all") })
	reading := median(5, func(int) measurement { return b.execute("kubectl", "get", "deploy", "-o", "json") })
	b.report("1,000 Deployments, 50 images, all moved", moved, b.execute("kubectl", "set", "image", "deploy", "--all", "app=other").named("kubectl set image"))
	b.report("the same, nothing moved", unmoved, reading)
}

func (b *bench) loadTriggers(namespace string, count int) {
	b.load(namespace, 1, func(int) string {
		return `{apiVersion: eventing.knative.dev/v1, kind: Broker, metadata: {name: default, annotations: {eventing.knative.dev/broker.class: MTChannelBasedBroker}}, spec: {},
			status: {observedGeneration: 1, address: {url: "http://broker-ingress.knative-eventing.svc.cluster.local/"}, conditions: [{type: Ready, status: "True"}],
			annotations: {knative.dev/channelAPIVersion: messaging.knative.dev/v1, knative.dev/channelKind: InMemoryChannel, knative.dev/channelName: channel}}}
---
{apiVersion: messaging.knative.dev/v1, kind: InMemoryChannel, metadata: {name: channel}, spec: {}}
---
{apiVersion: v1, kind: Service, metadata: {name: sink}, spec: {ports: [{port: 80}]}}`
	})
	b.load(namespace, count, func(i int) string {
		return fmt.Sprintf("{apiVersion: eventing.knative.dev/v1, kind: Trigger, metadata: {name: t-%d}, spec: {broker: default, subscriber: {ref: {apiVersion: v1, kind: Service, name: sink}}}}", i)
	})
	b.execute("trigger-status", "-n", namespace, "--fix", "--concurrency=64")
}

func triggers(b *bench) {
	b.loadTriggers("default", 5000)
	b.loadTriggers("tenth", 500)
	b.report("5,000 Triggers with their Subscriptions",
		median(3, func(int) measurement { return b.execute("trigger-status") }),
		median(3, func(int) measurement {
			return b.execute("kubectl", "get", "triggers,brokers,subscriptions,inmemorychannels,services,endpointslices", "-o", "json")
		}),
		median(3, func(int) measurement { return b.execute("trigger-status", "-n", "tenth") }).named("trigger-status, a tenth"))
}

func expose(b *bench) {
	for namespace, count := range map[string]int{"default": 500, "applied": 500, "tenth": 50} {
		b.load(namespace, count, func(i int) string {
			return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: job-%d},
				spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app, ports: [{containerPort: 80}]}]}}}}`, i)
		})
	}
	request := func(namespace string, more ...string) []string {
		return append([]string{"--all", "--ingress=80", "--domain=example.com", "-n", namespace}, more...)
	}
	file := filepath.Join(b.box.Dir, "exposed.yaml")
	manifests, err := b.command("expose-job", request("applied", "--dry-run", "-o", "yaml")...).Output()
	b.check(errors.Join(err, os.WriteFile(file, manifests, 0o600)))
	b.report("500 Jobs, a Service and an Ingress each",
		b.execute("expose-job", request("default")...),
		b.execute("kubectl", "apply", "-n", "applied", "-f", file),
		b.execute("expose-job", request("tenth")...).named("expose-job, a tenth"))
}

func (b *bench) loadCatalog(from, plans int) {
	b.load("default", plans-from, func(i int) string {
		return fmt.Sprintf(`{apiVersion: servicecatalog.k8s.io/v1beta1, kind: ClusterServicePlan, metadata: {name: plan-%d}, status: {removedFromBrokerCatalog: true},
			spec: {clusterServiceBrokerName: b, clusterServiceClassRef: {name: db}, externalID: id-%[1]d, externalName: size-%[1]d, description: d, free: true}}`, from+i)
	})
	b.load("default", 20*(plans-from), func(i int) string {
		return fmt.Sprintf(`{apiVersion: servicecatalog.k8s.io/v1beta1, kind: ServiceInstance, metadata: {name: db-%d},
			spec: {clusterServiceClassRef: {name: db}, clusterServicePlanRef: {name: plan-%d}}}`, 20*from+i, from+i/40)
	})
}

func prune(b *bench) {
	preview := func(int) measurement { return b.execute("prune-plans", "-A", "--dry-run") }
	b.loadCatalog(0, 100)
	tenth := median(3, preview).named("prune-plans, a tenth")
	b.loadCatalog(100, 1000)
	b.report("1,000 plans, 20,000 instances, a preview", median(3, preview),
		median(3, func(int) measurement { return b.execute("kubectl", "get", "serviceinstances", "-A", "-o", "json") }), tenth)
}

func tenfold(b *bench) {
	b.loadDeployments("default", 1000)
	b.loadDeployments("tenfold", 10_000)
	b.pushAll("new")
	for _, args := range [][]string{{"scale", "deploy", "--all", "--replicas=2"}, {"rollout-latest", "deploy", "--all"}} {
		b.report("1,000 Deployments, then 10,000", b.execute(args[0], args[1:]...), b.execute(args[0], append(args[1:], "-n", "tenfold")...).named(args[0]+", tenfold"))
	}
}

// watch sets an old image on one Deployment after another, and times how long each keeps it.
func watch(b *bench) {
	b.loadDeployments("default", 1000)
	b.pushAll("new")
	b.execute("rollout-latest", "deploy", "--all")
	daemon := b.command("rollout-latest", "deploy", "--all", "--watch")
	if b.check(daemon.Start()); b.err != nil {
		return
	}
	defer func() { _ = errors.Join(daemon.Process.Kill(), daemon.Wait()) }()
	time.Sleep(5 * time.Second)
	deployments := b.box.Client.AppsV1().Deployments("default")
	round := func(first int) measurement {
		m := median(101, func(i int) measurement {
			return b.timed("", func() error {
				name := fmt.Sprint("web-", first+i)
				patch := fmt.Appendf(nil, `{"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "%s/app-0:1@sha256:%064d"}]}}}}`, b.registry.Host, 0)
				edited, err := deployments.Patch(b.ctx, name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
				for live := edited; err == nil && live.Generation == edited.Generation; time.Sleep(5 * time.Millisecond) {
					live, err = deployments.Get(b.ctx, name, metav1.GetOptions{})
				}
				return err
			})
		})
		m.program, m.peak = fmt.Sprintf("changes %d to %d", first+1, first+101), memory(daemon.Process.Pid, "VmRSS")
		return m
	}
	b.report("--watch on 1,000 Deployments, median time to act", round(0), round(101), round(202))
}
