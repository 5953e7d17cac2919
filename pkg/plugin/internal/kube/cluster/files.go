package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/kubernetes/scheme"
)

// selectFiles reads the live objects that -f or -k name, and passes over those that the verb is not for.
func (c *Client) selectFiles(ctx context.Context, s Selection) (Selected, error) {
	infos, err := c.readFiles(s)
	if err != nil {
		return Selected{}, err
	}
	if len(infos) == 0 && s.Selector == "" {
		return Selected{}, errors.New("the files name no object")
	}
	manifests := make([]Object, len(infos))
	for i, info := range infos {
		if manifests[i], err = c.resolveManifest(ctx, s, info); err != nil {
			return Selected{}, err
		}
	}
	found, err := gather(ctx, manifests, func(manifest Object) ([]Target, error) {
		return c.readManifest(ctx, s, manifest), nil
	})
	if err != nil {
		return Selected{}, err
	}
	selected := Selected{Targets: distinct(found)}
	for i, targets := range found {
		if len(targets) == 0 {
			selected.PassedOver = append(selected.PassedOver, manifests[i].Ref())
		}
	}
	if len(selected.Targets) == 0 && len(selected.PassedOver) > 0 {
		return Selected{}, fmt.Errorf("the files hold nothing that this verb acts on, only %s",
			Kinds(selected.PassedOver))
	}
	return selected, nil
}

func (c *Client) readFiles(s Selection) ([]*resource.Info, error) {
	read := func() ([]*resource.Info, error) {
		// Local leaves kinds unresolved, so that one which the cluster lacks can be passed over too.
		return resource.NewBuilder(c.flags).Unstructured().Local().
			FilenameParam(false, &s.Files).LabelSelectorParam(s.Selector).Flatten().
			Do().Infos()
	}
	if s.manifests == nil {
		return read()
	}
	return s.manifests.Do(struct{}{}, read)
}

// resolveManifest gives an object from a file its resource and namespace.
// What is wrong with one that the verb is not for is no error.
func (c *Client) resolveManifest(ctx context.Context, s Selection, info *resource.Info) (Object, error) {
	content, isObject := info.Object.(*unstructured.Unstructured)
	if !isObject {
		return Object{}, fmt.Errorf("%s holds something that is not an object", info.Source)
	}
	content = content.DeepCopy() // Another client may give it another namespace.
	manifest := Object{Unstructured: content}
	t, err := c.typeOfKind(content.GroupVersionKind())
	if meta.IsNoMatchError(err) && !c.accepts(ctx, s, manifest) {
		return manifest, nil
	}
	if err != nil {
		return Object{}, fmt.Errorf("%s in %s: %w", manifest.Ref(), info.Source, err)
	}
	manifest.Resource = t.Resource
	namespace := cmp.Or(manifest.GetNamespace(), c.Namespace)
	if t.ClusterScoped {
		namespace = ""
	}
	manifest.SetNamespace(namespace)
	switch {
	case manifest.GetName() == "":
		err = fmt.Errorf("a %s in %s has no name", manifest.GetKind(), info.Source)
	case c.namespaceExplicit && !t.ClusterScoped && namespace != c.Namespace:
		err = fmt.Errorf("%s in %s is in namespace %q, which does not match -n %s",
			manifest.Ref(), info.Source, namespace, c.Namespace)
	}
	if err == nil || c.accepts(ctx, s, manifest) {
		return manifest, err
	}
	return Object{Unstructured: content}, nil
}

// readManifest returns the live object that manifest names, or nothing if it is passed over.
func (c *Client) readManifest(ctx context.Context, s Selection, manifest Object) []Target {
	if manifest.Resource.Empty() {
		return nil
	}
	stub := manifest.Type().Stub(manifest.GetNamespace(), manifest.GetName())
	if c.accepts(ctx, s, manifest) {
		return []Target{c.readNamed(ctx, stub)}
	}
	_, hasSpec := manifest.Object["spec"]
	if hasSpec || scheme.Scheme.Recognizes(manifest.GroupVersionKind()) {
		return nil
	}
	// The file gives only the name of a custom resource, so the live object has to tell.
	target := c.readNamed(ctx, stub)
	if apierrors.IsNotFound(target.Err) || target.Err == nil && !c.accepts(ctx, s, target.Object) {
		return nil
	}
	return []Target{target}
}

func (c *Client) accepts(ctx context.Context, s Selection, object Object) bool {
	return s.Accepts == nil || s.Accepts(ctx, c.NewReader(nil), object)
}
