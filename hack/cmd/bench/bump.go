package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// bump moves the digest in every file. Each of the files has one Deployment.
func bump(b *bench) {
	tree := func(count int) string {
		dir := filepath.Join(b.box.Dir, fmt.Sprint("tree-", count))
		b.check(os.Mkdir(dir, 0o700))
		resources := "resources:\n"
		for i := range count {
			name := fmt.Sprintf("web-%d.yaml", i)
			resources += "- " + name + "\n"
			text := fmt.Appendf(nil, deployment, i, b.repository(i)+":1@"+oldDigest)
			b.check(os.WriteFile(filepath.Join(dir, name), text, 0o600))
		}
		b.check(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(resources), 0o600))
		return dir
	}
	bumpRow := func(program, dir string) row {
		return b.pluginRow(program, func(binary string) measurement {
			b.pushAll()
			return b.execute(binary, "bump", dir)
		})
	}
	files := tree(5000)
	b.report("5,000 files, all moved",
		bumpRow("bump", files),
		b.slowKubectlRow("kubectl kustomize", "kustomize", files),
		bumpRow("bump, tenfold", tree(50_000)))
}
