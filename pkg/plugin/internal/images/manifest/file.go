// Package manifest finds the images in manifests, kustomizations and Helm values, and changes just their bytes.
package manifest

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/util/sets"
)

// File is a parsed file. It does no I/O.
type File struct {
	Places []*Place
	// Renamed are the repositories to which its kustomizations give another name.
	Renamed []string
	// Kustomization is set for such a file.
	Kustomization *Kustomization
	// Mentions are the images that it names outside any place.
	Mentions []Mention

	Origin
	// text is the content as UTF-8, without a byte order mark. bom and utf16 bring back what it came as.
	text  string
	bom   []byte
	utf16 encoding.Encoding
	// lineStarts holds the offset of each line in text.
	lineStarts []int
	roots      []*yaml.Node
	// embedded holds the documents that are read out of strings.
	embedded map[*yaml.Node]*yaml.Node
	// placed holds the nodes that belong to a place.
	placed sets.Set[*yaml.Node]
}

// Origin is what a file's surroundings say of it.
type Origin struct {
	Path string
	// Named says that the user has named the file itself.
	Named bool
	// InChart says that it lies beside a Chart.yaml.
	InChart bool
	// Defaults are then the values that it overrides, the strongest first.
	Defaults []Defaults
	Chart    *Chart
}

// Defaults are the values of a chart.
type Defaults struct {
	// Under is the path at which the chart above sets them. It is empty for the chart itself.
	Under  []string
	Values *File
}

// MayNameImage tells cheaply whether a file is worth parsing. Of JSON, only Kubernetes' objects and values are.
func MayNameImage(origin Origin, content []byte) bool {
	name := strings.ToLower(filepath.Base(origin.Path))
	isUTF16 := bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff"))
	if origin.isSurelyValues() || isUTF16 || strings.HasPrefix(name, "kustomization") ||
		bytes.Contains(content, []byte("apiVersion")) {
		return true
	}
	return filepath.Ext(name) != ".json" && bytes.Contains(bytes.ToLower(content), []byte("image"))
}

func (o Origin) isSurelyValues() bool {
	return o.Named || o.InChart || strings.Contains(strings.ToLower(filepath.Base(o.Path)), "values")
}

// Parse reads a file's content. An error that is ErrNotPlain means that it is no file for this package.
func Parse(origin Origin, content []byte) (*File, error) {
	if len(content) > MaxBytes {
		return nil, ErrTooLarge
	}
	f := &File{Origin: origin, embedded: map[*yaml.Node]*yaml.Node{}, placed: sets.New[*yaml.Node]()}
	if err := f.decode(content); err != nil {
		return nil, err
	}
	f.lineStarts = lineStarts(f.text)
	var err error
	if f.roots, err = parseDocuments(withYAMLEscapes(f.text)); err != nil && !f.parseJSONStream() {
		return nil, err
	}
	for _, root := range f.roots {
		f.findInDocument(root)
	}
	for _, root := range f.roots {
		f.findMentions(root, "")
	}
	slices.SortStableFunc(f.Places, func(a, b *Place) int { return a.Line - b.Line })
	return f, nil
}

// DropNodes frees all that only the search for places needs, which is most of a file's memory. It can still be edited.
func (f *File) DropNodes() { f.roots, f.embedded, f.placed = nil, nil, nil }

// Content returns the bytes that it was parsed from.
func (f *File) Content() []byte {
	content, _ := f.encode(f.text) // Parse has checked that.
	return content
}

// Text returns the content as UTF-8.
func (f *File) Text() string { return f.text }

// decode takes UTF-16 only by its mark, as YAML does. PowerShell's redirection writes that.
func (f *File) decode(content []byte) (err error) {
	for mark, utf16 := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": nil,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(content, []byte(mark)) {
			f.bom, f.utf16 = []byte(mark), utf16
		}
	}
	f.text = string(content[len(f.bom):])
	if f.utf16 == nil {
		return nil
	}
	f.text, err = f.utf16.NewDecoder().String(f.text)
	if again, _ := f.encode(f.text); err != nil || !bytes.Equal(again, content) {
		return fmt.Errorf("%w: its UTF-16 is damaged", ErrNotPlain)
	}
	return nil
}

func (f *File) encode(text string) (_ []byte, err error) {
	if f.utf16 != nil {
		text, err = f.utf16.NewEncoder().String(text)
	}
	return append(slices.Clone(f.bom), text...), err
}

// lineBreak matches all that the YAML parser counts as one.
var lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

func lineStarts(text string) []int {
	starts := []int{0}
	for _, at := range lineBreak.FindAllStringIndex(text, -1) {
		starts = append(starts, at[1])
	}
	return starts
}

// line returns the line of a number, with its line break.
func (f *File) line(number int) string {
	switch {
	case number < 1 || number > len(f.lineStarts):
		return ""
	case number == len(f.lineStarts):
		return f.text[f.lineStarts[number-1]:]
	default:
		return f.text[f.lineStarts[number-1]:f.lineStarts[number]]
	}
}

// embed reads the YAML in a literal block, and gives its nodes their positions in the file.
func (f *File) embed(block *yaml.Node) *yaml.Node {
	block = resolved(block)
	roots, err := parseDocuments(block.Value)
	if err != nil || len(roots) != 1 || block.Style&yaml.LiteralStyle == 0 {
		return nil
	}
	inner := lineBreak.Split(block.Value, -1)
	var move func(node *yaml.Node)
	move = func(node *yaml.Node) {
		if node.Line <= len(inner) {
			outer := strings.TrimRight(f.line(block.Line+node.Line), "\r\n")
			node.Column += len(outer) - len(inner[node.Line-1])
		}
		node.Line += block.Line
		for _, child := range node.Content {
			move(child)
		}
	}
	if f.embedded[block] == nil {
		move(roots[0])
		f.embedded[block] = roots[0]
	}
	return f.embedded[block]
}
