package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// FieldManager owns the fields that the plugin writes.
const FieldManager = "kubectl-deploy"

// Writer sends single writes, each exactly once. It is for the engine, which owns guards and retries.
type Writer struct {
	client *Client
	dryRun []string
}

// Writer returns a Writer. With dryRun the server checks each write and stores nothing.
func (c *Client) Writer(dryRun bool) Writer {
	if dryRun {
		return Writer{client: c, dryRun: []string{metav1.DryRunAll}}
	}
	return Writer{client: c}
}

// Create stores a new object.
func (w Writer) Create(ctx context.Context, object Object) (Object, error) {
	options := metav1.CreateOptions{FieldManager: FieldManager, DryRun: w.dryRun}
	reply, err := w.endpoint(object).Create(ctx, object.Unstructured, options)
	return w.client.received(object.Resource, reply, err)
}

// Patch applies a JSON merge patch to the object, or to its subresource if one is named.
func (w Writer) Patch(ctx context.Context, object Object, subresource string, patch []byte) (Object, error) {
	var path []string
	if subresource != "" {
		path = []string{subresource}
	}
	options := metav1.PatchOptions{FieldManager: FieldManager, DryRun: w.dryRun}
	reply, err := w.endpoint(object).Patch(ctx, object.GetName(), types.MergePatchType, patch, options, path...)
	return w.client.received(object.Resource, reply, err)
}

// Delete removes the object if the preconditions hold.
func (w Writer) Delete(ctx context.Context, object Object, preconditions metav1.Preconditions) error {
	return w.endpoint(object).Delete(ctx, object.GetName(), metav1.DeleteOptions{Preconditions: &preconditions, DryRun: w.dryRun})
}

func (w Writer) endpoint(object Object) dynamic.ResourceInterface {
	return w.client.dynamic.Resource(object.Resource).Namespace(object.GetNamespace())
}
