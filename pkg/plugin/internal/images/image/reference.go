// Package image knows image references, tracking policies and OpenShift's image streams. It does no I/O.
package image

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// Reference is an image name, split but still in the user's spelling.
type Reference struct {
	Repository, Tag, Digest string
}

const (
	hostPattern = `(?:[a-zA-Z0-9][a-zA-Z0-9.-]*|\[[0-9a-fA-F:]+\])(?::[0-9]+)?`
	pathPattern = `[a-z0-9]+(?:(?:[./]|__?|-+)[a-z0-9]+)*`
)

// go-containerregistry's pkg/name checks only the characters, so it accepts host/../app, which a kubelet refuses.
var (
	repositoryForm = regexp.MustCompile(`^(` + hostPattern + `/)?` + pathPattern + `$`)
	hostForm       = regexp.MustCompile(`^` + hostPattern + `$`)
	tagForm        = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
)

var digestLengths = map[string]int{"sha256": 64, "sha512": 128}

// isDigest uses no regular expression, as a large run checks thousands of digests.
func isDigest(text string) bool {
	algorithm, digits, _ := strings.Cut(text, ":")
	return digits != "" && len(digits) == digestLengths[algorithm] && strings.Trim(digits, "0123456789abcdef") == ""
}

// Parse reads REPOSITORY[:TAG][@DIGEST].
// pkg/name cannot do this: it rewrites nginx as index.docker.io/library/nginx, and drops a tag before a digest.
func Parse(text string) (Reference, error) {
	name, digest, pinned := strings.Cut(text, "@")
	ref := Reference{Repository: name, Digest: digest}
	colon := strings.LastIndex(name, ":")
	tagged := colon > strings.LastIndex(name, "/")
	if tagged {
		ref.Repository = name[:colon]
		ref.Tag = name[colon+1:]
	}
	valid := repositoryForm.MatchString(ref.Repository) &&
		(!tagged || tagForm.MatchString(ref.Tag)) &&
		(!pinned || isDigest(digest))
	if !valid {
		return Reference{}, fmt.Errorf("%q is not a valid image reference", text)
	}
	return ref, nil
}

// String returns the reference as it is written in a pod.
func (r Reference) String() string {
	text := r.Repository
	if r.Tag != "" {
		text += ":" + r.Tag
	}
	if r.Digest != "" {
		text += "@" + r.Digest
	}
	return text
}

// ShortName leaves out an image's registry and path, and its digest where it has a tag.
func ShortName(text string) string {
	ref, err := Parse(text)
	if err != nil {
		return text
	}
	ref.Repository = path.Base(ref.Repository)
	if ref.Tag != "" {
		ref.Digest = ""
	}
	return ref.String()
}

// Host returns the registry that the reference names. Docker Hub is docker.io.
// pkg/name would call that index.docker.io, keep a host's capitals, and fail on some references that Parse accepts.
func (r Reference) Host() string {
	host, _, _ := strings.Cut(strings.ToLower(r.Repository), "/")
	if r.IsShort() || host == "index.docker.io" {
		return DockerHub
	}
	return host
}

// IsShort reports whether the reference leaves out its registry.
func (r Reference) IsShort() bool {
	first, _, hasPath := strings.Cut(r.Repository, "/")
	return !hasPath || !isHost(first)
}

// isHost tells a registry from the first part of a path.
func isHost(text string) bool {
	return strings.EqualFold(text, "localhost") || strings.ContainsAny(text, ".:")
}

// FollowedTag returns the tag that the reference follows: its own, latest if it has
// neither tag nor digest, and none if it has only a digest.
func (r Reference) FollowedTag() string {
	if r.Tag == "" && r.Digest == "" {
		return "latest"
	}
	return r.Tag
}

// Pinned returns the reference with its followed tag spelt out, and the given digest.
func (r Reference) Pinned(digest string) Reference {
	return Reference{Repository: r.Repository, Tag: r.FollowedTag(), Digest: digest}
}

// DigestOf returns the manifest digest in an image name or in a pod's imageID, or "" if there is none.
// A bare sha256:... names the image's configuration, which no tag can be compared with.
func DigestOf(text string) string {
	if _, digest, _ := strings.Cut(text, "@"); isDigest(digest) {
		return digest
	}
	return ""
}

// Same reports whether two image names mean the same content: by digest where both have one.
func Same(a, b string) bool {
	return a == b || DigestOf(a) != "" && DigestOf(a) == DigestOf(b)
}

// SameRepository reports whether two references name one repository, however each spells it.
func (r Reference) SameRepository(other Reference) bool {
	ours, ourErr := name.NewRepository(r.Repository)
	theirs, theirErr := name.NewRepository(other.Repository)
	return ourErr == nil && theirErr == nil && ours.Name() == theirs.Name()
}

// Among reports whether any of the images is the Same as one.
func Among(images []string, one string) bool {
	return slices.ContainsFunc(images, func(other string) bool { return Same(one, other) })
}
