package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
)

// trial is a scenario in a namespace of its own, at its starting state.
type trial struct {
	scenario
	t         *testing.T
	w         *workspace
	namespace string
	// staging is the namespace of the scenario's staged objects, if it has any.
	staging   string
	variables *strings.Replacer
	// process holds the plugin while it runs.
	process chan *os.Process
}

func newTrial(t *testing.T, w *workspace, s scenario) *trial {
	namespace, err := newNamespace(w.box, "trial-")
	must(t, err)
	r := &trial{scenario: s, t: t, w: w, namespace: namespace, process: make(chan *os.Process, 1)}
	if s.staged != "" {
		r.staging, err = newNamespace(w.box, "staging-")
		must(t, err)
	}
	r.variables = strings.NewReplacer(
		"$STAGING", r.staging,
		"$NEW", w.pushedForTrials,
		"$NS", namespace,
		"$APP", w.registry.Host+"/app",
		"$OLD", "sha256:"+strings.Repeat("0", 64),
	)
	must(t, w.box.Load(t.Context(), namespace, r.variables.Replace(s.objects)))
	if s.staged != "" {
		must(t, w.box.Load(t.Context(), r.staging, r.variables.Replace(s.staged)))
	}
	w.proxy.Reset()
	if s.prepare != "" {
		if prepared := r.run(s.prepare); prepared.code != 0 {
			t.Fatalf("preparing: %s", prepared.text)
		}
	}
	if s.thenPatch != "" {
		must(t, r.patch(s.subject, types.MergePatchType, s.thenPatch))
	}
	w.proxy.Reset()
	return r
}

func (r *trial) client(resource string) dynamic.ResourceInterface {
	parsed, _ := schema.ParseResourceArg(resource)
	return r.w.box.Dynamic.Resource(*parsed).Namespace(r.namespace)
}

// get reads an object given as RESOURCE.VERSION.GROUP/NAME.
func (r *trial) get(object string) *unstructured.Unstructured {
	resource, name, _ := strings.Cut(object, "/")
	live, err := r.client(resource).Get(r.t.Context(), name, metav1.GetOptions{})
	must(r.t, err)
	return live
}

// patch writes to an object given as for get. Any goroutine may call it, even after the test has ended.
func (r *trial) patch(object string, kind types.PatchType, patch string) error {
	resource, name, _ := strings.Cut(object, "/")
	_, err := r.client(resource).Patch(context.Background(), name, kind, []byte(patch), metav1.PatchOptions{})
	if err != nil {
		return fmt.Errorf("patching %s: %w", object, err)
	}
	return nil
}

func (r *trial) run(args string, more ...string) result {
	common := []string{"-o", "report", fmt.Sprint("--concurrency=", r.concurrency)}
	// The contexts of waves have their own namespaces.
	if !strings.Contains(args, "--wave") {
		common = append(common, "-n", r.namespace)
	}
	command := r.w.plugin(slices.Concat(strings.Fields(r.variables.Replace(args)), common, more)...)
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	must(r.t, command.Start())
	r.process <- command.Process
	timeout := time.AfterFunc(waitTimeout, func() { _ = command.Process.Kill() })
	_ = command.Wait() // The caller judges the exit code.
	<-r.process
	if !timeout.Stop() {
		r.t.Fatalf("it hung:\n%s", &stderr)
	}
	got := result{code: command.ProcessState.ExitCode(), text: stdout.String() + stderr.String()}
	// A run that could not select, or was killed, prints no report.
	if stdout.Len() > 0 && command.ProcessState.Exited() {
		var report struct{ Items []reportItem }
		if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
			r.t.Fatalf("the report: %v\n%s", err, got.text)
		}
		got.items = report.Items
	}
	return got
}

// requests returns the requests so far, as patterns that fit any trial of the scenario.
func (r *trial) requests() (patterns []string) {
	for _, line := range r.w.pluginRequests(proxy.Request.FromPlugin) {
		patterns = append(patterns, r.pathPattern(line)+`(\?|$)`)
	}
	slices.Sort(patterns)
	return patterns
}

var (
	podInPath     = regexp.MustCompile(`/pods/[^/]+`)
	stagingInPath = regexp.MustCompile(`/staging-[^/]+`)
)

// pathPattern matches the method and path of a request, whatever names the cluster has made up.
func (r *trial) pathPattern(request string) string {
	path, _, _ := strings.Cut(request, "?")
	pattern := podInPath.ReplaceAllString(regexp.QuoteMeta(path), "/pods/[^/]+")
	pattern = strings.ReplaceAll(pattern, r.namespace, "trial-[^/]+")
	pattern = stagingInPath.ReplaceAllString(pattern, "/staging-[^/]+")
	return "^" + uid.ReplaceAllString(pattern, "[^/]+")
}
