package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// waiting follows rollouts to their end, and fails if more workloads take more watches.
// Most of its time is the controllers'.
func waiting(b *bench) {
	few, fewWatches := b.waitRow("few", 100)
	many, manyWatches := b.waitRow("many", 1000)
	b.report("--wait on 100 Deployments, then 1,000", few, many)
	if manyWatches > fewWatches {
		b.check(fmt.Errorf("1,000 Deployments took %d watches, and 100 took %d", manyWatches, fewWatches))
	}
}

func (b *bench) waitRow(namespace string, count int) (_ row, watches int) {
	b.pushAll()
	b.load(namespace, count, func(i int) string { return fmt.Sprintf(deployment, i, b.repository(i)+":1") })
	b.check(b.awaitAvailable(namespace, count))
	b.pushAll()
	m := b.execute(b.plugin, "rollout-latest", "deploy", "--all", "-n", namespace, "--wait", "--timeout=15m")
	for _, request := range b.proxy.Requests() {
		if strings.Contains(request.URI, "watch=true") {
			watches++
		}
	}
	if m.writes < count {
		b.check(fmt.Errorf("%d writes cannot have rolled %d Deployments", m.writes, count))
	}
	return row{program: fmt.Sprintf("rollout-latest, %d watches", watches), results: []measurement{m}}, watches
}

func (b *bench) awaitAvailable(namespace string, count int) error {
	return wait.PollUntilContextTimeout(b.ctx, 2*time.Second, 15*time.Minute, false,
		func(ctx context.Context) (bool, error) {
			list, err := b.box.Client.AppsV1().Deployments(namespace).List(ctx, metav1.ListOptions{})
			if err != nil {
				return false, err
			}
			available := 0
			for _, deployment := range list.Items {
				available += int(deployment.Status.AvailableReplicas)
			}
			return available == count, nil
		})
}
