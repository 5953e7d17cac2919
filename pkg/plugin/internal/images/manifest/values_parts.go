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
	partKeys = append([]string{"registry", "repository", "repo", "image", "name", "tag", "imageTag", "version"},
		digestKeys...)
	digestForm = regexp.MustCompile(`^@?(?:sha256:)?[0-9a-f]{64}$`)
)

// addParts adds the place of a mapping that holds an image in parts, and returns the key of its repository.
func (s valuesSearch) addParts(v values, key *yaml.Node, at string) (repositoryKey string) {
	underImageKey := key != nil && isImageKey(key.Value)
	repositoryKeys, tagKeys := []string{"repository", "image"}, []string{"tag", "imageTag"}
	if underImageKey {
		repositoryKeys, tagKeys = append(repositoryKeys, "repo", "name"), append(tagKeys, "version")
	}
	repositoryKey, repository := v.first(repositoryKeys...)
	tagKey, tag := v.first(tagKeys...)
	digestKey, digest := v.first(digestKeys...)
	name := repository.text()
	// A git repository has a tag and a sha too, and so may a mapping beside a whole image.
	notAName := strings.Contains(name, "://") || strings.ContainsAny(name[strings.LastIndex(name, "/")+1:], ":@")
	switch {
	case tag.scalar() == nil && digest.scalar() == nil, notAName, textOf(key) == "git":
		return ""
	case name == "" && (!underImageKey || tag.text()+digest.text() == ""):
		return ""
	case !underImageKey && s.inCustomResource:
		return ""
	case !underImageKey && !s.wholeImages && !strings.Contains(strings.ToLower(at), "image"):
		return ""
	}
	p := &Place{tag: tag.scalar(), digest: digest.scalar()}
	switch part, label := v.at("image").text(), v.at("name").text(); {
	case repositoryKey == "repository" && part != "" && !strings.ContainsAny(part, ":@") && part != path.Base(name):
		name = path.Join(name, part)
	case underImageKey && repositoryKey != "name" && label != "" && label != path.Base(name):
		p.doubt("the chart may add the name %s to the repository", label)
	}
	name = s.fullName(v, repositoryKey, name)
	if p.tag != nil && tag.text() == "" {
		p.fallbackTag = s.file.Chart.fallbackTag(strings.TrimPrefix(at+"."+tagKey, "."))
	}
	s.settleDigest(p, name, at, tagKey, digestKey)
	switch ingressNginx := underImageKey && repositoryKey == "image"; {
	case digest.scalar() == nil && digest.text() != "":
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
		twin.digest, twin.Unpinnable = chroot.scalar(), ""
		s.file.add(&twin, name+"-chroot", repository.scalar(), key)
	} else if v.at("chroot").text() == "true" {
		p.doubt("with chroot, the chart runs another image")
	}
	return repositoryKey
}

// settleDigest finds the form of a place's digest, and keeps one from going where it would do harm.
func (s valuesSearch) settleDigest(p *Place, repository, at, tagKey, digestKey string) {
	if p.digest == nil {
		return
	}
	held, inheritor := textOf(p.digest), s.file.inheritorOf(at, tagKey, digestKey)
	spelling := s.file.Chart.spellingOf(at, digestKey)
	if spelling == unknownSpelling && digestKey == "digest" && knownDigestUsers.MatchString(repository) {
		spelling = withAlgorithm
	}
	switch {
	case held != "" && inheritor != "":
		p.doubt("%s sets its own tag and no %s, so it runs this digest too", inheritor, digestKey)
		fallthrough
	case held != "":
		p.bareDigest = !strings.Contains(held, ":")
	case inheritor != "":
		p.digest = nil
		p.Unpinnable = inheritor + " sets its own tag and no " + digestKey + ", so it would run this digest too"
	case spelling == unknownSpelling:
		p.digest = nil
		p.Unpinnable = "the chart's templates do not show whether its " + digestKey + " is to start with sha256"
	default:
		p.bareDigest = spelling == digitsOnly
	}
}

// knownDigestUsers matches the images of charts that want a digest with its algorithm.
var knownDigestUsers = regexp.MustCompile(`(?:^|/)(?:bitnami|ingress-nginx|jetstack)/`)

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
