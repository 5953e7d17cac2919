package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/resource"
)

const (
	// pageSize is kubectl's. It is that of a first page, and of a list whose items are mostly dropped.
	pageSize = 500
	// largePageSize saves round trips in a long list whose items are all kept anyway.
	largePageSize = 2000
)

var (
	errListExpired = errors.New("the list kept expiring before its last page was read")
	errNotAList    = errors.New("the reply is not a list")
)

// page is one page of a list whose items decode as an Item.
type page[Item any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Item `json:"items"`
}

// DeepCopyObject makes a page a runtime.Object. The copy shares what the items point to, as pages are only read.
func (p *page[Item]) DeepCopyObject() runtime.Object {
	return &page[Item]{TypeMeta: p.TypeMeta, ListMeta: *p.DeepCopy(), Items: slices.Clone(p.Items)}
}

// list reads the objects that request keeps, and the resource version of the list.
func (c *Client) list(ctx context.Context, request listRequest) (objects []Object, version string, err error) {
	objects, err = collect(ctx, c, request, func(found *page[map[string]any]) (kept []Object) {
		version = found.ResourceVersion
		for _, fields := range found.Items {
			object := c.newListItem(request.Resource, strings.TrimSuffix(found.Kind, "List"), fields)
			if request.keeps(object) {
				kept = append(kept, object)
			}
		}
		return kept
	})
	return objects, version, err
}

func (c *Client) newListItem(resource Resource, kind string, fields map[string]any) Object {
	object := &unstructured.Unstructured{Object: fields}
	// The items of a built-in list do not say their type.
	if object.GetKind() == "" {
		object.SetGroupVersionKind(resource.GroupVersion().WithKind(kind))
	}
	return c.newObject(resource, object)
}

// collect returns what keep takes from each page of a list: from all pages or from none, never from a part.
func collect[Item, Kept any](
	ctx context.Context, c *Client, request listRequest, keep func(*page[Item]) []Kept,
) ([]Kept, error) {
	return restartIfExpired(func() (kept []Kept, err error) {
		first := request.listOptions()
		first.Limit = pageSize
		err = resource.FollowContinue(&first, func(options metav1.ListOptions) (runtime.Object, error) {
			if options.Continue != "" && request.keepsAll() {
				options.Limit = largePageSize
			}
			found, err := retryRead(ctx, func() (*page[Item], error) {
				return readPage[Item](ctx, c, request.Query, options)
			})
			if err != nil {
				return nil, err
			}
			kept = append(kept, keep(found)...)
			return found, nil
		})
		return kept, err
	})
}

// restartIfExpired starts a list over when its continue token expires, as pages of two snapshots may miss objects.
// client-go's pager would fall back on one request for everything, however large.
func restartIfExpired[T any](list func() ([]T, error)) ([]T, error) {
	for range readAttempts {
		items, err := list()
		if err == nil {
			return items, nil
		}
		if !apierrors.IsResourceExpired(err) {
			return nil, err
		}
	}
	return nil, errListExpired
}

// readPage decodes the reply once, where the dynamic client would go over it four times.
func readPage[Item any](ctx context.Context, c *Client, query Query, options metav1.ListOptions) (*page[Item], error) {
	reply := c.rest.Get().AbsPath(pathOf(query.Resource.GroupVersion())).
		NamespaceIfScoped(query.Namespace, query.Namespace != "").Resource(query.Resource.Resource).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
	body, err := reply.Raw()
	if err != nil {
		return nil, reply.Error()
	}
	found := &page[Item]{}
	err = json.Unmarshal(body, found)
	// Whatever else a gateway may answer must not pass for an empty list.
	if err == nil && found.Items == nil && !strings.HasSuffix(found.Kind, "List") {
		err = errNotAList
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", query.Resource.GroupResource(), err)
	}
	return found, nil
}
