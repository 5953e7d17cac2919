package cluster

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/rest"
)

// getTarget has a resource builder read the object that stub names.
func (c *Client) getTarget(ctx context.Context, stub Object) (Object, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return retryRead(ctx, func() (Object, error) {
		infos, err := c.newBuilder(ctx, stub).Unstructured().
			ResourceNames(stub.Resource.Resource, stub.GetName()).
			Do().Infos()
		if err != nil {
			return Object{}, err
		}
		object, isObject := infos[0].Object.(*unstructured.Unstructured)
		if !isObject {
			return Object{}, fmt.Errorf("cannot read %s: the reply is not an object", stub.Ref())
		}
		return c.newObject(stub.Resource, object), nil
	})
}

// listTargets has a resource builder read the objects of stub's type and namespace that selector matches.
func (c *Client) listTargets(ctx context.Context, stub Object, selector string) ([]Object, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	list := func(builder *resource.Builder) ([]Object, error) {
		var objects []Object
		err := builder.ResourceTypes(stub.Resource.Resource).
			LabelSelectorParam(selector).SelectAllParam(selector == "").
			TransformRequests(limitPages()).
			Do().Visit(func(info *resource.Info, _ error) error {
			items, err := itemsOf(info.Object)
			for _, fields := range items {
				objects = append(objects, c.newListItem(stub.Resource, stub.GetKind(), fields))
			}
			return err
		})
		return objects, err
	}
	return restartIfExpired(func() ([]Object, error) {
		return retryRead(ctx, func() ([]Object, error) {
			objects, err := list(c.newBuilder(ctx, stub).WithScheme(pageScheme(stub), stub.Resource.GroupVersion()))
			if runtime.IsNotRegisteredError(err) {
				// A CustomResourceDefinition may give its lists any kind.
				return list(c.newBuilder(ctx, stub).Unstructured())
			}
			return objects, err
		})
	})
}

// limitPages sets the size of each page of one list, where RequestChunksOf would give all the same.
func limitPages() resource.RequestTransform {
	limit := pageSize
	return func(request *rest.Request) {
		request.Param("limit", strconv.Itoa(limit))
		limit = largePageSize
	}
}

// pageScheme has a builder decode each page once. With Unstructured it would go over each four times.
func pageScheme(stub Object) *runtime.Scheme {
	version := stub.Resource.GroupVersion()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(version.WithKind(stub.GetKind()+"List"), &page[map[string]any]{})
	metav1.AddToGroupVersion(scheme, version)
	return scheme
}

func itemsOf(list runtime.Object) ([]map[string]any, error) {
	switch list := list.(type) {
	case *page[map[string]any]:
		return list.Items, nil
	case *unstructured.UnstructuredList:
		items := make([]map[string]any, len(list.Items))
		for i, item := range list.Items {
			items[i] = item.Object
		}
		return items, nil
	default:
		return nil, errNotAList
	}
}

// newBuilder returns a builder for stub's type and namespace, whose requests end with ctx.
// A builder reads one thing after another, so each read gets its own, and they run side by side.
func (c *Client) newBuilder(ctx context.Context, stub Object) *resource.Builder {
	config := rest.CopyConfig(c.Config)
	config.WrapTransport = func(http.RoundTripper) http.RoundTripper {
		return contextTransport{ctx: ctx, next: c.connection}
	}
	scope := meta.RESTScopeNamespace
	if stub.GetNamespace() == "" {
		scope = meta.RESTScopeRoot // The request for all namespaces has the same form.
	}
	// The type is known already, which saves the builder a full discovery.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.AddSpecific(stub.GroupVersionKind(), stub.Resource, stub.Resource, scope)
	getter := builderGetter{RESTClientGetter: c.flags, config: config, mapper: mapper}
	return resource.NewBuilder(getter).NamespaceParam(stub.GetNamespace())
}

// builderGetter gives a builder our own configuration and mapper.
type builderGetter struct {
	resource.RESTClientGetter
	config *rest.Config
	mapper meta.RESTMapper
}

func (g builderGetter) ToRESTConfig() (*rest.Config, error)    { return g.config, nil }
func (g builderGetter) ToRESTMapper() (meta.RESTMapper, error) { return g.mapper, nil }

// contextTransport ends requests with ctx, as a builder takes no context.
type contextTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t contextTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(t.ctx, cancel)
	return t.next.RoundTrip(request.WithContext(ctx))
}
