package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Load creates the objects in manifests side by side, each with the status that is written there.
// Those without a namespace go in namespace, unless their kind starts with Cluster.
func (s *Sandbox) Load(ctx context.Context, namespace, manifests string) error {
	var creating errgroup.Group
	creating.SetLimit(16)
	documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		object := &unstructured.Unstructured{}
		if err := documents.Decode(object); errors.Is(err, io.EOF) {
			return creating.Wait()
		} else if err != nil {
			return errors.Join(err, creating.Wait())
		}
		if object.GetKind() == "" {
			continue
		}
		if object.GetNamespace() == "" && !strings.HasPrefix(object.GetKind(), "Cluster") {
			object.SetNamespace(namespace)
		}
		creating.Go(func() error {
			if err := s.create(ctx, object); err != nil {
				return fmt.Errorf("loading %s %s: %w", object.GetKind(), object.GetName(), err)
			}
			return nil
		})
	}
}

func (s *Sandbox) create(ctx context.Context, object *unstructured.Unstructured) error {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	client := s.Dynamic.Resource(resource).Namespace(object.GetNamespace())
	created, err := client.Create(ctx, object, metav1.CreateOptions{})
	if err != nil || object.Object["status"] == nil {
		return err
	}
	created.Object["status"] = object.Object["status"]
	if _, err = client.UpdateStatus(ctx, created, metav1.UpdateOptions{}); apierrors.IsNotFound(err) {
		return nil // The kind has no status subresource, so the create has stored it.
	}
	return err
}
