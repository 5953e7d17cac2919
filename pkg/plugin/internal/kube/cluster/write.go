package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
)

// FieldManager owns the fields that the plugin writes, unless the user names another.
const FieldManager = "kubectl-deploy"

// WriteOptions apply to one write. Each write is sent exactly once: guards and retries are the engine's.
type WriteOptions struct {
	// DryRun has the server check the write and store nothing.
	DryRun bool
	// FieldManager, if set, replaces the plugin's own.
	FieldManager string
}

func (o WriteOptions) fieldManager() string { return cmp.Or(o.FieldManager, FieldManager) }

func (o WriteOptions) dryRun() []string {
	if o.DryRun {
		return []string{metav1.DryRunAll}
	}
	return nil
}

// Create stores a new object.
func (c *Client) Create(ctx context.Context, object Object, o WriteOptions) (Object, error) {
	options := metav1.CreateOptions{FieldManager: o.fieldManager(), DryRun: o.dryRun()}
	reply, err := c.endpoint(object).Create(ctx, object.Unstructured, options)
	return c.received(object.Resource, reply, err)
}

// Patch applies a JSON merge patch to the object, or to its subresource if one is named.
func (c *Client) Patch(
	ctx context.Context, object Object, subresource string, patch []byte, o WriteOptions,
) (Object, error) {
	options := metav1.PatchOptions{FieldManager: o.fieldManager(), DryRun: o.dryRun()}
	namespace := object.GetNamespace()
	request := writeOnce{c.rest}.Patch(types.MergePatchType).AbsPath(pathOf(object.Resource.GroupVersion())).
		NamespaceIfScoped(namespace, namespace != "").Resource(object.Resource.Resource).Name(object.GetName()).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		SetHeader("Accept", runtime.ContentTypeJSON).Body(patch)
	if subresource != "" {
		request = request.SubResource(subresource)
	}
	reply := request.Do(ctx)
	body, err := reply.Raw()
	if err != nil {
		return Object{}, reply.Error()
	}
	// The dynamic client would go over the reply four times.
	patched := &unstructured.Unstructured{}
	if err := json.Unmarshal(body, &patched.Object); err != nil || patched.GetName() == "" {
		// The write may have happened all the same, as after a reply that broke off.
		return Object{}, fmt.Errorf("the reply to a patch is not an object: %w", io.ErrUnexpectedEOF)
	}
	return c.newObject(object.Resource, patched), nil
}

// Delete removes the object if the preconditions hold.
func (c *Client) Delete(ctx context.Context, object Object, preconditions metav1.Preconditions, o WriteOptions) error {
	options := metav1.DeleteOptions{Preconditions: &preconditions, DryRun: o.dryRun()}
	options.PropagationPolicy = new(metav1.DeletePropagationBackground) // A Job would otherwise leave its dependents.
	return c.endpoint(object).Delete(ctx, object.GetName(), options)
}

func (c *Client) endpoint(object Object) dynamic.ResourceInterface {
	return c.dynamic.Resource(object.Resource).Namespace(object.GetNamespace())
}
