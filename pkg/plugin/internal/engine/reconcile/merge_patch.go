package reconcile

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// These follow RFC 7386 on decoded objects. The library for it takes only bytes, and
// encoding and decoding each object again took half of a large preview's time.

// difference returns the merge patch that turns before into after.
func difference(before, after map[string]any) map[string]any {
	patch := map[string]any{}
	for key := range before {
		if _, kept := after[key]; !kept {
			patch[key] = nil
		}
	}
	for key, value := range after {
		old, existed := before[key]
		oldFields, wasMap := old.(map[string]any)
		if fields, isMap := value.(map[string]any); isMap && wasMap {
			if nested := difference(oldFields, fields); len(nested) > 0 {
				patch[key] = nested
			}
		} else if !existed || !reflect.DeepEqual(old, value) {
			patch[key] = value
		}
	}
	return patch
}

// merge applies a patch to fields.
func merge(fields, patch map[string]any) {
	for key, value := range patch {
		nested, isMap := value.(map[string]any)
		switch {
		case value == nil:
			delete(fields, key)
		case isMap:
			inner, _ := fields[key].(map[string]any)
			if inner == nil {
				inner = map[string]any{}
			}
			merge(inner, nested)
			fields[key] = inner
		default:
			fields[key] = value
		}
	}
}

// merged returns a copy of object with a patch applied.
func merged(object cluster.Object, patch []byte) (cluster.Object, error) {
	var fields map[string]any
	if patch != nil {
		if err := json.Unmarshal(patch, &fields); err != nil {
			return cluster.Object{}, err
		}
	}
	result := object.Copy()
	merge(result.Object, fields)
	return result, nil
}

// satisfies reports whether object already holds all that a merge patch sets, and nothing that it removes.
func satisfies(object cluster.Object, patch []byte) bool {
	var fields map[string]any
	return json.Unmarshal(patch, &fields) == nil && holds(object.Object, fields)
}

// holds takes an absent map for one without the removed keys, as the server drops a map that loses its last.
func holds(fields, patch map[string]any) bool {
	for key, wanted := range patch {
		nested, isMap := wanted.(map[string]any)
		if !isMap || len(nested) == 0 && fields[key] == nil {
			if !equality.Semantic.DeepEqual(fields[key], wanted) {
				return false
			}
			continue
		}
		if inner, _ := fields[key].(map[string]any); !holds(inner, nested) {
			return false
		}
	}
	return true
}
