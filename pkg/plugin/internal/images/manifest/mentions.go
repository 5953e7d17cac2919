package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

// Mention is an image's name where it cannot be changed, such as in a patch or in a field of an unknown kind.
type Mention struct {
	Line  int
	Image image.Reference
}

var mentionForm = regexp.MustCompile(`\w[\w./:-]*[:@]\w[\w.:@-]*`)

// findMentions is given the key that a node stands under.
func (f *File) findMentions(node *yaml.Node, key string) {
	switch {
	case key == "status" || key == "annotations" || f.placed.Has(node):
	case f.embedded[node] != nil:
		f.findMentions(f.embedded[node], key)
	case node.Kind == yaml.ScalarNode:
		f.addMentions(node, key)
	case node.Kind == yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			f.findMentions(node.Content[i+1], node.Content[i].Value)
		}
	default:
		for _, child := range node.Content {
			f.findMentions(child, key)
		}
	}
}

func (f *File) addMentions(scalar *yaml.Node, key string) {
	line, namesImage := scalar.Line, isImageKey(key) || key == "repository" || key == "repo"
	if scalar.Style&yaml.LiteralStyle != 0 {
		line++
	}
	for text := range strings.Lines(scalar.Value) {
		var names []string
		// A name without a slash may as well be a host and a port, as redis:6379 is.
		if namesImage {
			names = []string{strings.TrimSuffix(strings.TrimSpace(text), "@sha256")}
		} else if strings.Contains(text, "/") && strings.ContainsAny(text, ":@") {
			names = mentionForm.FindAllString(text, -1)
		}
		for _, name := range names {
			if ref, err := image.Parse(name); err == nil && (namesImage || strings.Contains(name, "/")) {
				f.Mentions = append(f.Mentions, Mention{Line: line, Image: ref})
			}
		}
		if scalar.Style&yaml.LiteralStyle != 0 {
			line++
		}
	}
}

var literalImage = regexp.MustCompile(`(?i)image["']?:\s*["']?([\w][\w./:@-]*)["']?\s*(?:[,}#]|$)`)

// MentionsInText finds the images in a file that cannot be parsed, such as a template.
func MentionsInText(content []byte) (mentions []Mention) {
	number := 0
	for line := range bytes.Lines(content) {
		number++
		if !bytes.Contains(line, []byte("mage")) {
			continue
		}
		for _, found := range literalImage.FindAllSubmatch(line, -1) {
			if ref, err := image.Parse(string(found[1])); err == nil {
				mentions = append(mentions, Mention{Line: number, Image: ref})
			}
		}
	}
	return mentions
}
