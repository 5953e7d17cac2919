package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Place is where a file says which image to run, in one value or in several.
type Place struct {
	// Line is that of the tag, or of what stands for it.
	Line int
	// Image has no Repository if the file does not say it.
	Image image.Reference
	// Workload and Container are set in a pod template.
	Workload  cluster.Ref
	Container string
	// Namespaces are those that it is deployed to, as far as the files say.
	Namespaces []string
	// IsArtifact says that it names a chart or manifests, which no node has to run.
	IsArtifact bool
	// Unpinnable, if set, says why its empty digest must stay so.
	Unpinnable string
	// Comment and Annotation are the policies that the file gives it.
	Comment, Annotation string
	// Doubt, if set, says why it must be left alone.
	Doubt string
	// OnlyRenames says that it is a kustomization's entry with no version of its own.
	OnlyRenames bool
	// AnchorLine is set if its value is an alias, and is then the line that changes.
	AnchorLine int

	// whole holds all of the image, after prefix. Otherwise tag and digest hold its parts, and either may be nil.
	whole, tag, digest *yaml.Node
	prefix             string
	// fallbackTag is what the chart uses while tag is empty.
	fallbackTag string
	// hasTarget says that its object deploys to a namespace of its own choice, which no kustomization changes.
	hasTarget bool
	// tagTakesDigest says that the tag may be TAG@DIGEST, and bareDigest that the digest lacks its algorithm.
	tagTakesDigest, bareDigest bool
}

// IsWhole reports whether one value holds the image. Only there does a missing tag mean latest.
func (p *Place) IsWhole() bool { return p.whole != nil }

// IsOff reports whether its comment or its annotation says to leave it alone.
func (p *Place) IsOff() bool {
	return slices.ContainsFunc([]string{p.Comment, p.Annotation}, func(text string) bool {
		policy, _ := image.ParsePolicy(text)
		return policy.Kind == image.Off
	})
}

// TakesTag reports whether it has a value that can hold a tag.
func (p *Place) TakesTag() bool { return p.whole != nil || p.tag != nil }

// TakesDigest reports whether it has a value that can safely hold a digest.
func (p *Place) TakesDigest() bool { return p.whole != nil || p.digest != nil || p.tagTakesDigest }

// values returns what each of its nodes is to hold, for it to name an image.
func (p *Place) values(to image.Reference) map[*yaml.Node]string {
	if p.whole != nil {
		to.Repository = p.Image.Repository
		return map[*yaml.Node]string{p.whole: p.prefix + to.String()}
	}
	values := map[*yaml.Node]string{}
	if p.tag != nil {
		values[p.tag] = to.Tag
		if to.Digest != "" && p.tagTakesDigest && (p.digest == nil || strings.Contains(p.tag.Value, "@")) {
			values[p.tag] += "@" + to.Digest
		}
	}
	// Where the tag holds the digest, an empty value beside it stays so.
	if p.digest != nil && (textOf(p.digest) != "" || !strings.Contains(values[p.tag], "@")) {
		values[p.digest] = to.Digest
		if p.bareDigest {
			values[p.digest] = strings.TrimPrefix(to.Digest, "sha256:")
		}
	}
	return values
}

// read fills in Image from the nodes.
func (p *Place) read(repository string) {
	text := strings.TrimPrefix(textOf(p.whole), p.prefix)
	if p.whole == nil {
		text = strings.TrimSuffix(cmp.Or(repository, "unknown")+":"+cmp.Or(textOf(p.tag), p.fallbackTag), ":")
		digest := textOf(p.digest)
		if digest != "" && p.bareDigest {
			digest = "sha256:" + digest
		}
		if digest != "" && !strings.HasSuffix(text, "@"+digest) {
			text += "@" + digest
		}
		p.tagTakesDigest = p.tagTakesDigest || strings.Contains(textOf(p.tag), "@")
	}
	var err error
	if p.Image, err = image.Parse(text); err != nil {
		p.doubt("%s", err)
		p.Image, _ = image.Parse(repository)
	}
	if p.whole == nil && repository == "" {
		p.Image.Repository = ""
		p.doubt("the file does not say its repository; add the comment # kubectl-deploy: image=REPOSITORY")
	}
	if p.tag != nil && p.tag.Tag == "!!float" && strings.HasSuffix(p.tag.Value, "0") {
		p.doubt("the tag %s reads as a number, which loses its last zero; put it in quotes", p.tag.Value)
	}
}

// doubt keeps the first reason that it is given.
func (p *Place) doubt(format string, args ...any) {
	p.Doubt = cmp.Or(p.Doubt, fmt.Sprintf(format, args...))
}

const markerWord = "kubectl-deploy:"

var (
	markerForm      = regexp.MustCompile(`(?:^|\s)#.*?\bkubectl-deploy:(.*?)(?:\s#.*)?\s*$`)
	markedImageForm = regexp.MustCompile(`(?:^|\s)image=(\S+)`)
)

// add completes a place whose nodes may be aliases. A comment counts on their lines, and on those of others.
func (f *File) add(p *Place, repository string, others ...*yaml.Node) {
	nodes := []*yaml.Node{p.whole, p.tag, p.digest}
	p.whole, p.tag, p.digest = resolved(p.whole), resolved(p.tag), resolved(p.digest)
	for _, node := range slices.Concat(nodes, others, []*yaml.Node{p.whole, p.tag, p.digest}) {
		if node == nil {
			continue
		}
		p.Line = cmp.Or(p.Line, node.Line)
		f.placed.Insert(resolved(node))
		if node.Kind == yaml.AliasNode && slices.Contains(nodes, node) {
			p.AnchorLine = node.Alias.Line
		}
		policy, marked := f.marker(node.Line)
		repository = cmp.Or(repository, marked)
		if p.Comment == "" || strings.EqualFold(policy, string(image.Off)) {
			p.Comment = policy
		}
	}
	p.read(repository)
	f.Places = append(f.Places, p)
}

// marker reads a comment such as # kubectl-deploy: minor image=reg.example/app, on a line or alone above it.
func (f *File) marker(line int) (policy, repository string) {
	text := f.line(line)
	above := strings.TrimSpace(f.line(line - 1))
	if strings.HasPrefix(above, "#") && !strings.Contains(text, markerWord) {
		text = above
	}
	if len(text) > maxMarkedLine || !strings.Contains(text, markerWord) {
		return "", ""
	}
	marker := markerForm.FindStringSubmatch(text)
	if marker == nil {
		return "", ""
	}
	if named := markedImageForm.FindStringSubmatch(marker[1]); named != nil {
		repository = named[1]
	}
	return strings.TrimSpace(markedImageForm.ReplaceAllString(marker[1], "")), repository
}

// maxMarkedLine keeps a minified file from being searched whole for each of its images.
const maxMarkedLine = 4096
