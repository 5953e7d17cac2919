package cluster

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Ref names an object.
type Ref struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// builtInGroups lists the kinds whose names custom resources are known to reuse.
var builtInGroups = map[string]string{
	"Service": "", "Job": "batch", "CronJob": "batch",
	"Deployment": "apps", "StatefulSet": "apps", "DaemonSet": "apps",
}

// String returns the reference as kubectl takes it, such as deployment/web.
// The group is spelt out only where the bare kind would mean something else.
func (r Ref) String() string {
	kind := strings.ToLower(r.Kind)
	if builtIn, reused := builtInGroups[r.Kind]; reused && r.GroupKind().Group != builtIn {
		kind += "." + r.GroupKind().Group
	}
	if r.Name == "" {
		return kind
	}
	return kind + "/" + r.Name
}

// Args returns the arguments that select the object on a command line.
func (r Ref) Args() string {
	if r.Namespace == "" {
		return r.String()
	}
	return r.String() + " -n " + r.Namespace
}

// GroupKind returns the object's type, whatever its version.
func (r Ref) GroupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind()
}

// Kinds lists the kinds of objects, each once, as in "ConfigMap, Service".
func Kinds(objects []Ref) string {
	kinds := sets.New[string]()
	for _, object := range objects {
		kinds.Insert(object.Kind)
	}
	return strings.Join(sets.List(kinds), ", ")
}
