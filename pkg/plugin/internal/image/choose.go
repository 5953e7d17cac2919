package image

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ErrNoTag means that a policy cannot name a tag for a container.
var ErrNoTag = errors.New("no tag to follow")

// Choice is the tag that a policy chooses.
type Choice struct {
	Tag string
	// Lower is the policy's best tag, when it was passed over for being below the current one.
	Lower string
}

// signatureForm matches the tags under which signatures, attestations and other referrers are kept.
var signatureForm = regexp.MustCompile(`^sha(256|512)-[0-9a-f]{64}|\.(sig|att|sbom)$`)

// Choose returns the tag that a container now on current should follow. The order of tags never matters.
func (p Policy) Choose(current string, tags []string, allowDowngrade bool) (Choice, error) {
	if !p.ChoosesTag() {
		return Choice{Tag: current}, nil
	}
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		return !tagForm.MatchString(tag) || signatureForm.MatchString(tag)
	})
	rank := p.bestVersion
	if p.Kind == Pattern {
		rank = p.bestMatch
	}
	best, order, err := rank(current, tags)
	switch {
	case err != nil:
		return Choice{}, err
	case order == 0:
		return Choice{Tag: current}, nil
	case order < 0 && !allowDowngrade:
		return Choice{Tag: current, Lower: best}, nil
	default:
		return Choice{Tag: best}, nil
	}
}

// bestVersion returns the highest admitted version and how it ranks against the current tag.
func (p Policy) bestVersion(current string, tags []string) (string, int, error) {
	from, isVersion := parseVersion(current)
	if !isVersion && p.Kind != Semver {
		return "", 0, fmt.Errorf("%w: policy %s needs a version such as 1.2.3 to start from, and the tag is %q",
			ErrNoTag, p, current)
	}
	var versions []version
	for _, tag := range tags {
		if v, ok := parseVersion(tag); ok {
			versions = append(versions, v)
		}
	}
	if !isVersion {
		from = movingTag(current, versions)
	}
	versions = slices.DeleteFunc(versions, func(v version) bool { return !p.admits(from, v) })
	if len(versions) == 0 && p.Kind == Semver {
		return "", 0, fmt.Errorf("%w: no tag of the same variant as %q is within %s", ErrNoTag, current, p.argument)
	}
	if len(versions) == 0 {
		return current, 0, nil
	}
	best := slices.MaxFunc(versions, func(a, b version) int {
		return cmp.Or(
			a.compare(b),
			prefer(a.shape == from.shape, b.shape == from.shape),
			strings.Compare(a.tag, b.tag),
		)
	})
	if order := best.compare(from); order != 0 || isVersion {
		return best.tag, order, nil
	}
	return best.tag, 1, nil
}

var majorOnlyForm = regexp.MustCompile(`^(v?\d{1,3})(-.+)?$`)

// movingTag reads what it can from a tag such as 16-alpine, stable-alpine or alpine:
// a variant, perhaps a major version.
func movingTag(tag string, known []version) version {
	if parts := majorOnlyForm.FindStringSubmatch(tag); parts != nil {
		from, _ := parseVersion(parts[1] + ".0.0" + parts[2])
		return from
	}
	from := version{shape: "NNN"}
	for _, v := range known {
		if len(v.variant) > len(from.variant) && strings.HasSuffix("-"+tag, "-"+v.variant) {
			from.variant = v.variant
		}
	}
	return from
}

func (p Policy) admits(from, v version) bool {
	switch {
	case v.variant != from.variant:
		return false
	case p.Kind == Semver:
		return p.within.Check(v.semantic())
	case v.prerelease != "":
		return false
	case p.Kind == Patch:
		return v.numbers[0] == from.numbers[0] && v.numbers[1] == from.numbers[1]
	case p.Kind == Minor:
		return v.numbers[0] == from.numbers[0]
	default:
		return true
	}
}

// match is a tag that a pattern accepts.
type match struct {
	tag, key string
	// whole is set when the match runs to the end of the tag.
	whole bool
}

func (p Policy) match(tag string) (match, bool) {
	at := p.pattern.FindStringSubmatchIndex(tag)
	if at == nil {
		return match{}, false
	}
	m := match{tag: tag, key: tag, whole: at[1] == len(tag)}
	if len(at) > 2 {
		m.key = tag[max(at[2], 0):max(at[3], 0)]
	}
	return m, true
}

// bestMatch returns the match with the highest key and how it ranks against the current tag.
func (p Policy) bestMatch(current string, tags []string) (string, int, error) {
	from, currentMatches := p.match(current)
	var matches []match
	for _, tag := range tags {
		if m, ok := p.match(tag); ok && (!currentMatches || p.sameVariant(from, m)) {
			matches = append(matches, m)
		}
	}
	if len(matches) == 0 {
		return "", 0, fmt.Errorf("%w: no tag matches %s", ErrNoTag, p)
	}
	best := slices.MaxFunc(matches, func(a, b match) int {
		return cmp.Or(
			compareNaturally(a.key, b.key),
			prefer(a.whole, b.whole),
			prefer(variantName(a.tag) == variantName(current), variantName(b.tag) == variantName(current)),
			compareNaturally(a.tag, b.tag),
			strings.Compare(a.tag, b.tag),
		)
	})
	if currentMatches {
		return best.tag, compareNaturally(best.key, from.key), nil
	}
	was, wasVersion := parseVersion(current)
	if now, isVersion := parseVersion(best.tag); wasVersion && isVersion && now.compare(was) < 0 {
		return best.tag, -1, nil
	}
	return best.tag, 1, nil
}

// sameVariant keeps an open-ended pattern from moving to a suffix that it says nothing about.
func (p Policy) sameVariant(from, to match) bool {
	was, isVersion := parseVersion(from.tag)
	now, _ := parseVersion(to.tag)
	released := now.prerelease == "" || was.prerelease != ""
	if !from.whole {
		return !isVersion || was.variant == now.variant && released
	}
	numbers, _, _ := strings.Cut(from.tag, "-")
	withSuffix, _ := p.match(numbers + "-anything")
	return to.whole && (!isVersion || !withSuffix.whole || variantName(from.tag) == variantName(to.tag) && released)
}

var buildSpecific = regexp.MustCompile(`\bg?[0-9a-f]{6,}\b|[^a-zA-Z]`)

// variantName returns a version's variant without the commits and numbers that differ from build to build.
func variantName(tag string) string {
	v, _ := parseVersion(tag)
	return buildSpecific.ReplaceAllString(v.variant, "")
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}
