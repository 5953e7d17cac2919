package manifest

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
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
