package e2e

import (
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
)

// second is another cluster, for the tests that need two.
var second = sharedSandbox(sandbox.Options{Plain: true})

// context NAME [second] adds a context with a namespace and a proxy of its own, in the first cluster or the second.
// $NS_NAME becomes its namespace, with the name in capitals and _ for -.
func addContext(ts *testscript.TestScript, _ bool, args []string) {
	w, name := workspaceOf(ts), args[0]
	box := w.box
	if slices.Contains(args[1:], "second") {
		var err error
		box, err = second()
		ts.Check(err)
		for _, images := range w.registries {
			box.PullFrom(images)
		}
	}
	namespace, err := newNamespace(box, name+"-")
	ts.Check(err)
	ts.Setenv("NS_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")), namespace)
	own := ts.MkAbs(name + ".kubeconfig")
	w.contexts[name], err = box.NewProxy(own, namespace)
	ts.Check(err)
	ts.Check(sandbox.AddContext(ts.Getenv("KUBECONFIG"), name, own))
}

// in CONTEXT,... ARGS... runs kubectl in each of the contexts.
func inContexts(ts *testscript.TestScript, _ bool, args []string) {
	for name := range strings.SplitSeq(args[0], ",") {
		mustKubectl(ts, append([]string{"--context=" + name}, args[1:]...)...)
	}
}

// runs CONTEXT,... WORKLOAD IMAGE checks a workload's image in each of the contexts.
func runs(ts *testscript.TestScript, _ bool, args []string) {
	for name := range strings.SplitSeq(args[0], ",") {
		ts.Check(fieldIs(ts, []string{args[1] + " --context=" + name, "{..image}", args[2]}))
	}
}
