package cluster

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

// Get reads one object from the server.
func (c *Client) Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (Object, error) {
	return retryRead(ctx, func() (Object, error) {
		reply, err := c.dynamic.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		return c.received(resource, reply, err)
	})
}

// Refresh reads an object again.
func (c *Client) Refresh(ctx context.Context, object Object) (Object, error) {
	return c.Get(ctx, object.Resource, object.GetNamespace(), object.GetName())
}

func (c *Client) received(resource schema.GroupVersionResource, reply *unstructured.Unstructured, err error) (Object, error) {
	if err != nil {
		return Object{}, err
	}
	return c.adopt(resource, reply), nil
}

func (c *Client) adopt(resource schema.GroupVersionResource, object *unstructured.Unstructured) Object {
	if !c.KeepManagedFields {
		object.SetManagedFields(nil)
	}
	return Object{Unstructured: object, Resource: resource}
}
