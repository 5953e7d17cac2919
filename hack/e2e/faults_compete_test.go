package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
)

// argsPath is a field inside a list, which a merge patch made from a stale read would overwrite.
const argsPath = "/spec/template/spec/containers/0/args"

var anyWrite = regexp.MustCompile("^(PATCH|DELETE|POST .*/namespaces/)")

// competitor carries the results of writes from the proxy to the test. A handler must not fail a test itself:
// the plugin may give a request up, and the test may then end before the handler does.
type competitor chan error

func (c competitor) before(write func() error) proxy.Fault {
	return proxy.Before(func() { c <- write() })
}

// awaitCompetitor requires that as many writes as c has room for were started, and waits for them to succeed.
func (r *trial) awaitCompetitor(c competitor, got result) {
	r.t.Helper()
	r.expectFired(cap(c), got)
	for range cap(c) {
		select {
		case err := <-c:
			must(r.t, err)
		case <-time.After(waitTimeout):
			r.t.Fatal("a competing write never ended")
		}
	}
}

// testCompetingEdits edits the subject ahead of the first write and of two random requests.
func (r *trial) testCompetingEdits(random *rand.Rand, undisturbed baseline) {
	hasContainers := strings.HasPrefix(r.subject, "deployment")
	if hasContainers {
		add := `[{"op": "add", "path": "` + argsPath + `", "value": ["first"]}]`
		must(r.t, r.patch(r.subject, types.JSONPatchType, add))
	}
	edit := func(mark string) error {
		err := r.patch(r.subject, types.MergePatchType, `{"metadata": {"annotations": {"`+mark+`": ""}}}`)
		if err != nil || !hasContainers {
			return err
		}
		return r.patch(r.subject, types.JSONPatchType, `[{"op": "add", "path": "`+argsPath+`/-", "value": "`+mark+`"}]`)
	}
	marks := []string{"theirs-0", "theirs-1", "theirs-2"}
	marks = marks[:min(len(marks), len(undisturbed.requests))]
	theirs := make(competitor, len(marks))
	for i, mark := range marks {
		rule := proxy.Rule{Match: anyWrite, Times: 1, Fault: theirs.before(func() error { return edit(mark) })}
		if i > 0 {
			// Each earlier rule takes one request, and this one must be left a request of its own.
			rule.Match = regexp.MustCompile(".")
			rule.Skip = random.IntN(len(undisturbed.requests) - i)
		}
		r.w.proxy.Inject(rule)
	}

	before := r.snapshot()
	got := r.run(r.args)
	r.awaitCompetitor(theirs, got)
	if got.code != 0 || got.changes() == 0 {
		r.t.Fatalf("against %d edits:\n%s", len(marks), got.text)
	}
	after := r.snapshot()
	subject := refOf(r.get(r.subject))
	r.takeOutEdits(after[subject], marks, hasContainers)
	r.checkReport(got, before, after)

	r.w.proxy.Reset()
	if !r.once && r.run(r.args).changes() > 0 {
		r.t.Error("the run left something to do")
	}
}

// takeOutEdits checks that each competing edit is still there, and removes it to leave the plugin's own.
func (r *trial) takeOutEdits(object *unstructured.Unstructured, marks []string, hasContainers bool) {
	annotations := object.GetAnnotations()
	for _, mark := range marks {
		if _, found := annotations[mark]; !found {
			r.t.Errorf("the annotation %s was overwritten", mark)
		}
		delete(annotations, mark)
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
	if hasContainers {
		container := entries(object.Object, "spec", "template", "spec", "containers")[0]
		args, _ := container["args"].([]any)
		if len(args) != 1+len(marks) {
			r.t.Fatalf("of %d added arguments, some were overwritten: %v", len(marks), args)
		}
		container["args"] = args[:1]
	}
}

// testCompetingScale scales a Deployment just before the plugin does, so that its first plan is out of date.
func (r *trial) testCompetingScale(name string) {
	const theirCount = 7
	deployment := "deployments.v1.apps/" + name
	theirs := make(competitor, 1)
	r.w.proxy.Inject(proxy.Rule{
		Match: regexp.MustCompile("^PATCH .*/deployments/" + name + "/scale"),
		Times: 1,
		Fault: theirs.before(func() error {
			return r.patch(deployment, types.MergePatchType, fmt.Sprintf(`{"spec": {"replicas": %d}}`, theirCount))
		}),
	})
	before := r.snapshot()
	got := r.run(r.args)
	r.awaitCompetitor(theirs, got)
	if got.code != 0 {
		r.t.Fatalf("exit code %d:\n%s", got.code, got.text)
	}
	// Whatever the plugin did to the count, it did to theirs.
	scaled := before[refOf(r.get(deployment))]
	must(r.t, unstructured.SetNestedField(scaled.Object, int64(theirCount), "spec", "replicas"))
	r.checkReport(got, before, r.snapshot())
}
