package manifest

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxBytes bounds the size of a file.
const MaxBytes = 16 << 20

const (
	maxDepth = 200
	// maxAliased bounds the nodes that aliases may add to a document.
	maxAliased = 1_000_000
)

var (
	// ErrNotPlain marks a file that is something else than YAML or JSON, such as a template.
	ErrNotPlain = errors.New("it is not plain YAML or JSON")
	// ErrTooLarge is the error of a file beyond MaxBytes.
	ErrTooLarge = errors.New("it is larger than 16 MiB")

	errTooDeep    = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errTooAliased = errors.New("its aliases expand without end, or to over a million values")
)

// parseDocuments returns the root of each document. Aliases are not expanded.
func parseDocuments(text string) (roots []*yaml.Node, _ error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
			return nil, errTooDeep
		case err != nil:
			return nil, fmt.Errorf("%w: %s", ErrNotPlain, strings.TrimPrefix(err.Error(), "yaml: "))
		}
		limits := shapeCheck{sizes: map[*yaml.Node]int{}}
		if _, err := limits.size(&document, 0); err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// shapeCheck refuses what would take any reader very long.
type shapeCheck struct {
	// sizes holds that of each anchor whose end has been reached.
	sizes   map[*yaml.Node]int
	aliased int
}

func (s *shapeCheck) size(node *yaml.Node, depth int) (int, error) {
	if depth > maxDepth {
		return 0, errTooDeep
	}
	if node.Kind == yaml.AliasNode {
		size, ended := s.sizes[node.Alias]
		s.aliased += size
		if !ended || s.aliased > maxAliased {
			return 0, errTooAliased
		}
		return size, nil
	}
	total := 1
	for i, child := range node.Content {
		// That is how {{ .Values.image }} reads.
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.MappingNode {
			return 0, fmt.Errorf("%w: line %d has a template's braces", ErrNotPlain, child.Line)
		}
		size, err := s.size(child, depth+1)
		if err != nil {
			return 0, err
		}
		total += size
	}
	if node.Anchor != "" {
		s.sizes[node] = total
	}
	return total, nil
}

func resolved(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// fields yields a mapping's keys and values, those that it merges in last. Values may be aliases.
func fields(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) { yieldFields(mapping, yield) }
}

func yieldFields(mapping *yaml.Node, yield func(key, value *yaml.Node) bool) bool {
	mapping = resolved(mapping)
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return true
	}
	var merged []*yaml.Node
	// Of two equal keys the later counts, as it does for kubectl and Helm.
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if key.Tag == "!!merge" {
			merged = append(append(merged, value), items(value)...)
		} else if !yield(key, value) {
			return false
		}
	}
	return !slices.ContainsFunc(merged, func(other *yaml.Node) bool { return !yieldFields(other, yield) })
}

// field returns the node at a path of keys, or nil. It may be an alias.
func field(node *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return node
	}
	for key, value := range fields(node) {
		if key.Value == path[0] {
			return field(value, path[1:]...)
		}
	}
	return nil
}

func items(sequence *yaml.Node) []*yaml.Node {
	sequence = resolved(sequence)
	if sequence == nil || sequence.Kind != yaml.SequenceNode {
		return nil
	}
	return sequence.Content
}

func isKind(node *yaml.Node, kind yaml.Kind) bool { return node != nil && resolved(node).Kind == kind }

// textOf returns a scalar as it is spelt, and nothing for a null or any other node.
func textOf(node *yaml.Node) string {
	if !isKind(node, yaml.ScalarNode) || resolved(node).Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(resolved(node).Value)
}
