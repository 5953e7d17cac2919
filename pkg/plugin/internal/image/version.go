package image

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// version is a tag read as [v]X.Y[.Z][-prerelease][-variant].
// Semantic versioning alone would call -alpine a prerelease and 12345678 a release.
type version struct {
	tag     string
	numbers [3]uint64
	// shape is the prefix and the count of numbers: v1.2 and 1.2.0 rank the same but are spelt differently.
	shape      string
	prerelease string
	variant    string
}

const prereleaseWords = "alpha|beta|rc|cr|pre|preview|dev|snapshot|nightly|canary|next|ea|milestone"

var (
	versionForm    = regexp.MustCompile(`^(v?)(\d+)\.(\d+)(?:\.(\d+))?(?:-(.+))?$`)
	prereleaseForm = regexp.MustCompile(
		`(?i)^((?:` + prereleaseWords + `)(?:[.-]?\d+)?(?:\.[0-9a-z]+)*|[abm]\d+)(?:-(.+))?$`)
)

func parseVersion(tag string) (version, bool) {
	parts := versionForm.FindStringSubmatch(tag)
	if parts == nil {
		return version{}, false
	}
	v := version{tag: tag, shape: parts[1], variant: parts[5]}
	for i, digits := range parts[2:5] {
		if digits == "" {
			continue
		}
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
	return v, true
}

func (v version) semantic() *semver.Version {
	return semver.New(v.numbers[0], v.numbers[1], v.numbers[2], v.prerelease, "")
}

func (v version) compare(other version) int {
	for i := range v.numbers {
		if order := cmp.Compare(v.numbers[i], other.numbers[i]); order != 0 {
			return order
		}
	}
	if v.prerelease == "" || other.prerelease == "" {
		return cmp.Compare(len(other.prerelease), len(v.prerelease)) // A release follows its prereleases.
	}
	return compareNaturally(v.prerelease, other.prerelease)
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
