package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"time"
)

const (
	// selectedCount is above eight, beyond which the plugin lists related objects in place of getting each.
	selectedCount = 9
	unrelatedPods = 10_000
	// memoryWindow is how long a wait or a watch is given to fill its caches.
	memoryWindow = 10 * time.Second
)

// memory compares the peak memory for a few Deployments in a namespace of their own and in a crowded one.
// Their tags are bare, so only their pods can say that they are behind.
func memory(b *bench) {
	b.pushAll()
	for _, namespace := range []string{"alone", "crowded"} {
		b.load(namespace, selectedCount, func(i int) string {
			return fmt.Sprintf(deployment, i, b.repository(i)+":1") + "\n---" + b.pod(fmt.Sprint("web-", i), i)
		})
	}
	b.load("crowded", unrelatedPods, func(i int) string { return b.pod(fmt.Sprint("other-", i/10), i) })

	all := []string{"rollout-latest", "deploy", "--all"}
	named := []string{"rollout-latest", "deploy/web-0"}
	modes := []memoryMode{
		{work: "9 Deployments", args: all, targets: selectedCount},
		{work: "9 Deployments, --wait", args: all, targets: selectedCount, wait: true},
		{work: "one named Deployment, --watch", args: named, targets: 1, watch: true},
		{work: "9 Deployments, --watch", args: all, targets: selectedCount, watch: true},
	}
	for _, mode := range modes {
		alone := b.memoryRow("rollout-latest, alone", "alone", mode)
		crowded := b.memoryRow("rollout-latest, among 10,000 pods", "crowded", mode)
		if b.err == nil {
			b.table.add(mode.work, memoryRatio, alone, crowded)
		}
	}
}

// memoryMode is one way to run rollout-latest.
type memoryMode struct {
	work        string
	args        []string
	targets     int
	wait, watch bool
}

func (b *bench) memoryRow(program, namespace string, mode memoryMode) row {
	run := func(binary string) measurement {
		for i := range selectedCount {
			_, err := b.setImage(b.box.Client.AppsV1().Deployments(namespace), i, b.repository(i)+":1")
			b.check(err)
		}
		m := b.runInMode(binary, namespace, mode)
		if m.writes != mode.targets {
			b.check(fmt.Errorf("%s: %s made %d writes, want %d", mode.work, binary, m.writes, mode.targets))
		}
		return m
	}
	if !mode.wait && !mode.watch {
		return b.pluginRow(program, run)
	}
	r := row{program: program, untimed: true}
	for _, binary := range b.builds() {
		r.results = append(r.results, run(binary))
	}
	return r
}

func (b *bench) runInMode(binary, namespace string, mode memoryMode) measurement {
	args := slices.Concat(mode.args, []string{"-n", namespace})
	switch {
	case mode.wait:
		// No controller runs, so the wait times out.
		return b.executeExpecting(1, binary, append(args, "--wait", "--timeout="+memoryWindow.String())...)
	case mode.watch:
		return b.watchBriefly(binary, append(args, "--watch", "-o", "report"), mode.targets)
	default:
		return b.execute(binary, args...)
	}
}

// watchBriefly lets a watch run until it has printed a line for each target, and then for memoryWindow.
func (b *bench) watchBriefly(binary string, args []string, targets int) measurement {
	var peak int64
	m := b.timed(func() error {
		daemon := b.command(binary, args...)
		output, err := daemon.StdoutPipe()
		if err != nil {
			return err
		}
		if err := daemon.Start(); err != nil {
			return err
		}
		defer kill(daemon)
		timeout := time.AfterFunc(5*time.Minute, func() { _ = daemon.Process.Kill() })
		defer timeout.Stop()
		lines := bufio.NewScanner(output)
		for printed := range targets {
			if !lines.Scan() {
				return fmt.Errorf("%s ended after %d of %d results", daemon, printed, targets)
			}
		}
		go func() { _, _ = io.Copy(io.Discard, output) }()
		time.Sleep(memoryWindow)
		peak = processMemory(daemon.Process.Pid, "VmHWM")
		return nil
	})
	m.peak = peak
	return m
}

// pod returns a running pod of a Deployment, on an old digest.
func (b *bench) pod(deployment string, i int) string {
	return fmt.Sprintf(runningPod, deployment, i, b.repository(i), oldDigest)
}

// runningPod has what a typical service's pod has.
const runningPod = `
apiVersion: v1
kind: Pod
metadata:
  name: %[1]s-5d8f7c9b6-%[2]d
  labels:
    app: %[1]s
    pod-template-hash: 5d8f7c9b6
    app.kubernetes.io/name: %[1]s
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: 1.42.0
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "9090"
    checksum/config: "%[4]s"
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %[1]s-5d8f7c9b6, uid: %[1]s, controller: true}]
spec:
  nodeName: node-1
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
  - name: app
    image: "%[3]s:1"
    args: [--config=/etc/app/config.yaml, --listen=:8080, --metrics=:9090]
    ports: [{name: http, containerPort: 8080}, {name: metrics, containerPort: 9090}]
    env:
    - {name: LOG_LEVEL, value: info}
    - {name: DATABASE_HOST, value: db.shop.svc.cluster.local}
    - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
    - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
    livenessProbe: {httpGet: {path: /healthz, port: http}}
    readinessProbe: {httpGet: {path: /readyz, port: http}}
    volumeMounts:
    - {name: config, mountPath: /etc/app}
    - {name: kube-api-access, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
  volumes:
  - {name: config, configMap: {name: %[1]s}}
  - name: kube-api-access
    projected:
      sources:
      - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
      - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
status:
  phase: Running
  qosClass: Burstable
  hostIP: 10.0.0.1
  podIP: 10.244.0.1
  startTime: "2026-01-01T00:00:00Z"
  conditions:
  - {type: PodReadyToStartContainers, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: Initialized, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: ContainersReady, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  - {type: PodScheduled, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}
  containerStatuses:
  - name: app
    image: "%[3]s:1"
    imageID: "%[3]s@%[4]s"
    containerID: "containerd://%064[2]d"
    ready: true
    started: true
    restartCount: 0
    state: {running: {startedAt: "2026-01-01T00:00:00Z"}}`
