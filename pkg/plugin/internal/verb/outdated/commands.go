package outdated

import (
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// commands returns a release for each image to take. Each names its workloads, as others may run another variant.
func commands(rows []Result, flags []string) (lines []string) {
	type call struct{ image, context, namespace, container string }
	var calls []call
	workloads := map[call][]string{}
	for _, row := range rows {
		for _, u := range row.Data.uses {
			if !u.behind() {
				continue
			}
			c := call{image: u.Next, context: u.context, namespace: u.workload.Namespace}
			if !u.alone {
				c.container = u.Name
			}
			if workloads[c] == nil {
				calls = append(calls, c)
			}
			workloads[c] = append(workloads[c], u.workload.String())
		}
	}
	for _, c := range calls {
		words := slices.Concat([]string{"kubectl deploy release", c.image}, workloads[c], []string{"-n", c.namespace})
		if c.container != "" {
			words = append(words, "-c", reconcile.ShellWord(c.container))
		}
		if c.context != "" {
			words = append(words, "--context", reconcile.ShellWord(c.context))
		}
		lines = append(lines, strings.Join(append(words, flags...), " "))
	}
	return lines
}
