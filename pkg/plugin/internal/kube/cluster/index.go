package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// index holds objects of one resource, so that a thousand targets do not each scan all of them.
type index struct {
	objects map[objectKey]Object
	byLabel map[labelKey]sets.Set[objectKey]
}

type objectKey struct{ namespace, name string }

func keyOf(object Object) objectKey { return objectKey{object.GetNamespace(), object.GetName()} }

// labelKey is a label within a namespace. Without a key it stands for the whole namespace.
type labelKey struct{ namespace, key, value string }

func labelKeysOf(object Object) []labelKey {
	namespace := object.GetNamespace()
	keys := []labelKey{{namespace: namespace}}
	for key, value := range object.GetLabels() {
		keys = append(keys, labelKey{namespace, key, value})
	}
	return keys
}

func newIndex(objects []Object) *index {
	x := &index{objects: make(map[objectKey]Object, len(objects)), byLabel: map[labelKey]sets.Set[objectKey]{}}
	for _, object := range objects {
		x.put(object)
	}
	return x
}

// put stores an object, and returns the one that it replaces, if any.
func (x *index) put(object Object) Object {
	key := keyOf(object)
	before := x.remove(key)
	x.objects[key] = object
	for _, label := range labelKeysOf(object) {
		if x.byLabel[label] == nil {
			x.byLabel[label] = sets.New[objectKey]()
		}
		x.byLabel[label].Insert(key)
	}
	return before
}

// remove drops an object, and returns it if it was there.
func (x *index) remove(key objectKey) Object {
	object, found := x.objects[key]
	if !found {
		return Object{}
	}
	delete(x.objects, key)
	for _, label := range labelKeysOf(object) {
		x.byLabel[label].Delete(key)
		if x.byLabel[label].Len() == 0 {
			delete(x.byLabel, label)
		}
	}
	return object
}

// matching returns the objects that query describes, by namespace and name.
func (x *index) matching(query Query) []Object {
	keys := x.candidates(query)
	slices.SortFunc(keys, func(a, b objectKey) int {
		return cmp.Or(strings.Compare(a.namespace, b.namespace), strings.Compare(a.name, b.name))
	})
	var matched []Object
	for _, key := range keys {
		if object, found := x.objects[key]; found && query.Matches(object) {
			matched = append(matched, object)
		}
	}
	return matched
}

func (x *index) candidates(query Query) []objectKey {
	named := objectKey{query.Namespace, query.Name}
	if _, found := x.objects[named]; found || query.Name != "" && query.Namespace != "" {
		return []objectKey{named}
	}
	if query.Namespace == "" {
		return slices.DeleteFunc(slices.Collect(maps.Keys(x.objects)), func(key objectKey) bool {
			return query.Name != "" && key.name != query.Name
		})
	}
	fewest := x.byLabel[labelKey{namespace: query.Namespace}]
	for key, value := range query.exactLabels() {
		if labelled := x.byLabel[labelKey{query.Namespace, key, value}]; len(labelled) < len(fewest) {
			fewest = labelled
		}
	}
	return fewest.UnsortedList()
}
