package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"
)

// recordedStep is one exchange with OpenShift, or else the state that its controllers reached.
type recordedStep struct {
	Note    string
	Request *struct {
		Method, Path string
		Body         map[string]any
	}
	Code                   int
	Reply                  map[string]any
	LatestVersion          int
	ReplicationControllers map[string]string
}

// compared are the parts of a reply that the plugin reads, by its kind.
var compared = map[any]string{
	"DeploymentConfig": "{.metadata.generation} {.spec.triggers} " +
		"{.spec.template.spec.containers[*].image} {.status.latestVersion}",
	"ReplicationController": `{.metadata.name} {.metadata.labels} ` +
		`{.metadata.annotations.openshift\.io/deployment\.phase} ` +
		`{.spec.template.metadata.labels.deployment} {.spec.template.metadata.labels.deploymentconfig}`,
	"Scale":  "{.apiVersion} {.spec.replicas} {.status.selector} {.status.targetSelector}",
	"Status": "{.reason}",
}

func TestStandInMatchesRecordings(t *testing.T) {
	for _, name := range []string{"guarded-patch", "automatic-trigger"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReplay(t)
			text, err := os.ReadFile(filepath.Join("..", "recorded", "openshift", name+".yaml"))
			must(t, err)
			var recording struct{ Steps []recordedStep }
			must(t, yaml.Unmarshal([]byte(strings.ReplaceAll(string(text), name+"-1", r.namespace)), &recording))
			for _, step := range recording.Steps {
				switch {
				case step.Request == nil:
					r.settle(step)
				case step.Reply["kind"] == "ImageStream":
					r.storeStream(step)
				default:
					// The controller's own record of causes is not imitated.
					r.exchange(step, name == "guarded-patch")
				}
			}
		})
	}
}

type replay struct {
	*workspace
	t      *testing.T
	client *http.Client
}

func newReplay(t *testing.T) replay {
	w, err := newWorkspace(fullSandbox(t), t.TempDir())
	must(t, err)
	t.Cleanup(w.close)
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(w.home, "kubeconfig"))
	must(t, err)
	client, err := rest.HTTPClientFor(config)
	must(t, err)
	return replay{workspace: w, t: t, client: client}
}

func (r replay) send(method, path string, body map[string]any) (code int, reply map[string]any) {
	encoded, err := json.Marshal(body)
	must(r.t, err)
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.proxy.URL+path, bytes.NewReader(encoded))
	must(r.t, err)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := r.client.Do(request)
	must(r.t, err)
	defer func() { _ = response.Body.Close() }()
	must(r.t, json.NewDecoder(response.Body).Decode(&reply))
	return response.StatusCode, reply
}

func (r replay) storeStream(step recordedStep) {
	step.Reply["metadata"] = map[string]any{"name": "app"}
	if code, _ := r.send(http.MethodPatch, step.Request.Path, step.Reply); code == http.StatusNotFound {
		r.send(http.MethodPost, strings.TrimSuffix(step.Request.Path, "/app"), step.Reply)
	}
}

func (r replay) config() map[string]any {
	path := "/apis/apps.openshift.io/v1/namespaces/" + r.namespace + "/deploymentconfigs/web"
	_, config := r.send(http.MethodGet, path, nil)
	return config
}

func (r replay) exchange(step recordedStep, withDetails bool) {
	body := step.Request.Body
	fields := compared[step.Reply["kind"]]
	if withDetails {
		fields += " {.status.details}"
	}
	r.eventually(step, func() error {
		if _, guarded, _ := unstructured.NestedString(body, "metadata", "resourceVersion"); guarded {
			version := "1"
			if step.Code != http.StatusConflict {
				version = extract(r.t, r.config(), "{.metadata.resourceVersion}")
			}
			must(r.t, unstructured.SetNestedField(body, version, "metadata", "resourceVersion"))
		}
		code, reply := r.send(step.Request.Method, step.Request.Path, body)
		got := fmt.Sprint(code, " ", extract(r.t, reply, fields))
		want := fmt.Sprint(step.Code, " ", extract(r.t, step.Reply, fields))
		if got != want && code != http.StatusConflict {
			r.t.Fatalf("%s:\n got %s\nwant %s", step.Note, got, want)
		}
		return differs(got, want) // A conflict with the stand-in's own status write is tried again.
	})
}

// settle waits for the recorded state. As in the recording, rollouts are marked Complete by hand.
func (r replay) settle(step recordedStep) {
	versions := r.box.Client.CoreV1().ReplicationControllers(r.namespace)
	r.eventually(step, func() error {
		list, err := versions.List(r.t.Context(), metav1.ListOptions{})
		must(r.t, err)
		images := map[string]string{}
		for _, version := range list.Items {
			images[version.Name] = version.Spec.Template.Spec.Containers[0].Image
			version.Annotations["openshift.io/deployment.phase"] = "Complete"
			if _, err := versions.Update(r.t.Context(), &version, metav1.UpdateOptions{}); err != nil {
				return err
			}
		}
		if !maps.Equal(images, step.ReplicationControllers) {
			return fmt.Errorf("got %v, want %v", images, step.ReplicationControllers)
		}
		return differs(extract(r.t, r.config(), "{.status.latestVersion}"), fmt.Sprint(step.LatestVersion))
	})
}

func (r replay) eventually(step recordedStep, check func() error) {
	var last error
	passes := func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}
	if wait.PollUntilContextTimeout(r.t.Context(), 50*time.Millisecond, waitTimeout, true, passes) != nil {
		r.t.Fatalf("%s: %v", step.Note, last)
	}
}

func differs(got, want string) error {
	if got != want {
		return fmt.Errorf("got %s, want %s", got, want)
	}
	return nil
}

func extract(t *testing.T, object map[string]any, template string) string {
	path := jsonpath.New("").AllowMissingKeys(true)
	must(t, path.Parse(template))
	var text strings.Builder
	must(t, path.Execute(&text, object))
	return text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
