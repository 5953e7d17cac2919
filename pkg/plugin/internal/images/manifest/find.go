package manifest

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func (f *File) findInDocument(root *yaml.Node) {
	first := len(f.Places)
	kind, apiVersion := textOf(field(root, "kind")), textOf(field(root, "apiVersion"))
	name := strings.ToLower(filepath.Base(f.Path))
	switch {
	case strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/"),
		apiVersion == "" && strings.TrimSuffix(name, filepath.Ext(name)) == "kustomization":
		f.Kustomization = readKustomization(root)
		f.findInKustomization(field(root, "images"))
	case strings.HasSuffix(kind, "List") && field(root, "items") != nil:
		for _, item := range items(field(root, "items")) {
			f.findInDocument(item)
		}
	case isKind(root, yaml.SequenceNode):
		for _, item := range items(root) {
			if field(item, "apiVersion") != nil {
				f.findInDocument(item)
			}
		}
	// A chart may have a value that is called kind, but hardly both of these.
	case kind != "" && apiVersion != "":
		f.findInObject(root, kind, apiVersion)
		assignNamespace(f.Places[first:], root)
	case name != "chart.yaml":
		f.findInValuesFile(root, f.isSurelyValues())
	}
	if field(root, "sops", "mac") != nil {
		for _, place := range f.Places[first:] {
			place.Doubt = "SOPS has sealed the file, and would refuse it after any change"
		}
	}
}

func (f *File) findInObject(object *yaml.Node, kind, apiVersion string) {
	spec := field(object, "spec")
	switch group, _, _ := strings.Cut(apiVersion, "/"); {
	case group == "helm.toolkit.fluxcd.io":
		f.findInHelmRelease(spec)
	case group == "kustomize.toolkit.fluxcd.io":
		f.findInKustomization(field(spec, "images"))
	case group == "argoproj.io" && kind == "Application":
		f.findInApplication(spec)
	case group == "argoproj.io" && kind == "ApplicationSet":
		f.findInApplication(field(spec, "template", "spec"))
	case group == "source.toolkit.fluxcd.io" && kind == "OCIRepository":
		f.findInOCIRepository(spec)
	case isCustomGroup(group):
		f.findContainers(object, object)
		f.findInCustomResource(spec)
	default:
		f.findContainers(object, object)
	}
}

func isCustomGroup(group string) bool {
	isPlatforms := strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".openshift.io")
	return strings.Contains(group, ".") && !isPlatforms
}

// findContainers searches at any depth, as each kind keeps its pod template elsewhere.
func (f *File) findContainers(node, object *yaml.Node) {
	for _, item := range items(node) {
		f.findContainers(item, object)
	}
	if node != object && field(node, "kind") != nil && field(node, "metadata", "name") != nil {
		object = node // An OpenShift Template holds whole objects.
	}
	for key, value := range distinctFields(node) {
		switch key.Value {
		case "status":
		case "containers", "initContainers":
			for _, container := range items(value) {
				f.addContainer(container, object)
			}
		default:
			f.findContainers(value, object)
		}
	}
}

// distinctFields is fields without those that another overrides.
func distinctFields(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		seen := map[string]bool{}
		for key, value := range fields(mapping) {
			if !seen[key.Value] && !yield(key, value) {
				return
			}
			seen[key.Value] = true
		}
	}
}

func (f *File) addContainer(container, object *yaml.Node) {
	value, name := field(container, "image"), textOf(field(container, "name"))
	if textOf(value) == "" {
		return
	}
	f.add(&Place{
		whole: value,
		Workload: cluster.Ref{
			Kind:      textOf(field(object, "kind")),
			Namespace: textOf(field(object, "metadata", "namespace")),
			Name:      textOf(field(object, "metadata", "name")),
		},
		Container:  name,
		Annotation: textOf(field(object, "metadata", "annotations", track.PolicyPrefix+name)),
	}, "")
}

func (f *File) findInKustomization(images *yaml.Node) {
	for i, entry := range items(images) {
		name, newName := field(entry, "name"), field(entry, "newName")
		p := &Place{tag: scalarField(entry, "newTag"), digest: scalarField(entry, "digest")}
		p.tagTakesDigest = p.tag != nil
		if textOf(newName) != "" && textOf(newName) != textOf(name) {
			f.Renamed = append(f.Renamed, textOf(name))
		}
		switch {
		case textOf(field(entry, "tagSuffix")) != "":
			p.doubt("its tagSuffix changes the tag")
		case p.tag == nil && p.digest == nil:
			p.doubt("the entry has no newTag and no digest to change")
			p.OnlyRenames = true
		}
		repository := cmp.Or(textOf(newName), textOf(name))
		// Entries apply one after the other.
		for _, later := range items(images)[i+1:] {
			if textOf(field(later, "name")) == repository {
				repository = cmp.Or(textOf(field(later, "newName")), repository)
			}
		}
		f.add(p, repository, newName, name)
	}
}

func scalarField(mapping *yaml.Node, key string) *yaml.Node {
	if value := field(mapping, key); isKind(value, yaml.ScalarNode) {
		return value
	}
	return nil
}
