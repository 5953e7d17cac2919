// Package cluster selects, reads, watches and writes live objects.
package cluster

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Object is a Kubernetes object together with the resource that serves it.
// Objects are shared between targets, so copy one before changing it.
type Object struct {
	*unstructured.Unstructured
	Resource     schema.GroupVersionResource
	ownership    *ownership
	serverBehind time.Duration
}

// Exists tells an object from the zero Object.
func (o Object) Exists() bool { return o.Unstructured != nil }

// Ref returns the object's name.
func (o Object) Ref() Ref {
	return Ref{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

// Query returns the query for this one object.
func (o Object) Query() Query {
	return Query{Resource: o.Resource, Namespace: o.GetNamespace(), Name: o.GetName()}
}

// Type returns the object's kind and resource.
func (o Object) Type() Type { return Type{Resource: o.Resource, Kind: o.GetKind()} }

// Is reports whether the object is of the given type, in any version.
func (o Object) Is(t Type) bool { return o.GroupVersionKind().GroupKind() == t.GroupKind() }

// Copy returns a deep copy.
func (o Object) Copy() Object {
	o.Unstructured = o.DeepCopy()
	return o
}

// Controller returns the owner that controls the object.
func (o Object) Controller() (Ref, bool) {
	owner := metav1.GetControllerOfNoCopy(o)
	if owner == nil {
		return Ref{}, false
	}
	return Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: o.GetNamespace(), Name: owner.Name}, true
}

// Annotate sets one annotation.
func (o Object) Annotate(key, value string) {
	annotations := o.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	o.SetAnnotations(annotations)
}

// RemoveAnnotation removes one annotation, if it is there.
func (o Object) RemoveAnnotation(key string) {
	unstructured.RemoveNestedField(o.Object, "metadata", "annotations", key)
}

// Label sets one label.
func (o Object) Label(key, value string) { o.Set(value, "metadata", "labels", key) }

// Part returns what is at path, or nil, without a copy. It is for Set, which keeps fields that no Go type knows.
func (o Object) Part(path ...string) any {
	part, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	return part
}

// Set stores value, which must be plain data, at path. A value that encodes as null removes the field.
func (o Object) Set(value any, path ...string) {
	var plain any
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &plain)
	}
	unstructured.RemoveNestedField(o.Object, path...)
	if err == nil && plain != nil {
		err = unstructured.SetNestedField(o.Object, plain, path...)
	}
	if err != nil {
		panic(fmt.Sprintf("cannot set %s: %v", strings.Join(path, "."), err))
	}
}

// SetInList sets a string field in one item of the list at path, leaving the item's other fields as they are.
func (o Object) SetInList(path []string, index int, value string, field ...string) error {
	list, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	if items, _ := list.([]any); index < len(items) {
		if item, isObject := items[index].(map[string]any); isObject {
			return unstructured.SetNestedField(item, value, field...)
		}
	}
	return fmt.Errorf("%s[%d] is not an object", strings.Join(path, "."), index)
}

// OlderThan reports whether this state of the object came before resourceVersion.
// Versions that have no order count as not older.
func (o Object) OlderThan(version string) bool {
	order, err := resourceversion.CompareResourceVersion(o.GetResourceVersion(), version)
	return err == nil && order < 0
}

// Decode reads the object, or the part of it at path, into a T. An absent part gives the zero T.
func Decode[T any](o Object, path ...string) (T, error) {
	var decoded T
	part, _, err := unstructured.NestedFieldNoCopy(o.Object, path...)
	if fields, isObject := part.(map[string]any); isObject {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &decoded)
	} else if kind := reflect.TypeFor[T]().Kind(); part != nil && (kind == reflect.Struct || kind == reflect.Map) {
		err = fmt.Errorf("%s is not an object", strings.Join(path, "."))
	} else if part != nil {
		// The converter takes only objects, so a list or a scalar is put in one.
		var holder struct {
			Part T `json:"part"`
		}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"part": part}, &holder)
		decoded = holder.Part
	}
	if err != nil {
		return decoded, fmt.Errorf("cannot read %s: %w", o.Ref(), err)
	}
	return decoded, nil
}

// As decodes the result of a read, or passes on its error.
func As[T any](object Object, err error) (T, error) {
	if err != nil {
		var none T
		return none, err
	}
	return Decode[T](object)
}

// DecodeAll reads each object into a T.
func DecodeAll[T any](objects []Object) ([]T, error) {
	decoded := make([]T, len(objects))
	for i, object := range objects {
		var err error
		if decoded[i], err = Decode[T](object); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}
