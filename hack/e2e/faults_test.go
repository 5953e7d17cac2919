package e2e

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

var allFaults = flag.Bool("all-faults", false, "break every request with every fault, not only a fixed sample")

// quickCases is how many breakages of each scenario an ordinary run tries.
const quickCases = 4

var faultNames = []string{"403", "409", "410", "429", "500", "hang", "cut", "lost:cut", "lost:504", "SIGINT", "SIGKILL"}

// breakage is one fault at one request: the skip+1st that matches pattern.
type breakage struct {
	fault, pattern string
	skip           int
}

// passing reports whether a second try would get past the fault.
func (b breakage) passing() bool {
	writes := !strings.HasPrefix(b.pattern, "^GET")
	return b.fault == "409" && writes || slices.Contains([]string{"429", "500", "hang", "cut", "lost:cut", "lost:504"}, b.fault)
}

// TestFaults runs without controllers, so that every difference in the cluster is the plugin's doing.
func TestFaults(t *testing.T) {
	t.Parallel()
	box := startSandbox(t, sandbox.Options{NoControllers: true})
	breakAnAggregatedAPI(t, box)
	for number, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w, random := faultWorld(t, box), rand.New(rand.NewPCG(1, uint64(number)))
			// The first run meets the broken API with a cold discovery cache, and warms that.
			if warmUp := newTrial(t, w, s).run(s.args); warmUp.code != 0 || warmUp.changes == 0 {
				t.Fatalf("an undisturbed run: %s", warmUp.text)
			}
			undisturbed := newTrial(t, w, s)
			undisturbed.run(s.args)
			cases, want := breakagesOf(undisturbed.requests()), undisturbed.state()
			rounds := 10
			if !*allFaults {
				random.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
				cases, rounds = cases[:quickCases], 1
			}
			for _, b := range cases {
				t.Run(fmt.Sprint(b.fault, " ", b.pattern, " ", b.skip), func(t *testing.T) { newTrial(t, w, s).survive(b, want) })
			}
			for range rounds {
				t.Run("competing writer", func(t *testing.T) { newTrial(t, w, s).compete(random) })
			}
		})
	}
	t.Run("an expired continue token", func(t *testing.T) {
		t.Parallel()
		expireAPage(t, faultWorld(t, box))
	})
}

func faultWorld(t *testing.T, box *sandbox.Sandbox) *world {
	w, err := newWorld(box, t.TempDir())
	must(t, err)
	t.Cleanup(w.close)
	_, err = w.registry.Push("app:1", registry.Image{})
	must(t, err)
	return w
}

// breakAnAggregatedAPI registers an API whose Service does not exist, as a removed metrics server leaves behind.
func breakAnAggregatedAPI(t *testing.T, box *sandbox.Sandbox) {
	broken := &unstructured.Unstructured{}
	must(t, broken.UnmarshalJSON([]byte(`{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.broken.example.com"},
		"spec": {"group": "broken.example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "service": {"namespace": "default", "name": "absent"}}}`)))
	services := schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
	_, err := box.Dynamic.Resource(services).Create(t.Context(), broken, metav1.CreateOptions{})
	must(t, err)
}

func breakagesOf(requests []string) (cases []breakage) {
	seen := map[string]int{}
	for _, pattern := range requests {
		for _, fault := range faultNames {
			cases = append(cases, breakage{fault: fault, pattern: pattern, skip: seen[pattern]})
		}
		seen[pattern]++
	}
	return cases
}

func (r *trial) inject(b breakage) (flags []string) {
	fault, err := faultNamed(b.fault)
	if signal, signals := map[string]os.Signal{"SIGINT": syscall.SIGINT, "SIGKILL": syscall.SIGKILL}[b.fault]; signals {
		fault, err = r.signalling(signal), nil
	}
	must(r.t, err)
	r.w.proxy.Reset()
	r.w.proxy.Inject(proxy.Rule{Match: regexp.MustCompile(b.pattern), Skip: b.skip, Times: 1, Fault: fault})
	if b.fault == "hang" {
		return []string{"--request-timeout=2s"}
	}
	return nil
}

// signalling lets the request through even if its sender dies, and is done before the run is seen to end.
func (r *trial) signalling(signal os.Signal) proxy.Fault {
	return func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		process := <-r.process
		defer func() { r.process <- process }()
		_ = process.Signal(signal)
		time.Sleep(50 * time.Millisecond)
		upstream.ServeHTTP(w, request.WithContext(context.WithoutCancel(request.Context())))
	}
}

