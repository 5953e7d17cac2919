package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

const pageSize = 500

// List reads every object that query describes. It returns all of them or an error, never a part.
func (c *Client) List(ctx context.Context, query Query) ([]Object, error) {
	objects, _, err := c.listAt(ctx, query)
	return objects, err
}

func (c *Client) listAt(ctx context.Context, query Query) (_ []Object, version string, _ error) {
	return collect(ctx, c, query, func(list metav1.TypeMeta, fields map[string]any) Object {
		object := &unstructured.Unstructured{Object: fields}
		// The items of a built-in list do not say their type.
		if object.GetKind() == "" {
			object.SetAPIVersion(list.APIVersion)
			object.SetKind(strings.TrimSuffix(list.Kind, "List"))
		}
		return c.adopt(query.Resource, object)
	})
}

var errListExpired = errors.New("the list kept expiring before its last page was read")

// collect decodes the items of every page as an Item, and returns what keep makes of them.
func collect[Item, Kept any](ctx context.Context, c *Client, query Query, keep func(list metav1.TypeMeta, item Item) Kept) (kept []Kept, version string, _ error) {
	options := query.listOptions()
	options.Limit = pageSize
	for restarts := 0; restarts < readAttempts; {
		found, err := retryRead(ctx, func() (page[Item], error) { return readPage[Item](ctx, c, query, options) })
		if apierrors.IsResourceExpired(err) {
			// Pages of two snapshots may miss objects, so start over.
			kept, options.Continue, restarts = nil, "", restarts+1
			continue
		}
		if err != nil {
			return nil, "", err
		}
		for _, item := range found.Items {
			kept = append(kept, keep(found.TypeMeta, item))
		}
		if options.Continue = found.Metadata.Continue; options.Continue == "" {
			return kept, found.Metadata.ResourceVersion, nil
		}
	}
	return nil, "", errListExpired
}

type page[Item any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ListMeta `json:"metadata"`
	Items           []Item          `json:"items"`
}

// readPage decodes the reply once, where the dynamic client would go over it four times.
func readPage[Item any](ctx context.Context, c *Client, query Query, options metav1.ListOptions) (found page[Item], _ error) {
	reply := c.rest.Get().AbsPath(pathOf(query.Resource.GroupVersion())).
		NamespaceIfScoped(query.Namespace, query.Namespace != "").Resource(query.Resource.Resource).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
	body, err := reply.Raw()
	if err != nil {
		return found, reply.Error()
	}
	// Whatever else a gateway may answer must not pass for an empty list.
	if err = json.Unmarshal(body, &found); err == nil && found.Items == nil && !strings.HasSuffix(found.Kind, "List") {
		err = errors.New("the reply is not a list")
	}
	if err != nil {
		return found, fmt.Errorf("cannot read %s: %w", query.Resource.GroupResource(), err)
	}
	return found, nil
}
