package cluster

import (
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// TemplateWriter is a field manager, other than the plugin, that owns some of an object's pod template.
type TemplateWriter struct {
	Manager string
	// Applies says that it uses server-side apply.
	Applies bool
	// Time is when it last changed any field of the object, by the server's clock and to the second.
	Time time.Time

	// fields are those of the template, in the form of managedFields.
	fields map[string]any
}

// TemplateWriters returns the managers that were the last to write some field of the object's pod template.
func (o Object) TemplateWriters() []TemplateWriter {
	if o.ownership == nil {
		return nil
	}
	return o.ownership.writers
}

// Owns reports whether the manager owns anything at a path in the template. A list's item goes by its name,
// as in spec, containers, web, image.
func (w TemplateWriter) Owns(path ...string) bool {
	fields := w.fields
	for _, step := range path {
		next, owned := fields["f:"+step].(map[string]any)
		if !owned {
			key, _ := json.Marshal(map[string]string{"name": step}) // Any string can be encoded.
			next, owned = fields["k:"+string(key)].(map[string]any)
		}
		// A field that is only ever written whole has no parts listed.
		if !owned || len(next) == 0 {
			return owned
		}
		fields = next
	}
	return true
}

var templateFieldPaths = [][]string{
	{"fieldsV1", "f:spec", "f:template"},
	{"fieldsV1", "f:spec", "f:jobTemplate", "f:spec", "f:template"},
}

func templateWriterOf(entry map[string]any) (TemplateWriter, bool) {
	manager, _ := entry["manager"].(string)
	for _, path := range templateFieldPaths {
		found, _, _ := unstructured.NestedFieldNoCopy(entry, path...)
		if fields, owns := found.(map[string]any); owns && manager != FieldManager {
			stamp, _ := entry["time"].(string)
			written, _ := time.Parse(time.RFC3339, stamp) // An entry need not have a time.
			applies := entry["operation"] == string(metav1.ManagedFieldsOperationApply)
			return TemplateWriter{Manager: manager, Applies: applies, Time: written, fields: fields}, true
		}
	}
	return TemplateWriter{}, false
}

// isRevision picks the ReplicaSets that a controller keeps. They are many, and only that controller writes them.
func isRevision(object *unstructured.Unstructured) bool {
	_, owned, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "ownerReferences")
	return owned && object.GetKind() == ReplicaSets.Kind
}
