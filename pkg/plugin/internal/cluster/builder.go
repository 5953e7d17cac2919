package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/resource"
)

// resolve turns a selection into stubs: one per named object, or one without a name per type to search.
// The resource builder parses the arguments and files but is kept from reading the objects,
// which it would do one at a time and without a context.
func (c *Client) resolve(ctx context.Context, s Selection) ([]Object, error) {
	type outcome struct {
		stubs []Object
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		if s.Searches() && !s.HasFiles() {
			o.stubs, o.err = c.searchedTypes(s)
		} else {
			o.stubs, o.err = c.namedObjects(s)
		}
		done <- o
	}()
	select {
	case o := <-done:
		return o.stubs, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Client) builder() *resource.Builder {
	return resource.NewBuilder(c.flags).Unstructured().NamespaceParam(c.Namespace).DefaultNamespace().RequireObject(false)
}

func (c *Client) namedObjects(s Selection) ([]Object, error) {
	builder := c.builder().ResourceTypeOrNameArgs(false, s.Args...)
	if s.HasFiles() {
		builder = builder.FilenameParam(c.namespaceExplicit, &s.Files).LabelSelectorParam(s.Selector).Flatten()
	}
	infos, err := builder.Do().Infos()
	if err != nil {
		return nil, err
	}
	if len(infos) == 0 && s.Selector == "" {
		return nil, errors.New("the files name no object")
	}
	stubs := make([]Object, len(infos))
	for i, info := range infos {
		if info.Name == "" {
			return nil, fmt.Errorf("a %s in %s has no name", info.Mapping.GroupVersionKind.Kind, info.Source)
		}
		stubs[i] = stubFor(info.Mapping, info.Namespace, info.Name)
	}
	return stubs, nil
}

func (c *Client) searchedTypes(s Selection) ([]Object, error) {
	namespace := c.Namespace
	if s.AllNamespaces {
		namespace = ""
	}
	var stubs []Object
	if len(s.Args) == 0 {
		for _, t := range s.DefaultTypes {
			stubs = append(stubs, t.Stub(namespace, ""))
		}
		return stubs, nil
	}
	for name := range strings.SplitSeq(c.builder().ReplaceAliases(s.Args[0]), ",") {
		mapping, err := c.typeNamed(name)
		if err != nil {
			return nil, err
		}
		stubs = append(stubs, stubFor(mapping, namespace, ""))
	}
	return stubs, nil
}

// typeNamed resolves a type as the user spelt it: deploy, Deployment, deployments.v1.apps.
func (c *Client) typeNamed(name string) (*meta.RESTMapping, error) {
	infos, err := c.builder().ResourceNames(name, "any").Do().Infos()
	if err != nil {
		return nil, err
	}
	return infos[0].Mapping, nil
}

func stubFor(mapping *meta.RESTMapping, namespace, name string) Object {
	clusterScoped := mapping.Scope.Name() != meta.RESTScopeNameNamespace
	return Type{Resource: mapping.Resource, Kind: mapping.GroupVersionKind.Kind, ClusterScoped: clusterScoped}.Stub(namespace, name)
}
