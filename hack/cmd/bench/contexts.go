package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
)

// contexts gives each context a namespace and a proxy of its own. One API server stands in for all their clusters.
func contexts(b *bench) {
	const count, farRoundTrip = 20, 100 * time.Millisecond
	b.pushAll()
	var names []string
	for i := range count {
		name := fmt.Sprint("site-", i)
		b.loadDeployments(name, 50)
		own := filepath.Join(b.box.Dir, name+".kubeconfig")
		far, err := b.box.NewProxy(own, name)
		if err != nil {
			b.check(err)
			return
		}
		defer far.Close()
		far.SetLatency(farRoundTrip)
		b.check(sandbox.AddContext(b.kubeconfig, name, own))
		b.execute(b.kubectl(), "api-resources", "--context", name)
		b.farProxies, names = append(b.farProxies, far), append(names, name)
	}
	preview := func(program, pattern string) row {
		return b.pluginRow(program, func(binary string) measurement {
			return b.execute(binary, "rollout-latest", "deploy", "--all", "--dry-run", "--contexts", pattern)
		})
	}
	const loop = `for context; do "$0" get deploy -o json --context "$context" || exit; done`
	b.report("a preview of 50 Deployments per context, at 100 ms",
		preview("rollout-latest, 20 contexts", "site-*"),
		preview("rollout-latest, one context", names[0]),
		peerRow("a shell loop of kubectl get", func() measurement {
			return b.execute("/bin/sh", append([]string{"-c", loop, b.kubectl()}, names...)...)
		}))
}
