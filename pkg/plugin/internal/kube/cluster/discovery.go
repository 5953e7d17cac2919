package cluster

import (
	"context"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// everywhere lists the group versions that every supported cluster serves.
var everywhere = []schema.GroupVersion{
	{Version: "v1"}, {Group: "apps", Version: "v1"}, {Group: "batch", Version: "v1"},
}

// Serves reports whether the cluster serves a type.
func (c *Client) Serves(ctx context.Context, t Type) (bool, error) {
	if slices.Contains(everywhere, t.Resource.GroupVersion()) {
		return true, nil
	}
	return c.listsResource(ctx, t.Resource.GroupVersion(), t.Resource.Resource)
}

// HasSubresource reports whether a resource has a subresource, such as scale.
func (c *Client) HasSubresource(ctx context.Context, resource Resource, subresource string) (bool, error) {
	return c.listsResource(ctx, resource.GroupVersion(), resource.Resource+"/"+subresource)
}

func (c *Client) listsResource(ctx context.Context, version schema.GroupVersion, name string) (bool, error) {
	resources, err := c.discover(ctx, version)
	return slices.ContainsFunc(resources, func(r metav1.APIResource) bool { return r.Name == name }), err
}

// discover asks about one group version, once. kubectl's cached discovery does not serve here:
// it can be hours old, refetches everything on a miss, and reports a broken API as an absent one.
func (c *Client) discover(ctx context.Context, version schema.GroupVersion) ([]metav1.APIResource, error) {
	return c.resources.Do(version, func() ([]metav1.APIResource, error) {
		body, err := retryRead(ctx, func() ([]byte, error) {
			return c.rest.Get().AbsPath(pathOf(version)).DoRaw(ctx)
		})
		if apierrors.IsNotFound(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		var list metav1.APIResourceList
		err = json.Unmarshal(body, &list)
		return list.APIResources, err
	})
}

// ForgetDiscovery has the next question about a type, or the user, go to the server, for a process that runs for long.
func (c *Client) ForgetDiscovery() {
	c.resources.Clear()
	c.user.Clear()
}

func pathOf(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}
