package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Exclusions name the objects that a selection leaves out, in whichever namespace.
type Exclusions []Object

// ExclusionsOf resolves the types in a selection's Exclude.
func (c *Client) ExclusionsOf(ctx context.Context, s Selection) (Exclusions, error) {
	if len(s.Exclude) == 0 {
		return nil, nil
	}
	stubs, err := interruptibly(ctx, func() ([]Object, error) { return c.typeSlashNameStubs(s.Exclude) })
	if err != nil {
		return nil, fmt.Errorf("--exclude: %w", err)
	}
	return stubs, nil
}

// Has reports whether an object is left out.
func (e Exclusions) Has(object Object) bool {
	return slices.ContainsFunc(e, func(stub Object) bool {
		return stub.GetName() == object.GetName() && stub.Resource.GroupResource() == object.Resource.GroupResource()
	})
}

// KindNames lists resources for a message.
func KindNames(resources []Resource) string {
	var names []string
	for _, resource := range resources {
		if resource == KnativeServices.Resource {
			resource.Resource = "Knative services"
		}
		names = append(names, resource.Resource)
	}
	return strings.Join(names, ", ")
}
