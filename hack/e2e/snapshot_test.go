package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var snapshotResources = []string{
	"deployments.v1.apps",
	"deploymentconfigs.v1.apps.openshift.io",
	"scaledobjects.v1alpha1.keda.sh",
	"jobs.v1.batch",
	"services.v1.",
	"configmaps.v1.",
	"ingresses.v1.networking.k8s.io",
	"triggers.v1.eventing.knative.dev",
	"subscriptions.v1.messaging.knative.dev",
	"events.v1.",
	"serviceplans.v1beta1.servicecatalog.k8s.io",
	"serviceclasses.v1beta1.servicecatalog.k8s.io",
	"serviceinstances.v1beta1.servicecatalog.k8s.io",
}

// objectRef names an object as a report does.
type objectRef struct{ APIVersion, Kind, Namespace, Name string }

func (ref objectRef) String() string { return ref.Kind + "/" + ref.Name }

func refOf(object *unstructured.Unstructured) objectRef {
	return objectRef{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()}
}

// snapshot holds the objects of a trial's namespace at one moment.
type snapshot map[objectRef]*unstructured.Unstructured

func (r *trial) snapshot() snapshot { return r.snapshotOf(snapshotResources...) }

func (r *trial) snapshotOf(resources ...string) snapshot {
	s := snapshot{}
	for _, resource := range resources {
		list, err := r.client(resource).List(r.t.Context(), metav1.ListOptions{})
		must(r.t, err)
		for _, object := range list.Items {
			// The API server records Events of its own, even without controllers.
			if object.GetKind() != "Event" || field(object.Object, "source", "component") == "kubectl-deploy" {
				s[refOf(&object)] = &object
			}
		}
	}
	return s
}

func (s snapshot) sortedRefs() []objectRef {
	return slices.SortedFunc(maps.Keys(s), func(a, b objectRef) int { return strings.Compare(a.String(), b.String()) })
}

// versions lists the resource versions of the objects that keep picks.
func (s snapshot) versions(keep func(*unstructured.Unstructured) bool) string {
	var text strings.Builder
	for _, ref := range s.sortedRefs() {
		if keep(s[ref]) {
			fmt.Fprintln(&text, ref, s[ref].GetResourceVersion())
		}
	}
	return text.String()
}

func anyObject(*unstructured.Unstructured) bool { return true }

// isBystander picks the objects that a scenario must never write to.
func isBystander(object *unstructured.Unstructured) bool {
	return object.GetLabels()["bystander"] != ""
}

var (
	uid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// timeOrAddress matches what the clock or the server makes different each time.
	timeOrAddress = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|10\.96\.\d+\.\d+`)
	// origin matches a run's ID, and its user, whom a server that is broken does not name.
	origin = regexp.MustCompile(`\\"(id|undoes)\\":\\"\w+\\"|,\\"user\\":\\"[^\\]+\\"`)
)

// content returns the objects as text that can be compared between trials.
// It keeps each generation, which a write made twice would raise.
func (s snapshot) content(namespace string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", " ")
	for _, ref := range s.sortedRefs() {
		// Events and a DeploymentConfig's causes are written once, at best effort.
		if ref.Kind == "Event" {
			continue
		}
		object := s[ref].DeepCopy()
		unstructured.RemoveNestedField(object.Object, "status", "details")
		object.SetManagedFields(nil)
		object.SetResourceVersion("")
		_ = encoder.Encode(object.Object) // It was decoded from JSON.
	}
	content := origin.ReplaceAllString(strings.ReplaceAll(text.String(), namespace, "NS"), "")
	return timeOrAddress.ReplaceAllString(uid.ReplaceAllString(content, "UID"), "X")
}

// field returns the value at a path as text, which is empty if there is none.
func field(object map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// entries returns the objects in the list at a path, without copying them.
func entries(object map[string]any, path ...string) (found []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	list, _ := value.([]any)
	for _, entry := range list {
		found = append(found, entry.(map[string]any))
	}
	return found
}

// entryWith returns the first of list whose key has a value, or nil.
func entryWith(list []map[string]any, key, value string) map[string]any {
	for _, entry := range list {
		if field(entry, key) == value {
			return entry
		}
	}
	return nil
}
