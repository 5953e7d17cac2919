package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	yaml11 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	with       string
}

func apply(text string, splices []splice) string {
	slices.SortFunc(splices, func(a, b splice) int { return a.start - b.start })
	var edited strings.Builder
	done := 0
	for _, s := range splices {
		edited.WriteString(text[done:max(s.start, done)] + s.with)
		done = max(s.end, done)
	}
	return edited.String() + text[done:]
}

var (
	// A node's position is that of its anchor or its tag, if it has one.
	properties   = regexp.MustCompile(`^(?:[&!][^\s,\]}]*(?:\s+#.*|\s)*)*`)
	blockHeader  = regexp.MustCompile(`^[|>].*\s*`)
	doubleQuoted = regexp.MustCompile(`^"(?:[^"\\]|\\[\s\S])*"`)

	errNotFound = errors.New("the value is spelt in a way that cannot be changed in place")
)

// splicesFor counts its way through each line once, as minified JSON has all its values on one.
func (f *File) splicesFor(changed map[*yaml.Node]string) (splices []splice, _ error) {
	var line, column, offset int
	for _, node := range slices.SortedFunc(maps.Keys(changed), func(a, b *yaml.Node) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	}) {
		if node.Line > len(f.lineStarts) {
			return nil, fmt.Errorf("line %d: %w", node.Line, errNotFound)
		}
		if node.Line != line {
			line, column, offset = node.Line, 1, f.lineStarts[node.Line-1]
		}
		for ; column < node.Column; column++ {
			_, size := utf8.DecodeRuneInString(f.text[offset:])
			offset += size
		}
		s, err := f.spliceFor(node, offset, changed[node])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", node.Line, err)
		}
		splices = append(splices, s)
	}
	return splices, nil
}

// spliceFor keeps the style of a scalar, unless its new value needs quotes.
func (f *File) spliceFor(node *yaml.Node, start int, value string) (splice, error) {
	plain := node.Style&^yaml.TaggedStyle == 0
	if plain && (node.Style == 0 && !readsAsString(value) || strings.EqualFold(filepath.Ext(f.Path), ".json")) {
		value = strconv.Quote(value)
	}
	if plain && node.Value == "" {
		return splice{start: start, end: start, with: " " + value}, nil
	}
	start += len(properties.FindString(f.text[start:]))
	old, rest := textOf(node), f.text[start:]
	switch {
	case plain:
		old = node.Value // It may be null.
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		start += len(blockHeader.FindString(rest))
	case node.Style&yaml.DoubleQuotedStyle != 0 && !strings.HasPrefix(rest[min(1, len(rest)):], node.Value+`"`):
		// It has escapes, as JSON may for each slash.
		return splice{start: start, end: start + len(doubleQuoted.FindString(rest)), with: strconv.Quote(value)}, nil
	default:
		start += len(`"`) + strings.Index(node.Value, old)
	}
	if start > len(f.text) || !strings.HasPrefix(f.text[start:], old) {
		return splice{}, errNotFound
	}
	return splice{start: start, end: start + len(old), with: value}, nil
}

// numberLike also covers what only some readers take for a number, such as 0192117 and 1e3.
var numberLike = regexp.MustCompile(`^[\d_]*\.?[\d_]*(?:[eE]-?\d+)?$`)

// readsAsString asks both versions of YAML. Helm and kubectl read the older, in which on and no are booleans.
func readsAsString(value string) bool {
	var older, newer any
	err := cmp.Or(yaml11.Unmarshal([]byte(value), &older), yaml.Unmarshal([]byte(value), &newer))
	return err == nil && older == value && newer == value && !numberLike.MatchString(value)
}
