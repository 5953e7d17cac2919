package image

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// version is a tag read as [prefix-][v]X.Y[.Z...][_build][-prerelease][-variant][-build].
// Semantic versioning alone would call -alpine a prerelease and 12345678 a release.
type version struct {
	tag     string
	numbers [maxNumbers]uint64
	// shape is the v and the count of numbers: v1.2 and 1.2.0 rank the same but are spelt differently.
	shape      string
	prerelease string
	// builds order the tags of one release, as the 13 in 21.0.2_13 and the 24 in 3.4.6-debian-9-r24 do.
	builds string
	// prefix and variant make the flavour. In the variant, a # stands for each build number.
	prefix, variant string
}

const (
	maxNumbers = 5
	// Without a number, dev is the variant of a hardened image that has a shell.
	prereleaseWords = `alpha|beta|rc|cr|pre|preview|dev[.-]?\d+|snapshot|nightly|canary|next|ea|milestone`
	// buildWords come before a number that counts builds. Any other, as in ubi8 or alpine3.19, is part of a name.
	buildWords = `r|rev|p|patch|build|ls|k3s|k0s|rke2r|ce|ee|gke|eks|eksbuild|post`
)

var (
	versionForm = regexp.MustCompile(
		`^((?:[a-zA-Z][a-zA-Z0-9]*[-_])*)(v?)(\d+(?:\.\d+){0,4})(?:_(\d+))?(?:[-._](.+)|([a-zA-Z].*))?$`)
	prereleaseForm = regexp.MustCompile(
		`(?i)^((?:` + prereleaseWords + `)(?:[.-]?\d+)?(?:\.[0-9a-z]+)*|[abm]\d+)(?:-(.+))?$`)
	buildForm = regexp.MustCompile(`^((?:` + buildWords + `)\.?)?(\d+)$`)
)

func parseVersion(tag string) (version, bool) {
	parts := versionForm.FindStringSubmatch(tag)
	if parts == nil || !strings.Contains(parts[3], ".") && parts[4] == "" {
		return version{}, false
	}
	v := version{tag: tag, prefix: parts[1], shape: parts[2], builds: parts[4], variant: parts[5] + parts[6]}
	for i, digits := range strings.Split(parts[3], ".") {
		number, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return version{}, false
		}
		v.numbers[i] = number
		v.shape += "N"
	}
	if suffix := prereleaseForm.FindStringSubmatch(v.variant); suffix != nil {
		v.prerelease = suffix[1]
		v.variant = suffix[2]
	}
	v.takeOutBuilds()
	return v, true
}

// takeOutBuilds takes a number without a word only at the start. Later it is a base's version, as in debian-9.
func (v *version) takeOutBuilds() {
	words := strings.Split(v.variant, "-")
	for i, word := range words {
		if build := buildForm.FindStringSubmatch(word); build != nil && (build[1] != "" || i == 0) {
			words[i] = build[1] + "#"
			v.builds += "." + build[2]
		}
	}
	v.variant = strings.Join(words, "-")
}

// IsVersion reports whether a tag is one that patch, minor and major can start from.
func IsVersion(tag string) bool {
	_, isVersion := parseVersion(tag)
	return isVersion
}

// IsNumbered also takes a major version alone, such as 16-alpine. Other tags can be newer than either.
func IsNumbered(tag string) bool { return IsVersion(tag) || majorOnlyForm.MatchString(tag) }

// buildNumberForm is too short for a commit's hash.
var buildNumberForm = regexp.MustCompile(`^v?\d{1,6}$`)

// IsLower reports whether two tags are versions of one flavour, or numbers of builds, and the first is the lower.
func IsLower(tag, than string) bool {
	if buildNumberForm.MatchString(tag) && buildNumberForm.MatchString(than) {
		tag, than = tag+".0", than+".0"
	}
	one, isVersion := parseVersion(tag)
	other, isOtherVersion := parseVersion(than)
	return isVersion && isOtherVersion && one.sameFlavour(other) && one.compare(other) < 0
}

func (v version) sameFlavour(other version) bool {
	return v.prefix == other.prefix && v.variant == other.variant
}

var (
	buildSpecific = regexp.MustCompile(`\b(?:` + buildWords + `)\.?#|\bg?[0-9a-f]{6,}\b|[^a-zA-Z]`)
	armForm       = regexp.MustCompile(`arm(?:\d+)?(?:v\d)?`)
)

// family is the flavour without the commits and numbers that differ from build to build, or from base to base.
func (v version) family() string {
	flavour := v.prefix + " " + v.variant
	return buildSpecific.ReplaceAllString(flavour, "") + armForm.FindString(flavour)
}

// semantic leaves out what follows the third number, which a range cannot say.
func (v version) semantic() *semver.Version {
	return semver.New(v.numbers[0], v.numbers[1], v.numbers[2], v.prerelease, "")
}

func (v version) compareNumbers(other version) int {
	return slices.Compare(v.numbers[:], other.numbers[:])
}

func (v version) compare(other version) int {
	prereleases := compareNaturally(v.prerelease, other.prerelease)
	if v.prerelease == "" || other.prerelease == "" {
		prereleases = -prereleases // A release follows its prereleases.
	}
	return cmp.Or(v.compareNumbers(other), prereleases, compareNaturally(v.builds, other.builds))
}

var majorOnlyForm = regexp.MustCompile(`^(v?\d{1,3})(?:u\d+(?:-b\d+)?)?(-.+)?$`)

// startingPoint reads what it can from any tag. One such as 16-alpine, stable-alpine or alpine
// is no version, but has a variant, and perhaps a major version.
func startingPoint(tag string, known []version) (from version, isVersion bool) {
	from, isVersion = parseVersion(tag)
	if isVersion && from.prefix == "" {
		return from, true
	}
	if parts := majorOnlyForm.FindStringSubmatch(tag); parts != nil {
		from, _ = parseVersion(parts[1] + ".0.0" + parts[2])
		return from, false
	}
	moving := version{shape: "NNN"}
	for _, v := range known {
		if len(v.variant) > len(moving.variant) && strings.HasSuffix("-"+tag, "-"+v.variant) {
			moving.variant = v.variant
		}
	}
	// In lts-ubuntu-22.04 the number belongs to the variant.
	if isVersion && len(moving.variant) <= len(from.variant) {
		return from, true
	}
	// Some publishers put the flavour first, so that alpine goes with alpine-v16.9.0.
	for _, v := range known {
		if moving.variant == "" && len(v.prefix) > len(moving.prefix) && strings.HasPrefix(tag+"-", v.prefix) {
			moving.prefix = v.prefix
		}
	}
	if moving.prefix != "" {
		return moving, false
	}
	if _, rest, _ := strings.Cut(tag, "-"); moving.variant == "" && buildSpecific.ReplaceAllString(rest, "") != "" {
		moving.variant = rest
	}
	return moving, false
}

// compareNaturally orders text with runs of digits as numbers of any length, so that rc10 follows rc9.
func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		left := leadingRun(a)
		right := leadingRun(b)
		a = a[len(left):]
		b = b[len(right):]
		order := 0
		if isDigit(left[0]) && isDigit(right[0]) {
			left = strings.TrimLeft(left, "0")
			right = strings.TrimLeft(right, "0")
			order = cmp.Compare(len(left), len(right))
		}
		order = cmp.Or(order, strings.Compare(left, right))
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// leadingRun returns the digits at the start of text, or else its first byte.
func leadingRun(text string) string {
	end := 1
	for isDigit(text[0]) && end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[:end]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
