package expose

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

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Limits on a spec. No real one comes near them.
const (
	maxSpecBytes = 1 << 20
	maxDepth     = 50
	maxNodes     = 200_000
)

// node is a place in a YAML document, with the path that leads to it for error messages.
type node struct {
	*yaml.Node
	path string
}

// readDocument returns the one document in source, or an empty node if there is none.
func readDocument(source io.Reader) (node, error) {
	text, err := io.ReadAll(io.LimitReader(source, maxSpecBytes+1))
	if err != nil {
		return node{}, err
	}
	if len(text) > maxSpecBytes {
		return node{}, errors.New("it is larger than 1 MiB")
	}
	text = jsonAsYAML(text)
	root := node{Node: &yaml.Node{}}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			budget := maxNodes
			return root, checkSize(root.Node, 0, &budget)
		} else if err != nil {
			return node{}, errors.New("it is not valid YAML or JSON: " + strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if next := (node{Node: document.Content[0]}); !next.empty() && !root.empty() {
			return node{}, next.errorf("there is more than one document")
		} else if !next.empty() {
			root = next
		}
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

// checkSize walks the document with its aliases expanded, so that nothing after it needs to care.
func checkSize(n *yaml.Node, depth int, budget *int) error {
	if *budget--; depth > maxDepth || *budget < 0 {
		return errors.New("it is nested or aliased too deeply")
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

func (n node) child(value *yaml.Node, step string) node {
	for value.Alias != nil {
		value = value.Alias
	}
	return node{Node: value, path: strings.TrimPrefix(n.path+step, ".")}
}

func (n node) empty() bool { return n.Kind == 0 || n.Tag == "!!null" }

func (n node) errorf(format string, args ...any) error {
	place := fmt.Sprintf("line %d", n.Line)
	if n.path != "" {
		place += ", " + n.path
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

// pairs returns a mapping's values, under its keys as normalise spells them.
func (n node) pairs(normalise func(key node) (string, error)) (map[string]node, error) {
	if n.Kind != yaml.MappingNode && !n.empty() {
		return nil, n.errorf("expected keys and values")
	}
	own, inherited := map[string]node{}, map[string]node{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := n.child(pair[0], "")
		if key.Tag == "!!merge" {
			for _, source := range slices.Backward(n.child(pair[1], "").items()) {
				merged, err := source.pairs(normalise)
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
			return nil, key.errorf("key %q is given twice", key.Value)
		}
		own[name] = n.child(pair[1], "."+name)
	}
	maps.Copy(inherited, own)
	return inherited, nil
}

func (n node) folded() string { return strings.ToLower(strings.TrimSpace(n.Value)) }

// hasAny reports whether a mapping that has been read has one of the keys, even with no value.
func (n node) hasAny(keys []string) bool {
	given, _ := n.pairs(func(key node) (string, error) { return key.folded(), nil })
	return slices.ContainsFunc(keys, func(key string) bool { return given[strings.ToLower(key)].Node != nil })
}

// readers says how to read each known key.
type readers map[string]func(node) error

// read calls the reader of each key that has a value. Keys match in any letter case.
// A blank counts as an absent key, except for those in neverBlank, whose default would expose more.
func (n node) read(known readers, neverBlank ...string) error {
	names := slices.Sorted(maps.Keys(known))
	values, err := n.pairs(func(key node) (string, error) {
		written := key.folded()
		distance := func(name string) int {
			return levenshtein.ComputeDistance(strings.ToLower(name), fmt.Sprintf("%.40s", written))
		}
		nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) > 0 {
			return "", key.errorf("unknown key %.40q; the nearest known one is %q", key.Value, nearest)
		}
		return nearest, nil
	})
	for _, name := range names {
		switch value, given := values[name]; {
		case err != nil || !given:
		case !value.empty():
			err = known[name](value)
		case slices.Contains(neverBlank, name):
			err = value.errorf("it has no value")
		}
	}
	return err
}

// items returns a list's items. A lone value counts as a list of one.
func (n node) items() []node {
	if n.Kind != yaml.SequenceNode {
		return []node{n}
	}
	items := make([]node, len(n.Content))
	for i, item := range n.Content {
		items[i] = n.child(item, fmt.Sprintf("[%d]", i))
	}
	return items
}

// scalar returns a reader that parses one value into target.
func scalar[T any](target *T, parse func(string) (T, error)) func(node) error {
	return func(n node) (err error) {
		if n.Kind != yaml.ScalarNode {
			return n.errorf("expected a single value")
		}
		if *target, err = parse(strings.TrimSpace(n.Value)); err != nil {
			return n.errorf("%s", err)
		}
		return nil
	}
}

// list returns a reader that appends each item to target.
func list[T any](target *[]T, reader func(*T) func(node) error) func(node) error {
	return func(n node) error {
		for _, item := range n.items() {
			var value T
			if err := reader(&value)(item); err != nil {
				return err
			}
			*target = append(*target, value)
		}
		return nil
	}
}

func asText(text string) (string, error) { return text, nil }

func asBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, fmt.Errorf("%q is not true or false", text)
	}
}
