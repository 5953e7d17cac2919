package manifest

import (
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (f *File) findInHelmRelease(spec *yaml.Node) {
	search := valuesSearch{file: f, root: values{own: []*yaml.Node{field(spec, "values")}}, wholeImages: true}
	for _, source := range items(field(spec, "valuesFrom")) {
		if target := textOf(field(source, "targetPath")); target != "" {
			search.overridden = append(search.overridden, target)
		}
	}
	search.walk(search.root, nil, "")
	for _, renderer := range items(field(spec, "postRenderers")) {
		f.findInKustomization(field(renderer, "kustomize", "images"))
	}
}

func (f *File) findInApplication(spec *yaml.Node) {
	for _, source := range append([]*yaml.Node{field(spec, "source")}, items(field(spec, "sources"))...) {
		if helm := field(source, "helm"); helm != nil {
			f.findInArgoValues(helm)
		}
		for _, entry := range items(field(source, "kustomize", "images")) {
			p := &Place{whole: entry}
			if old, _, renames := strings.Cut(textOf(entry), "="); renames {
				p.prefix = old + "="
			}
			if name := strings.TrimPrefix(textOf(entry), p.prefix); !strings.ContainsAny(path.Base(name), ":@") {
				p.doubt("the entry has no tag and no digest to change")
			}
			f.add(p, "")
		}
	}
}

// findInArgoValues goes by Argo CD's order: parameters beat valuesObject, which takes the place of values.
func (f *File) findInArgoValues(helm *yaml.Node) {
	inline := field(helm, "valuesObject")
	if text := field(helm, "values"); inline == nil && textOf(text) != "" {
		inline = f.embed(text)
		if inline == nil && strings.Contains(strings.ToLower(textOf(text)), "image") {
			f.Places = append(f.Places,
				&Place{Line: text.Line, Doubt: "its values are not plain YAML in a literal block, which starts with |"})
		}
	}
	parameters := &yaml.Node{Kind: yaml.MappingNode}
	for _, parameter := range items(field(helm, "parameters")) {
		if value := scalarField(parameter, "value"); value != nil {
			graft(parameters, strings.Split(textOf(field(parameter, "name")), "."), value)
		}
	}
	search := valuesSearch{file: f, root: values{own: []*yaml.Node{parameters, inline}}, wholeImages: true}
	search.walk(search.root, nil, "")
}

// graft puts a value at a path, in a mapping that is no part of the file.
func graft(mapping *yaml.Node, keys []string, value *yaml.Node) {
	for _, key := range keys[:min(len(keys)-1, maxDepth)] {
		inner := field(mapping, key)
		if !isKind(inner, yaml.MappingNode) {
			inner = &yaml.Node{Kind: yaml.MappingNode}
			mapping.Content = append(mapping.Content, &yaml.Node{Value: key}, inner)
		}
		mapping = inner
	}
	mapping.Content = append(mapping.Content, &yaml.Node{Value: keys[len(keys)-1]}, value)
}

func (f *File) findInOCIRepository(spec *yaml.Node) {
	ref := field(spec, "ref")
	p := &Place{tag: scalarField(ref, "tag"), digest: scalarField(ref, "digest"), IsArtifact: true}
	repository, isOCI := strings.CutPrefix(textOf(field(spec, "url")), "oci://")
	// Flux prefers a range to the tag, and follows that itself.
	if isOCI && (p.tag != nil || p.digest != nil) && textOf(field(ref, "semver")) == "" {
		f.add(p, repository)
	}
}

// findInCustomResource takes the fields that are called as images are in Helm values.
func (f *File) findInCustomResource(spec *yaml.Node) {
	search := valuesSearch{file: f, root: values{own: []*yaml.Node{spec}}, wholeImages: true, inCustomResource: true}
	search.walk(search.root, nil, "")
}
