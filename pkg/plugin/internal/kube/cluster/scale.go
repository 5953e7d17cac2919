package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// ScaleSubresource is the subresource that holds a replica count.
const ScaleSubresource = "scale"

// GetScale reads an object's Scale, with spec.replicas present even when it is zero.
func (c *Client) GetScale(ctx context.Context, object Object) (Object, error) {
	scale, err := retryRead(ctx, func() (Object, error) {
		reply, err := c.endpoint(object).Get(ctx, object.GetName(), metav1.GetOptions{}, ScaleSubresource)
		return c.received(object.Resource, reply, err)
	})
	if apierrors.IsForbidden(err) {
		// A role made for kubectl scale may only patch the subresource. An empty dry run reads it.
		probed, probeErr := c.Patch(ctx, object, ScaleSubresource, []byte("{}"), WriteOptions{DryRun: true})
		if probeErr == nil {
			scale, err = probed, nil
		}
	}
	if err != nil {
		return Object{}, err
	}
	replicas, _, _ := unstructured.NestedInt64(scale.Object, "spec", "replicas")
	return scale, unstructured.SetNestedField(scale.Object, replicas, "spec", "replicas")
}
