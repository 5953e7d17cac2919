package main

import (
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
)

type benchmark struct {
	name string
	run  func(*bench)
	// controllers has Kubernetes' controllers and the simulated node at work.
	controllers bool
}

var benchmarks = []benchmark{
	{name: "one", run: oneObject},
	{name: "scale", run: scale},
	{name: "rollout", run: rollout},
	{name: "release", run: release},
	{name: "contexts", run: contexts},
	{name: "outdated", run: outdated},
	{name: "bump", run: bump},
	{name: "trigger", run: triggers},
	{name: "expose", run: expose},
	{name: "prune", run: prune},
	{name: "tenfold", run: tenfold},
	{name: "watch", run: watch},
	{name: "wait", run: waiting, controllers: true},
	{name: "memory", run: memory},
	{name: "verdicts", run: verdicts, controllers: true},
}

// scaleTo runs scale with a count that no object has yet.
func (b *bench) scaleTo(binary string, selection ...string) measurement {
	return b.execute(binary, append([]string{"scale", fmt.Sprint("--replicas=", b.nextNumber())}, selection...)...)
}

func (b *bench) scaleRow(program string, selection ...string) row {
	return b.pluginRow(program, func(binary string) measurement { return b.scaleTo(binary, selection...) })
}

// rolloutRow measures a run in which every image has moved.
func (b *bench) rolloutRow(program, namespace string) row {
	return b.pluginRow(program, func(binary string) measurement {
		b.pushAll()
		return b.execute(binary, "rollout-latest", "deploy", "--all", "-n", namespace)
	})
}

func oneObject(b *bench) {
	b.loadDeployments("default", 1)
	b.report("scale one Deployment",
		peerRow("kubectl scale", func() measurement { return b.scaleTo(b.kubectl(), "deploy/web-0") }),
		b.scaleRow("scale", "deploy/web-0"))
}

func scale(b *bench) {
	const count = 1000
	b.loadDeployments("default", count)
	b.report("scale 1,000 Deployments",
		b.scaleRow("scale", "deploy", "--all"),
		peerRow("64 bare patches at once", func() measurement { return b.barePatches(count) }),
		b.slowKubectlRow("kubectl scale", "scale", "deploy", "--all", "--replicas=1"))
}

// barePatches measures the writes alone, with no list, no warnings and no process to start.
func (b *bench) barePatches(count int) measurement {
	patch := fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, b.nextNumber())
	return b.timed(func() error {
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
				return client.Patch(types.MergePatchType).
					Namespace("default").Resource("deployments").Name(fmt.Sprint("web-", i)).SubResource("scale").
					Body(patch).Do(b.ctx).Error()
			})
		}
		return patching.Wait()
	})
}

func rollout(b *bench) {
	b.loadDeployments("default", 1000)
	// A run of its own counts the manifest requests, as the last measured run may be the other build's.
	b.pushAll()
	b.execute(b.plugin, "rollout-latest", "deploy", "--all")
	manifests := strings.Count(strings.Join(b.registry.Requests(), " "), "/manifests/")

	moved := b.rolloutRow(fmt.Sprintf("rollout-latest, %d manifest requests", manifests), "default")
	unmoved := b.readingRow("rollout-latest", "rollout-latest", "deploy", "--all")
	reading := b.kubectlRow("get", "deploy", "-o", "json")
	b.report("1,000 Deployments, 50 images, all moved",
		moved,
		b.slowKubectlRow("kubectl set image", "set", "image", "deploy", "--all", "app=other"))
	b.report("the same, nothing moved", unmoved, reading)
}

func release(b *bench) {
	b.loadDeployments("default", 1000)
	args := []string{"release"}
	for i := range imageCount {
		args = append(args, b.repository(i)+":1")
	}
	b.report("release 50 images to 1,000 Deployments",
		b.pluginRow("release", func(binary string) measurement {
			b.pushAll()
			return b.execute(binary, args...)
		}),
		b.slowKubectlRow("kubectl set image", "set", "image", "deploy", "--all", "app=other"))
}

func triggers(b *bench) {
	b.loadTriggers("default", 5000)
	b.loadTriggers("tenth", 500)
	b.report("5,000 Triggers with their Subscriptions",
		b.readingRow("trigger-status", "trigger-status"),
		b.kubectlRow("get", "triggers,brokers,subscriptions,inmemorychannels,services,endpointslices", "-o", "json"),
		b.readingRow("trigger-status, a tenth", "trigger-status", "-n", "tenth"))
}