// survive holds one broken run, and the run after it, to the promises in docs/guarantees.md.
func (r *trial) survive(b breakage, want state) {
	start := r.state()
	if dry := r.run(r.args, append(r.inject(b), "--dry-run=server")...); r.state().versions != start.versions {
		r.t.Fatalf("a dry run wrote:\n%s", dry.text)
	}
	said := r.run(r.args, r.inject(b)...)
	got, killed := r.state(), b.fault == "SIGKILL"
	wrote := got.content != start.content
	switch {
	case b.passing() && said.code != 0 && !said.unsure:
		r.t.Fatalf("it gave up on a passing fault:\n%s", said.text)
	case b.fault == "SIGINT" && said.code != 130:
		r.t.Fatalf("exit code %d after an interrupt:\n%s", said.code, said.text)
	case said.code == 0 && got.content != want.content && (!said.incomplete || b.passing()):
		r.t.Fatalf("it exited 0 short of the goal:\n%s%s", said.text, udiff.Unified("want", "got", want.content, got.content))
	case !killed && said.code != 0 && said.code != 1 && (said.code != 130 || b.fault != "SIGINT"):
		r.t.Fatalf("exit code %d:\n%s", said.code, said.text)
	case !killed && !said.unsure && wrote != (said.changes > 0):
		r.t.Fatalf("it reports %d changes, and the cluster has changed: %t\n%s", said.changes, wrote, said.text)
	}
	// A run that must not be repeated is repeated only if it said that it did nothing, or could not say and did nothing.
	if r.w.proxy.Reset(); !r.once || said.changes == 0 && (!killed && !said.unsure || !wrote) {
		if again := r.run(r.args); again.code != 0 {
			r.t.Fatalf("the next run failed:\n%s", again.text)
		}
	}
	final := r.state()
	if said.incomplete && !b.passing() {
		// What the first run could not see, the second records in a write of its own.
		final.content, want.content = generation.ReplaceAllString(final.content, ""), generation.ReplaceAllString(want.content, "")
	}
	if final.content != want.content || final.bystanders != start.bystanders {
		r.t.Fatalf("after:\n%s%s", said.text, udiff.Unified("want", "got", want.content, final.content))
	}
}

// compete edits the subject ahead of random requests, inside the list of containers where it has one.
func (r *trial) compete(random *rand.Rand) {
	const containers = "/spec/template/spec/containers/0"
	inList := strings.HasPrefix(r.subject, "deployment")
	if inList {
		r.patchSubject(types.JSONPatchType, `[{"op": "add", "path": "`+containers+`/args", "value": ["first"]}]`)
	}
	edits := make(chan string, 3)
	for i := range cap(edits) {
		r.w.proxy.Inject(proxy.Rule{Match: regexp.MustCompile([]string{"^[^G]", "."}[min(i, 1)]), Skip: random.IntN(1 + 4*i), Times: 1, Fault: proxy.Before(func() {
			mark := fmt.Sprint("theirs-", i)
			if r.patchSubject(types.MergePatchType, `{"metadata": {"annotations": {"`+mark+`": ""}}}`); inList {
				r.patchSubject(types.JSONPatchType, `[{"op": "add", "path": "`+containers+`/args/-", "value": "`+mark+`-arg"}]`)
				edits <- mark + "-arg"
			} else {
				edits <- mark
			}
		})})
	}
	said := r.run(r.args)
	final, err := r.patchSubject(types.MergePatchType, "{}").MarshalJSON()
	if must(r.t, err); said.code != 0 || said.changes == 0 || len(edits) == 0 {
		r.t.Fatalf("against %d edits:\n%s", len(edits), said.text)
	}
	for range len(edits) {
		if mark := <-edits; !strings.Contains(string(final), `"`+mark+`"`) {
			r.t.Errorf("the edit %s was overwritten", mark)
		}
	}
	if r.w.proxy.Reset(); !r.once && r.run(r.args).changes > 0 {
		r.t.Error("the run left something to do")
	}
}

func expireAPage(t *testing.T, w *world) {
	const beyondOnePage = 510
	var pools strings.Builder
	for i := range beyondOnePage {
		fmt.Fprintf(&pools, "---\n{apiVersion: sandbox.example.com/v1, kind: Pool, metadata: {name: p%d}, spec: {size: {wanted: 1}}}\n", i)
	}
	r := newTrial(t, w, scenario{objects: pools.String()})
	r.inject(breakage{fault: "410", pattern: "continue="})
	if said := r.run("scale pools --all --replicas=2 --dry-run"); said.code != 0 || said.changes != beyondOnePage {
		t.Errorf("exit code %d with %d changes", said.code, said.changes)
	}
	if pages := strings.Count(strings.Join(r.requests(), " "), "/pools("); pages != 4 {
		t.Errorf("%d pages were asked for, not both twice", pages)
	}
}
