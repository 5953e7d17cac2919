package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Get reads one object from the server.
func (c *Client) Get(ctx context.Context, resource Resource, namespace, name string) (Object, error) {
	return retryRead(ctx, func() (Object, error) {
		reply, err := c.dynamic.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		return c.received(resource, reply, err)
	})
}

// Refresh reads an object again.
func (c *Client) Refresh(ctx context.Context, object Object) (Object, error) {
	return c.Get(ctx, object.Resource, object.GetNamespace(), object.GetName())
}

func (c *Client) received(resource Resource, reply *unstructured.Unstructured, err error) (Object, error) {
	if err != nil {
		return Object{}, err
	}
	return c.newObject(resource, reply), nil
}

func (c *Client) newObject(resource Resource, object *unstructured.Unstructured) Object {
	owners := readOwnership(object)
	if !c.KeepManagedFields {
		object.SetManagedFields(nil)
	}
	behind := time.Duration(c.serverBehind.Load())
	return Object{Unstructured: object, Resource: resource, ownership: owners, serverBehind: behind}
}

// NamespaceMissing reports whether the client's namespace is known not to exist.
func (c *Client) NamespaceMissing(ctx context.Context) bool {
	_, err := c.Get(ctx, Namespaces.Resource, "", c.Namespace)
	return apierrors.IsNotFound(err)
}
