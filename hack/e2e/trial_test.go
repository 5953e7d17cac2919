package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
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
	w         *world
	namespace string
	// process is the plugin, once it runs.
	process chan *os.Process
}

func newTrial(t *testing.T, w *world, s scenario) *trial {
	namespace, err := w.box.Client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "trial-"}}, metav1.CreateOptions{})
	must(t, err)
	r := &trial{scenario: s, t: t, w: w, namespace: namespace.Name, process: make(chan *os.Process, 1)}
	filled := strings.NewReplacer("$NS", r.namespace, "$APP", w.registry.Host+"/app", "$OLD", "sha256:"+strings.Repeat("0", 64)).Replace(s.objects)
	must(t, w.box.Load(t.Context(), r.namespace, filled))
	if w.proxy.Reset(); s.prepare != "" {
		if prepared := r.run(s.prepare); prepared.code != 0 {
			t.Fatalf("preparing: %s", prepared.text)
		}
	}
	if s.thenPatch != "" {
		r.patchSubject(types.MergePatchType, s.thenPatch)
	}
	w.proxy.Reset()
	return r
}

func (r *trial) client(resource string) dynamic.ResourceInterface {
	parsed, _ := schema.ParseResourceArg(resource)
	return r.w.box.Dynamic.Resource(*parsed).Namespace(r.namespace)
}

func (r *trial) patchSubject(kind types.PatchType, patch string) *unstructured.Unstructured {
	resource, name, _ := strings.Cut(r.subject, "/")
	patched, err := r.client(resource).Patch(r.t.Context(), name, kind, []byte(patch), metav1.PatchOptions{})
	if err != nil {
		r.t.Errorf("patching %s: %v", r.subject, err)
	}
	return patched
}

// outcome is what one run of the plugin said.
type outcome struct {
	code int
	text string
	// changes counts those that the report lists, Events aside.
	changes int
	// unsure and incomplete say that it owned up to a write in doubt, or to something it could not check or record.
	unsure, incomplete bool
}

func (r *trial) run(args string, more ...string) outcome {
	command := r.w.plugin(slices.Concat(strings.Fields(args), []string{"-n", r.namespace, "-o", "report", "--concurrency=1"}, more)...)
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	must(r.t, command.Start())
	r.process <- command.Process
	hung := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
	_ = command.Wait() // The exit code tells.
	if <-r.process; !hung.Stop() {
		r.t.Fatalf("it hung:\n%s", &stderr)
	}
	var report struct {
		Items []struct {
			Changes []struct{ Object struct{ Kind string } }
		}
	}
	_ = json.Unmarshal(stdout.Bytes(), &report) // A run that could not select prints none.
	o := outcome{code: command.ProcessState.ExitCode(), text: stdout.String() + stderr.String()}
	o.unsure, o.incomplete = strings.Contains(o.text, "OutcomeUnknown"), strings.Contains(o.text, "NotChecked") || strings.Contains(o.text, "CausesNotRecorded")
	for _, item := range report.Items {
		for _, change := range item.Changes {
			if change.Object.Kind != "Event" {
				o.changes++
			}
		}
	}
	return o
}

// requests returns the requests so far, as patterns that fit any trial of the scenario.
func (r *trial) requests() (patterns []string) {
	for _, line := range r.w.pluginRequests(proxy.Request.FromPlugin) {
		path, _, _ := strings.Cut(line, "?")
		patterns = append(patterns, "^"+uid.ReplaceAllString(strings.ReplaceAll(regexp.QuoteMeta(path), r.namespace, "[^/]+"), "[^/]+")+`(\?|$)`)
	}
	slices.Sort(patterns)
	return patterns
}

var (
	uid        = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	generation = regexp.MustCompile(`"generation": \d+`)
	// assigned matches what the server or the clock makes different each time.
	assigned = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|10\.96\.\d+\.\d+`)

	watchedResources = []string{
		"deployments.v1.apps", "deploymentconfigs.v1.apps.openshift.io", "scaledobjects.v1alpha1.keda.sh", "services.v1.", "ingresses.v1.networking.k8s.io",
		"triggers.v1.eventing.knative.dev", "subscriptions.v1.messaging.knative.dev", "serviceplans.v1beta1.servicecatalog.k8s.io",
		"serviceclasses.v1beta1.servicecatalog.k8s.io",
	}
)

// state describes a namespace, in a form that can be compared between trials.
type state struct {
	// content keeps each generation, which a write made twice would raise.
	content string
	// versions and bystanders are the resource versions of all objects, and of those that must never be written.
	versions, bystanders string
}

func (r *trial) state() (s state) {
	for _, resource := range watchedResources {
		list, err := r.client(resource).List(r.t.Context(), metav1.ListOptions{})
		must(r.t, err)
		for _, object := range list.Items {
			version := fmt.Sprintln(object.GetName(), object.GetResourceVersion())
			if s.versions += version; object.GetLabels()["bystander"] != "" {
				s.bystanders += version
			}
			object.SetManagedFields(nil)
			object.SetResourceVersion("")
			// A DeploymentConfig's causes are written once, at best effort.
			unstructured.RemoveNestedField(object.Object, "status", "details")
			text, err := json.MarshalIndent(object.Object, "", " ")
			must(r.t, err)
			s.content += assigned.ReplaceAllString(uid.ReplaceAllString(strings.ReplaceAll(string(text), r.namespace, "NS"), "UID"), "X") + "\n"
		}
	}
	return s
}
