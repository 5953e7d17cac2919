package manifest

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// values is one position in a chart's values, which Helm merges from several layers.
type values struct {
	// own are the layers in this file, the strongest first. defaults are the chart's, which are only read.
	own, defaults []*yaml.Node
}

func (v values) at(path ...string) values {
	descend := func(layers []*yaml.Node) (inner []*yaml.Node) {
		for _, layer := range layers {
			if node := field(layer, path...); node != nil {
				inner = append(inner, node)
			}
		}
		return inner
	}
	return values{own: descend(v.own), defaults: descend(v.defaults)}
}

// scalar returns the node that counts, if it is one that this file can change.
func (v values) scalar() *yaml.Node {
	if len(v.own) == 0 || !isKind(v.own[0], yaml.ScalarNode) {
		return nil
	}
	return v.own[0]
}

func (v values) exists() bool { return len(v.own)+len(v.defaults) > 0 }

func (v values) text() string { return textOf(cmp.Or(v.scalar(), cmp.Or(v.defaults...))) }

// first returns the first of the keys that has a value, or else the first that exists.
func (v values) first(keys ...string) (string, values) {
	for _, test := range []func(values) bool{func(v values) bool { return v.text() != "" }, values.exists} {
		for _, key := range keys {
			if test(v.at(key)) {
				return key, v.at(key)
			}
		}
	}
	return "", values{}
}

func (f *File) findInValuesFile(root *yaml.Node, surelyValues bool) {
	search := valuesSearch{file: f, root: values{own: []*yaml.Node{root}}, wholeImages: surelyValues}
	for _, chart := range f.Defaults {
		if len(chart.Values.roots) == 0 {
			continue
		}
		layer := chart.Values.roots[0]
		if len(chart.Under) > 0 {
			layer = &yaml.Node{Kind: yaml.MappingNode}
			graft(layer, chart.Under, chart.Values.roots[0])
		}
		search.root.defaults = append(search.root.defaults, layer)
	}
	search.walk(search.root, nil, "")
}

// valuesSearch finds the images in one set of values.
type valuesSearch struct {
	file *File
	root values
	// wholeImages also takes image: NAME, which files of many other tools have too.
	wholeImages bool
	// inCustomResource takes only what stands under a key for images, as its other fields can mean anything.
	inCustomResource bool
	// overridden are the paths that something outside the file sets.
	overridden []string
}

func isImageKey(key string) bool {
	return strings.HasSuffix(strings.ToLower(key), "image") || key == "imageName"
}

// walk is given the key that v stands under, and its path with dots.
func (s valuesSearch) walk(v values, key *yaml.Node, path string) {
	if len(v.own) == 0 {
		return
	}
	for _, item := range items(v.own[0]) {
		s.walk(values{own: []*yaml.Node{item}}, nil, path+"[]")
	}
	taken := s.addParts(v, key, path)
	seen := map[string]bool{taken: true}
	for _, layer := range v.own {
		for inner, value := range fields(layer) {
			if seen[inner.Value] {
				continue
			}
			seen[inner.Value] = true
			innerPath := strings.TrimPrefix(path+"."+inner.Value, ".")
			if !isKind(value, yaml.ScalarNode) {
				s.walk(v.at(inner.Value), inner, innerPath)
			} else if s.wholeImages && isImageKey(inner.Value) {
				s.addWhole(v, inner.Value, innerPath)
			}
		}
	}
}

// addWhole passes over a value without a tag, to which the chart may add one, and a switch such as pullImage: true.
func (s valuesSearch) addWhole(beside values, key, path string) {
	value := beside.at(key).scalar()
	text := textOf(value)
	if !strings.ContainsAny(text[strings.LastIndex(text, "/")+1:], ":@") || strings.Contains(text, "://") {
		return
	}
	if s.inCustomResource && s.file.placed.Has(resolved(value)) {
		return // It is a container's.
	}
	p := &Place{whole: value}
	// An operator may go by such a field, as those for Prometheus and Elasticsearch do.
	if s.inCustomResource && beside.at("version").text()+beside.at("tag").text() != "" {
		p.doubt("the version beside it would stay")
	}
	for _, other := range append([]string{key + "Digest"}, digestKeys...) {
		if (key == "image" || other == key+"Digest") && digestForm.MatchString(beside.at(other).text()) {
			p.doubt("the %s beside it would stay", other)
		}
	}
	s.doubtOverrides(p, path)
	s.file.add(p, "")
}

func (s valuesSearch) doubtOverrides(p *Place, path string) {
	for _, target := range s.overridden {
		rest, inside := strings.CutPrefix(target, path+".")
		if target == path || inside && slices.Contains(partKeys, rest) {
			p.doubt("valuesFrom sets %s, which wins", target)
		}
	}
}
