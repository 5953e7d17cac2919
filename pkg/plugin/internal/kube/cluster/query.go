package cluster

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Query describes a set of objects of one resource.
type Query struct {
	Resource schema.GroupVersionResource
	// Namespace is empty for all namespaces, and for cluster-scoped resources.
	Namespace string
	// Name, Labels and Fields each narrow the set when given.
	Name   string
	Labels labels.Selector
	Fields fields.Set
}

func (q Query) listOptions() metav1.ListOptions {
	var options metav1.ListOptions
	if q.Labels != nil {
		options.LabelSelector = q.Labels.String()
	}
	var terms []fields.Selector
	if q.Name != "" {
		terms = append(terms, fields.OneTermEqualSelector("metadata.name", q.Name))
	}
	for _, field := range slices.Sorted(maps.Keys(q.Fields)) {
		terms = append(terms, fields.OneTermEqualSelector(field, q.Fields[field]))
	}
	options.FieldSelector = fields.AndSelectors(terms...).String()
	return options
}

// Matches applies the query's namespace, name and labels to an object of its resource.
func (q Query) Matches(object Object) bool {
	return (q.Namespace == "" || q.Namespace == object.GetNamespace()) &&
		(q.Name == "" || q.Name == object.GetName()) &&
		(q.Labels == nil || q.Labels.Matches(labels.Set(object.GetLabels())))
}

// QueryKey is a Query in a form that can be compared.
type QueryKey struct {
	resource                  schema.GroupVersionResource
	namespace, labels, fields string
}

// Key returns the query in a form that can be compared.
func (q Query) Key() QueryKey {
	options := q.listOptions()
	return QueryKey{q.Resource, q.Namespace, options.LabelSelector, options.FieldSelector}
}

// exactLabels returns the labels to which the query allows only one value.
func (q Query) exactLabels() labels.Set {
	if q.Labels == nil {
		return nil
	}
	exact := labels.Set{}
	requirements, _ := q.Labels.Requirements()
	for _, requirement := range requirements {
		if value, isExact := q.Labels.RequiresExactMatch(requirement.Key()); isExact {
			exact[requirement.Key()] = value
		}
	}
	return exact
}

// within returns the query for all objects of its resource in a namespace. Fields stay, as only the
// server applies them.
func (q Query) within(namespace string) Query {
	return Query{Resource: q.Resource, Namespace: namespace, Fields: q.Fields}
}
