package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os/exec"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

// outdated asks a registry that is far away. Its peer is crane, which must be on PATH.
func outdated(b *bench) {
	const count, farRoundTrip = 200, 100 * time.Millisecond
	far := b.box.NewRegistry(registry.Options{})
	defer far.Close()
	var repositories []string
	b.load("default", count, func(i int) string {
		var first string
		for _, tag := range []string{"1.0.0", "1.0.1", "1.1.0", "2.0.0"} {
			digest, err := far.Push(fmt.Sprintf("app-%d:%s", i, tag), registry.Image{Content: tag})
			b.check(err)
			first = cmp.Or(first, digest)
		}
		repositories = append(repositories, fmt.Sprintf("%s/app-%d", far.Host, i))
		return fmt.Sprintf(deployment, i, repositories[i]+":1.0.0@"+first)
	})
	far.Intercept(func(http.ResponseWriter, *http.Request) bool {
		time.Sleep(farRoundTrip)
		return false
	})
	rows := []row{b.readingRow("outdated", "outdated")}
	if crane, err := exec.LookPath("crane"); err == nil && !b.skipSlowPeers {
		const loop = `for repository; do "$0" ls "$repository" || exit; done`
		took := b.execute("/bin/sh", append([]string{"-c", loop, crane}, repositories...)...)
		rows = append(rows, row{program: "a shell loop of crane ls", results: []measurement{took}})
	}
	b.report("200 repositories, 100 ms away", rows...)
}
