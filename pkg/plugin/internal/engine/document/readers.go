package document

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Readers says how to read each known key.
type Readers map[string]func(Node) error

// Read calls the reader of each key that has a value. Keys match in any letter case.
// A blank counts as an absent key, except for those in neverBlank, whose default is not safe.
func (n Node) Read(known Readers, neverBlank ...string) error {
	names := slices.Sorted(maps.Keys(known))
	values, err := n.Pairs(func(key Node) (string, error) {
		written := key.folded()
		distance := func(name string) int {
			return levenshtein.ComputeDistance(strings.ToLower(name), fmt.Sprintf("%.40s", written))
		}
		nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) > 0 {
			return "", key.Errorf("unknown key %.40q; the nearest known one is %q", key.Value, nearest)
		}
		return nearest, nil
	})
	for _, name := range names {
		switch value, given := values[name]; {
		case err != nil || !given:
		case !value.Empty():
			err = known[name](value)
		case slices.Contains(neverBlank, name):
			err = value.Errorf("it has no value")
		}
	}
	return err
}

// Scalar returns a reader that parses one value into target.
func Scalar[T any](target *T, parse func(string) (T, error)) func(Node) error {
	return func(n Node) (err error) {
		if n.Kind != yaml.ScalarNode {
			return n.Errorf("expected a single value")
		}
		*target, err = parse(strings.TrimSpace(n.Value))
		if err != nil {
			return n.Errorf("%s", err)
		}
		return nil
	}
}

// List returns a reader that appends each item to target.
func List[T any](target *[]T, reader func(*T) func(Node) error) func(Node) error {
	return func(n Node) error {
		for _, item := range n.Items() {
			var value T
			if err := reader(&value)(item); err != nil {
				return err
			}
			*target = append(*target, value)
		}
		return nil
	}
}

// AsText takes any value.
func AsText(text string) (string, error) { return text, nil }

// AsBool takes the words of YAML 1.1 too.
func AsBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, fmt.Errorf("%q is not true or false", text)
	}
}
