package manifest

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Kustomization is what such a file says of other files.
type Kustomization struct {
	Namespace string
	// Includes are the paths of its resources, components and patches, from its own directory.
	Includes    []string
	IsComponent bool
}

func readKustomization(root *yaml.Node) *Kustomization {
	k := &Kustomization{
		Namespace:   textOf(field(root, "namespace")),
		IsComponent: textOf(field(root, "kind")) == "Component",
	}
	for _, key := range []string{"resources", "bases", "components", "patches", "patchesStrategicMerge"} {
		for _, entry := range items(field(root, key)) {
			if path := cmp.Or(textOf(entry), textOf(field(entry, "path"))); path != "" {
				k.Includes = append(k.Includes, path)
			}
		}
	}
	return k
}

// DeployIn is given the namespace of each kustomization that includes the place's file. An empty one changes none.
func (p *Place) DeployIn(outer []string) {
	own := p.Namespaces
	p.Namespaces = nil
	for _, namespace := range outer {
		if namespace == "" || p.hasTarget {
			p.Namespaces = append(p.Namespaces, own...)
		} else {
			p.Namespaces = append(p.Namespaces, namespace)
		}
	}
	p.Namespaces = slices.Compact(slices.Sorted(slices.Values(p.Namespaces)))
}

// assignNamespace tells the places of one object where that runs its pods.
func assignNamespace(places []*Place, object *yaml.Node) {
	spec := field(object, "spec")
	target := cmp.Or(textOf(field(spec, "targetNamespace")), textOf(field(spec, "destination", "namespace")),
		textOf(field(spec, "template", "spec", "destination", "namespace")))
	own := textOf(field(object, "metadata", "namespace"))
	// These lie in their controller's namespace, wherever they deploy to.
	isWrapper := slices.Contains(
		[]string{"Kustomization", "Application", "ApplicationSet"},
		textOf(field(object, "kind")),
	)
	if isWrapper {
		own = ""
	}
	for _, place := range places {
		place.hasTarget = target != "" || isWrapper
		if namespace := cmp.Or(target, place.Workload.Namespace, own); namespace != "" {
			place.Namespaces = []string{namespace}
		}
	}
}
