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
	// PassedOver is the highest tag above Tag that has the policy's numbers, and Why says what keeps it out.
	PassedOver, Why string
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
	if p.Kind == Major && oneNumberForm.MatchString(current) {
		return chooseOneNumber(current, tags), nil
	}
	var versions []version
	for _, tag := range tags {
		if v, ok := parseVersion(tag); ok {
			versions = append(versions, v)
		}
	}
	from, isVersion := startingPoint(current, versions)
	c := choosing{Policy: p, current: current, from: from, isVersion: isVersion, versions: versions}
	best, order, err := c.bestVersion()
	if p.Kind == Pattern {
		best, order, err = c.bestMatch(tags, allowDowngrade)
	}
	choice := Choice{Tag: best}
	switch {
	case err != nil:
		return Choice{}, err
	case order == 0:
		choice.Tag = current
	case order < 0 && !allowDowngrade:
		choice.Tag, choice.Lower = current, best
	}
	choice.PassedOver, choice.Why = c.passedOver(choice.Tag)
	return choice, nil
}

// oneNumberForm matches a tag such as v5 or 24-slim. More digits would be a date or a commit.
var oneNumberForm = regexp.MustCompile(`^(v?)(\d{1,3})(-[a-zA-Z].*)?$`)

// chooseOneNumber keeps to tags of the same form, since whoever names only a major version wants its patches unasked.
func chooseOneNumber(current string, tags []string) Choice {
	own, best := oneNumberForm.FindStringSubmatch(current), current
	for _, tag := range tags {
		parts := oneNumberForm.FindStringSubmatch(tag)
		if parts != nil && parts[1] == own[1] && parts[3] == own[3] && compareNaturally(tag, best) > 0 {
			best = tag
		}
	}
	return Choice{Tag: best}
}

// choosing is one call of Choose.
type choosing struct {
	Policy
	current string
	// from is the current tag if that isVersion, and otherwise the little that it says.
	from      version
	isVersion bool
	versions  []version
}

// bestVersion returns the highest admitted version and how it ranks against the current tag.
func (c choosing) bestVersion() (string, int, error) {
	if !c.isVersion && c.Kind != Semver {
		return "", 0, fmt.Errorf("%w: policy %s needs a version such as 1.2.3 to start from, and the tag is %q",
			ErrNoTag, c.Policy, c.current)
	}
	admitted := slices.DeleteFunc(slices.Clone(c.versions), func(v version) bool {
		return !v.sameFlavour(c.from) || !c.inRange(v)
	})
	if len(admitted) == 0 && c.Kind == Semver {
		return "", 0, fmt.Errorf("%w: no tag of the same variant as %q is within %s", ErrNoTag, c.current, c.argument)
	}
	if len(admitted) == 0 {
		return c.current, 0, nil
	}
	best := slices.MaxFunc(admitted, c.rank)
	if order := best.compare(c.from); order != 0 || c.isVersion {
		return best.tag, order, nil
	}
	return best.tag, 1, nil
}

func (c choosing) rank(a, b version) int {
	return cmp.Or(a.compare(b), prefer(a.shape == c.from.shape, b.shape == c.from.shape), strings.Compare(a.tag, b.tag))
}

func (c choosing) inRange(v version) bool {
	switch {
	case c.Kind == Semver:
		return c.within.Check(v.semantic())
	case c.Kind == Pattern:
		return c.pattern.MatchString(v.tag)
	case v.prerelease != "":
		return false
	case c.Kind == Patch:
		return v.numbers[0] == c.from.numbers[0] && v.numbers[1] == c.from.numbers[1]
	case c.Kind == Minor:
		return v.numbers[0] == c.from.numbers[0]
	default:
		return true
	}
}

// passedOver finds the higher tag that a user is most likely to miss: one on a newer base comes first.
func (c choosing) passedOver(chosen string) (tag, why string) {
	taken, isVersion := parseVersion(chosen)
	higher := slices.DeleteFunc(slices.Clone(c.versions), func(v version) bool {
		release := v
		release.prerelease = ""
		unsuited := !v.sameFlavour(taken) && v.prerelease == "" || v.sameFlavour(taken) && v.prerelease != ""
		return !isVersion || v.compareNumbers(taken) <= 0 || !unsuited || !c.inRange(release)
	})
	if len(higher) == 0 {
		return "", ""
	}
	best := slices.MaxFunc(higher, func(a, b version) int {
		return cmp.Or(prefer(a.prerelease == "", b.prerelease == ""),
			prefer(a.family() == taken.family(), b.family() == taken.family()), c.rank(a, b))
	})
	switch {
	case best.prerelease != "":
		return best.tag, "it is a prerelease"
	case best.family() == taken.family() && taken.family() != "":
		return best.tag, "it is built on another base"
	default:
		return best.tag, "it is another variant"
	}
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
