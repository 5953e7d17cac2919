// Package openshift is a stand-in for OpenShift's DeploymentConfig API and controllers, on top of CRDs.
// It covers only the calls that the plugin makes, and a test holds it to recordings of the real ones.
package openshift

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
)

var (
	configs = schema.GroupVersionResource{Group: "apps.openshift.io", Version: "v1", Resource: "deploymentconfigs"}
	streams = schema.GroupVersionResource{Group: "image.openshift.io", Version: "v1", Resource: "imagestreams"}
)

// StandIn holds what the API layer and the controller share.
type StandIn struct {
	client  kubernetes.Interface
	dynamic dynamic.Interface
	// writing makes the two writes behind one patch a single step, as far as the controller can see.
	writing sync.Mutex
}

// New returns a StandIn that works through an administrator's clients.
func New(client kubernetes.Interface, dynamicClient dynamic.Interface) *StandIn {
	return &StandIn{client: client, dynamic: dynamicClient}
}

var configPath = regexp.MustCompile(
	`^/apis/apps\.openshift\.io/v1/namespaces/([^/]+)/deploymentconfigs(?:/([^/]+))?(/scale)?$`)

// Wrap makes the API server behind next treat DeploymentConfigs as OpenShift does.
// Requests go on under the caller's own credentials.
func (s *StandIn) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		parts := configPath.FindStringSubmatch(request.URL.Path)
		switch {
		case parts == nil:
			next.ServeHTTP(w, request)
		case parts[3] != "":
			relay(w, request, next, func(scale *unstructured.Unstructured) error {
				return s.legacyScale(request, scale)
			})
		case request.Method == http.MethodPost:
			editBody(request, func(config map[string]any) { applyDefaults(config, parts[1]) })
			next.ServeHTTP(w, request)
		case request.Method == http.MethodPatch && request.Header.Get("Content-Type") == "application/merge-patch+json":
			s.patch(w, request, next, parts[1], parts[2])
		default:
			next.ServeHTTP(w, request)
		}
	})
}

// patch keeps status.latestVersion if it is exactly one more than before. The CRD drops all other status.
func (s *StandIn) patch(w http.ResponseWriter, request *http.Request, next http.Handler, namespace, name string) {
	s.writing.Lock()
	defer s.writing.Unlock()
	client := s.dynamic.Resource(configs).Namespace(namespace)
	var raised int64
	if old, err := client.Get(request.Context(), name, metav1.GetOptions{}); err == nil {
		version, _, _ := unstructured.NestedInt64(old.Object, "status", "latestVersion")
		editBody(request, func(patch map[string]any) {
			asked, _, _ := unstructured.NestedFloat64(patch, "status", "latestVersion")
			if int64(asked) == version+1 {
				raised = version + 1
				// Only a change of spec raises a custom resource's generation.
				_ = unstructured.SetNestedField(patch, raised, "spec", "standInVersion")
			}
		})
	}
	relay(w, request, next, func(config *unstructured.Unstructured) error {
		if raised == 0 {
			return nil
		}
		err := unstructured.SetNestedField(config.Object, raised, "status", "latestVersion")
		if err != nil || request.URL.Query().Has("dryRun") {
			return err
		}
		ctx := context.WithoutCancel(request.Context())
		stored, err := s.patchStatus(ctx, namespace, name, map[string]any{"latestVersion": raised})
		if err == nil {
			config.Object = stored.Object
		}
		return err
	})
}

// legacyScale turns an autoscaling/v1 Scale into the extensions/v1beta1 one that DeploymentConfigs have.
func (s *StandIn) legacyScale(request *http.Request, scale *unstructured.Unstructured) error {
	client := s.dynamic.Resource(configs).Namespace(scale.GetNamespace())
	config, err := client.Get(request.Context(), scale.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	selector := labels.Set{"deploymentconfig": scale.GetName()}
	own, _, _ := unstructured.NestedStringMap(config.Object, "spec", "selector")
	maps.Copy(selector, own)
	scale.SetAPIVersion("extensions/v1beta1")
	return cmp.Or(
		unstructured.SetNestedStringMap(scale.Object, selector, "status", "selector"),
		unstructured.SetNestedField(scale.Object, selector.String(), "status", "targetSelector"),
	)
}

func applyDefaults(config map[string]any, namespace string) {
	spec, isObject := config["spec"].(map[string]any)
	if isObject && spec["triggers"] == nil {
		spec["triggers"] = []any{map[string]any{"type": "ConfigChange"}}
	}
	triggers, _ := spec["triggers"].([]any)
	for _, trigger := range triggers {
		fields, _ := trigger.(map[string]any)
		params, _ := fields["imageChangeParams"].(map[string]any)
		delete(params, "lastTriggeredImage")
		if params["automatic"] == false {
			delete(params, "automatic")
		}
		if from, isObject := params["from"].(map[string]any); isObject {
			from["kind"] = cmp.Or[any](from["kind"], "ImageStreamTag")
			from["namespace"] = cmp.Or[any](from["namespace"], namespace)
		}
	}
}

// editBody changes a request's JSON. Anything else is left for the API server to refuse.
func editBody(request *http.Request, edit func(map[string]any)) {
	body, _ := io.ReadAll(request.Body)
	var document map[string]any
	if json.Unmarshal(body, &document) == nil && document != nil {
		edit(document)
		body, _ = json.Marshal(document)
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.ContentLength = int64(len(body))
}

// relay forwards a request and lets edit change a successful reply.
func relay(
	w http.ResponseWriter, request *http.Request, next http.Handler, edit func(*unstructured.Unstructured) error,
) {
	request.Header.Del("Accept-Encoding")
	recorder := httptest.NewRecorder()
	next.ServeHTTP(recorder, request.WithContext(context.WithoutCancel(request.Context())))
	body := recorder.Body.Bytes()
	reply := &unstructured.Unstructured{}
	if recorder.Code == http.StatusOK && reply.UnmarshalJSON(body) == nil {
		if err := edit(reply); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		body, _ = reply.MarshalJSON()
	}
	maps.Copy(w.Header(), recorder.Header())
	w.Header().Del("Content-Length")
	w.WriteHeader(recorder.Code)
	_, _ = w.Write(body)
}
