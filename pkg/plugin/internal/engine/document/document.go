// Package document reads a YAML or JSON document that a person has written. Each error names its place.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on a document. No real one comes near them.
const (
	MaxBytes = 1 << 20
	maxDepth = 50
	maxNodes = 200_000
)

// Node is a place in a YAML document, with the path that leads to it for error messages.
type Node struct {
	*yaml.Node
	path string
}

// Read returns the one document in source, or an empty node if there is none.
func Read(source io.Reader) (Node, error) {
	text, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return Node{}, err
	}
	if len(text) > MaxBytes {
		return Node{}, errors.New("it is larger than 1 MiB")
	}
	text = jsonAsYAML(text)
	root := Node{Node: &yaml.Node{}}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			budget := maxNodes
			return root, checkSize(root.Node, 0, &budget)
		}
		if err != nil {
			return Node{}, errors.New("it is not valid YAML or JSON: " + strings.TrimPrefix(err.Error(), "yaml: "))
		}
		next := Node{Node: document.Content[0]}
		if next.Empty() {
			continue
		}
		if !root.Empty() {
			return Node{}, next.Errorf("there is more than one document")
		}
		root = next
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// jsonAsYAML respells the strings of a JSON text, as YAML lacks some of JSON's escapes. Lines stay where they are.
func jsonAsYAML(text []byte) []byte {
	if !json.Valid(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		return text
	}
	return jsonString.ReplaceAllFunc(text, func(quoted []byte) []byte {
		var value string
		_ = json.Unmarshal(quoted, &value) // The whole text is valid.
		return strconv.AppendQuote(nil, value)
	})
}

// checkSize walks the document with its aliases expanded, so that later walks need no limits of their own.
func checkSize(n *yaml.Node, depth int, budget *int) error {
	*budget--
	if depth > maxDepth {
		return errors.New("it is nested or aliased too deeply")
	}
	if *budget < 0 {
		return errors.New("it has more than 200,000 keys and values, counting each time that an alias repeats one")
	}
	children := n.Content
	if n.Alias != nil {
		children = []*yaml.Node{n.Alias}
	}
	for _, child := range children {
		if err := checkSize(child, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func (n Node) child(value *yaml.Node, step string) Node {
	for value.Alias != nil {
		value = value.Alias
	}
	return Node{Node: value, path: strings.TrimPrefix(n.path+step, ".")}
}

// Empty reports whether there is no value, or a null.
func (n Node) Empty() bool { return n.Kind == 0 || n.Tag == "!!null" }

// Errorf returns an error that starts with the node's place.
func (n Node) Errorf(format string, args ...any) error {
	place := fmt.Sprintf("line %d", n.Line)
	if n.path != "" {
		place += ", " + n.path
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

// Pairs returns a mapping's values, under its keys as normalise spells them.
func (n Node) Pairs(normalise func(key Node) (string, error)) (map[string]Node, error) {
	if n.Kind != yaml.MappingNode && !n.Empty() {
		return nil, n.Errorf("expected keys and values")
	}
	own := map[string]Node{}
	inherited := map[string]Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := n.child(pair[0], "")
		if key.Tag == "!!merge" {
			for _, source := range slices.Backward(n.child(pair[1], "").Items()) {
				merged, err := source.Pairs(normalise)
				if err != nil {
					return nil, err
				}
				maps.Copy(inherited, merged)
			}
			continue
		}
		name, err := normalise(key)
		if err != nil {
			return nil, err
		}
		if _, repeated := own[name]; repeated {
			return nil, key.Errorf("key %q is given twice", key.Value)
		}
		own[name] = n.child(pair[1], "."+name)
	}
	maps.Copy(inherited, own)
	return inherited, nil
}

func (n Node) folded() string { return strings.ToLower(strings.TrimSpace(n.Value)) }

// HasAny reports whether a mapping that has been read has one of the keys, even with no value.
func (n Node) HasAny(keys []string) bool {
	given, _ := n.Pairs(func(key Node) (string, error) { return key.folded(), nil })
	return slices.ContainsFunc(keys, func(key string) bool { return given[strings.ToLower(key)].Node != nil })
}

// Items returns a list's items. A lone value counts as a list of one.
func (n Node) Items() []Node {
	if n.Kind != yaml.SequenceNode {
		return []Node{n}
	}
	items := make([]Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = n.child(item, fmt.Sprintf("[%d]", i))
	}
	return items
}
