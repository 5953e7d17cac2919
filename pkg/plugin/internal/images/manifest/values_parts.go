package manifest

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

var (
	digestKeys = []string{"digest", "sha", "sha256", "imageDigest", "imageSha"}
	// partKeys are those under which charts keep the parts of an image.
	partKeys = append([]string{"registry", "repository", "image", "name", "tag", "imageTag", "version"},
		digestKeys...)
	digestForm = regexp.MustCompile(`^@?(?:sha256:)?[0-9a-f]{64}$`)
)

// addParts adds the place of a mapping that holds an image in parts, and returns the key of its repository.
func (s valuesSearch) addParts(v values, key *yaml.Node, at string) (repositoryKey string) {
	underImageKey := key != nil && isImageKey(key.Value)
	repositoryKeys, tagKeys := []string{"repository", "image"}, []string{"tag", "imageTag"}
	if underImageKey {
		repositoryKeys, tagKeys = append(repositoryKeys, "name"), append(tagKeys, "version")
	}
	repositoryKey, repository := v.first(repositoryKeys...)
	_, tag := v.first(tagKeys...)
	digestKey, digest := v.first(digestKeys...)
	name := repository.text()
	// A git repository has a tag and a sha too, and so may a mapping beside a whole image.
	notAName := strings.Contains(name, "://") || strings.ContainsAny(name[strings.LastIndex(name, "/")+1:], ":@")
	switch {
	case tag.scalar() == nil && digest.scalar() == nil, notAName, textOf(key) == "git":
		return ""
	case name == "" && (!underImageKey || tag.text()+digest.text() == ""):
		return ""
	case !underImageKey && !s.wholeImages && !strings.Contains(strings.ToLower(at), "image"):
		return ""
	}
	p := &Place{tag: tag.scalar(), digest: digest.scalar()}
	p.bareDigest = strings.Contains(strings.ToLower(digestKey), "sha") && !strings.Contains(digest.text(), ":")
	name = s.fullName(v, repositoryKey, name)
	switch ingressNginx := underImageKey && repositoryKey == "image"; {
	case p.digest == nil && digest.text() != "":
		p.doubt("the chart's own values have a digest, which would stay; set %s.%s here too", at, digestKey)
	case !digest.exists() && (ingressNginx || strings.Contains(name, "ingress-nginx/")) && !s.file.InChart:
		p.doubt("this chart may preset a digest, which would stay; set %s.digest here too", at)
	case ingressNginx && (image.Reference{Repository: name}).IsShort():
		p.doubt("the file does not say which registry %s is in", name)
	case v.at("distroless").text() == "true":
		p.doubt("with distroless, the chart adds to the tag")
	}
	s.doubtOverrides(p, at)
	doubtOtherDigests(p, v, digestKey)
	twin := *p
	s.file.add(p, name, repository.scalar(), key)
	// ingress-nginx has a second image under the same tag, so that the tag moves for both or for neither.
	if chroot := v.at("digestChroot"); chroot.text() != "" && chroot.scalar() != nil {
		twin.digest = chroot.scalar()
		s.file.add(&twin, name+"-chroot", repository.scalar(), key)
	} else if v.at("chroot").text() == "true" {
		p.doubt("with chroot, the chart runs another image")
	}
	return repositoryKey
}

// doubtOtherDigests catches a digest under a key that no chart known here uses.
func doubtOtherDigests(p *Place, v values, digestKey string) {
	for _, layer := range slices.Concat(v.own, v.defaults) {
		for key := range fields(layer) {
			name := strings.ToLower(key.Value)
			named := strings.Contains(name, "digest") || strings.Contains(name, "sha") || strings.Contains(name, "hash")
			known := key.Value == digestKey || key.Value == "digestChroot"
			if named && !known && digestForm.MatchString(v.at(key.Value).text()) {
				p.doubt("the %s beside it would stay", key.Value)
			}
		}
	}
}

// fullName puts before a repository what the chart does.
func (s valuesSearch) fullName(v values, repositoryKey, name string) string {
	if name == "" {
		return ""
	}
	if repositoryKey == "name" && s.root.at("imageRegistry").text() != "" {
		return path.Join(s.root.at("imageRegistry").text(), s.root.at("imageNamespace").text(), name)
	}
	own := v.at("registry")
	if !own.exists() && !(image.Reference{Repository: name}).IsShort() {
		return name
	}
	global := s.root.at("global")
	host := cmp.Or(global.at("imageRegistry").text(), own.text(), global.at("image", "registry").text())
	return strings.TrimPrefix(strings.TrimSuffix(host, "/")+"/"+name, "/")
}
