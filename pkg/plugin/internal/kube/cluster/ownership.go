package cluster

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
)

// Applier is a field manager that writes an object with server-side apply.
type Applier struct {
	Name string
	// OwnsReplicas says that its manifest sets spec.replicas, and that nobody has changed the count since.
	OwnsReplicas bool
	// OwnsTemplate says that its manifest sets some of the pod template.
	OwnsTemplate bool
}

// ownership is what is kept of an object's managedFields. It is nil if there is nothing to keep.
type ownership struct {
	appliers []Applier
	writers  []TemplateWriter
	// ours holds the indexes of the plugin's entries.
	ours []int
}

func readOwnership(object *unstructured.Unstructured) *ownership {
	list, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "managedFields")
	entries, _ := list.([]any)
	var found ownership
	for i, item := range entries {
		entry, _ := item.(map[string]any)
		manager, _ := entry["manager"].(string)
		if writer, writes := templateWriterOf(entry); writes && !isRevision(object) {
			found.writers = append(found.writers, writer)
		}
		switch {
		case entry["subresource"] == "status":
			// No manifest sets a status, so nothing conflicts with these.
		case entry["operation"] == string(metav1.ManagedFieldsOperationApply):
			found.appliers = append(found.appliers, Applier{
				Name:         manager,
				OwnsReplicas: ownsInSpec(entry, "replicas"),
				OwnsTemplate: ownsInSpec(entry, "template") || ownsInSpec(entry, "jobTemplate"),
			})
		case manager == FieldManager:
			found.ours = append(found.ours, i)
		}
	}
	if len(found.appliers) == 0 && len(found.writers) == 0 && len(found.ours) == 0 {
		return nil
	}
	return &found
}

func ownsInSpec(entry map[string]any, field string) bool {
	_, owns, _ := unstructured.NestedFieldNoCopy(entry, "fieldsV1", "f:spec", "f:"+field)
	return owns
}

// Appliers returns the managers that write the object with server-side apply.
func (o Object) Appliers() []Applier {
	if o.ownership == nil {
		return nil
	}
	return o.ownership.appliers
}

// PartlyOurs reports whether the plugin owns any of the object's fields.
func (o Object) PartlyOurs() bool { return o.ownership != nil && len(o.ownership.ours) > 0 }

type jsonPatchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value,omitempty"`
}

// Disown removes the plugin's entries from the managedFields of an object that is PartlyOurs.
// The fields keep their values. The server answers Invalid if the entries have moved since the object was read.
func (c *Client) Disown(ctx context.Context, object Object) (Object, error) {
	operations := []jsonPatchOperation{{Op: "test", Path: "/metadata/uid", Value: string(object.GetUID())}}
	for _, index := range slices.Backward(object.ownership.ours) {
		entry := fmt.Sprint("/metadata/managedFields/", index)
		operations = append(operations,
			jsonPatchOperation{Op: "test", Path: entry + "/manager", Value: FieldManager},
			jsonPatchOperation{Op: "remove", Path: entry})
	}
	patch, err := json.Marshal(operations)
	if err != nil {
		return Object{}, err
	}
	options := metav1.PatchOptions{FieldManager: FieldManager}
	reply, err := c.endpoint(object).Patch(ctx, object.GetName(), types.JSONPatchType, patch, options)
	return c.received(object.Resource, reply, err)
}
