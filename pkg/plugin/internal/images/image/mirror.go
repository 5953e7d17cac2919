package image

import (
	"fmt"
	"path"
	"strings"
)

// DockerHub is the host of a name that spells out none.
const DockerHub = "docker.io"

// Mirrors maps a host, or a path under one, to where its images are looked up.
type Mirrors map[string]string

// ParseMirrors reads values of the form FROM=TO, where each side is HOST[:PORT][/PATH].
func ParseMirrors(values []string) (Mirrors, error) {
	mirrors := Mirrors{}
	for _, value := range values {
		left, right, _ := strings.Cut(value, "=")
		from, fromValid := parsePrefix(left)
		to, toValid := parsePrefix(right)
		if !fromValid || !toValid {
			return nil, fmt.Errorf(
				"%q is not FROM=TO with HOST[:PORT][/PATH] on each side, as in docker.io=mirror.example.com/hub", value)
		}
		if earlier, given := mirrors[from]; given && earlier != to {
			return nil, fmt.Errorf("%s has two mirrors, %s and %s", from, earlier, to)
		}
		mirrors[from] = to
	}
	return mirrors, nil
}

func parsePrefix(text string) (prefix string, valid bool) {
	text = strings.TrimSuffix(text, "/")
	host, rest, _ := strings.Cut(text, "/")
	below := Reference{Repository: text + "/image"}
	valid = isHost(host) && hostForm.MatchString(host) && repositoryForm.MatchString(below.Repository)
	return path.Join(below.Host(), rest), valid
}

// Locate returns where ref is looked up, and whether that is at a mirror. The longest FROM wins.
func (m Mirrors) Locate(ref Reference) (located Reference, mirrored bool) {
	full := ref.FullName()
	for from := full; from != "." && from != "/"; from = path.Dir(from) {
		to, found := m[from]
		if !found {
			continue
		}
		ref.Repository = to + strings.TrimPrefix(full, from)
		if !strings.Contains(ref.Repository, "/") {
			ref.Repository += "/" + path.Base(full) // A host alone would be read as a name on Docker Hub.
		}
		return ref, true
	}
	return ref, false
}

// FullName returns the repository with all that a short name leaves out.
func (r Reference) FullName() string {
	rest := r.Repository
	if !r.IsShort() {
		_, rest, _ = strings.Cut(rest, "/")
	}
	if r.Host() == DockerHub && !strings.Contains(rest, "/") {
		rest = "library/" + rest
	}
	return r.Host() + "/" + rest
}
