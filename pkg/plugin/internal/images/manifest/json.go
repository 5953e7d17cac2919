package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// jsonEscape matches every escape, so that an escaped backslash starts none.
	jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)
)

// withYAMLEscapes respells the two escapes of JSON that the YAML parser lacks: a slash, and a surrogate pair.
// Spaces after each string make up for what it loses, so that every value keeps its position.
func withYAMLEscapes(text string) string {
	if !strings.Contains(text, `\`) || !json.Valid([]byte(text)) {
		return text
	}
	return jsonString.ReplaceAllStringFunc(text, func(quoted string) string {
		respelt := jsonEscape.ReplaceAllStringFunc(quoted, func(escape string) string {
			var character string
			switch {
			case escape == `\/`:
				return "/"
			case len(escape) > len(`\/`) && json.Unmarshal([]byte(`"`+escape+`"`), &character) == nil:
				return strings.Trim(strconv.QuoteToASCII(character), `"`)
			default:
				return escape
			}
		})
		return respelt + strings.Repeat(" ", len(quoted)-len(respelt))
	})
}

// parseJSONStream reads JSON objects that follow each other, each from the start of a line, as jq prints them.
func (f *File) parseJSONStream() bool {
	decoder := json.NewDecoder(strings.NewReader(f.text))
	for {
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return errors.Is(err, io.EOF) && len(f.roots) > 1
		}
		linesBefore, startsLine := slices.BinarySearch(f.lineStarts, int(decoder.InputOffset())-len(object))
		roots, err := parseDocuments(withYAMLEscapes(string(object)))
		if err != nil || !startsLine || len(roots) != 1 {
			return false
		}
		moveDown(roots[0], linesBefore)
		f.roots = append(f.roots, roots[0])
	}
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		moveDown(child, lines)
	}
}