func expose(b *bench) {
	request := func(namespace string, more ...string) []string {
		return append([]string{"expose-job", "--all", "--ingress=80", "--domain=example.com", "-n", namespace}, more...)
	}
	exposeRow := func(program, namespace string) row {
		return b.pluginRow(program, func(binary string) measurement {
			b.execute(b.plugin, "expose-job", "--all", "--delete", "-n", namespace)
			return b.execute(binary, request(namespace)...)
		})
	}
	b.loadJobs("default", 500)
	b.loadJobs("applied", 500)
	b.loadJobs("tenth", 50)
	file := filepath.Join(b.box.Dir, "exposed.yaml")
	manifests, err := b.command(b.plugin, request("applied", "--dry-run", "-o", "yaml")...).Output()
	b.check(err)
	b.check(os.WriteFile(file, manifests, 0o600))
	b.report("500 Jobs, a Service and an Ingress each",
		exposeRow("expose-job", "default"),
		b.slowKubectlRow("kubectl apply", "apply", "-n", "applied", "-f", file),
		exposeRow("expose-job, a tenth", "tenth"))
}

func prune(b *bench) {
	preview := []string{"prune-plans", "-A", "--dry-run"}
	b.loadCatalog(0, 100)
	tenth := b.readingRow("prune-plans, a tenth", preview...)
	b.loadCatalog(100, 1000)
	b.report("1,000 plans, 20,000 instances, a preview",
		b.readingRow("prune-plans", preview...),
		b.kubectlRow("get", "serviceinstances", "-A", "-o", "json"),
		tenth)
}

func tenfold(b *bench) {
	const work = "1,000 Deployments, then 10,000"
	b.loadDeployments("default", 1000)
	b.loadDeployments("tenfold", 10_000)
	b.report(work,
		b.scaleRow("scale", "deploy", "--all"),
		b.scaleRow("scale, tenfold", "deploy", "--all", "-n", "tenfold"))
	b.report(work,
		b.rolloutRow("rollout-latest", "default"),
		b.rolloutRow("rollout-latest, tenfold", "tenfold"))
}

// watch sets an old image on one Deployment after another, and times how long each keeps it.
// Each build watches a namespace of its own, so that they can take turns.
func watch(b *bench) {
	const changesPerRow = 101
	b.pushAll()
	var namespaces []string
	var pids []int
	for build, binary := range b.builds() {
		namespace := fmt.Sprint("build-", build)
		b.loadDeployments(namespace, 1000)
		b.execute(binary, "rollout-latest", "deploy", "--all", "-n", namespace)
		daemon := b.command(binary, "rollout-latest", "deploy", "--all", "-n", namespace, "--watch")
		if err := daemon.Start(); err != nil {
			b.check(err)
			return
		}
		defer kill(daemon)
		namespaces = append(namespaces, namespace)
		pids = append(pids, daemon.Process.Pid)
	}
	time.Sleep(5 * time.Second)

	changes := make([]int, len(pids))
	nextRow := func() row {
		program := fmt.Sprintf("changes %d to %d", changes[0]+1, changes[0]+changesPerRow)
		medians := alternate(len(pids), func(time.Duration) int { return changesPerRow }, func(build int) measurement {
			changes[build]++
			return b.timed(func() error { return b.awaitRepair(namespaces[build], changes[build]) })
		})
		for build, pid := range pids {
			medians[build].peak = processMemory(pid, "VmRSS")
		}
		return row{program: program, results: medians}
	}
	b.report("--watch on 1,000 Deployments, median time to act", nextRow(), nextRow(), nextRow())
}

// awaitRepair sets an old image on the Deployment with a number, and returns once it has been written again.
func (b *bench) awaitRepair(namespace string, i int) error {
	deployments := b.box.Client.AppsV1().Deployments(namespace)
	generation, err := b.setImage(deployments, i, b.repository(0)+":1@"+oldDigest)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		live, err := deployments.Get(b.ctx, fmt.Sprint("web-", i), metav1.GetOptions{})
		if err != nil || live.Generation != generation {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return fmt.Errorf("--watch has left the old image on web-%d in %s", i, namespace)
}
