package expose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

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

// scalar returns a reader that parses one value into target.
func scalar[T any](target *T, parse func(string) (T, error)) func(node) error {
	return func(n node) (err error) {
		if n.Kind != yaml.ScalarNode {
			return n.errorf("expected a single value")
		}
		*target, err = parse(strings.TrimSpace(n.Value))
		if err != nil {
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
