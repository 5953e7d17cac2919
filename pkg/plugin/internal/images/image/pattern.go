package image

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// match is a tag that a pattern accepts.
type match struct {
	tag string
	// keys are the first group, and then the later ones that hold a number.
	keys []string
	// whole is set when the match runs to the end of the tag.
	whole bool
	// numbersOnly is set when it stops before any suffix.
	numbersOnly bool
}

var (
	numberForm      = regexp.MustCompile(`^\d[\d.]*$`)
	numbersOnlyForm = regexp.MustCompile(`^v?[\d.]+$`)
)

func (p Policy) match(tag string) (match, bool) {
	at := p.pattern.FindStringSubmatchIndex(tag)
	if at == nil {
		return match{}, false
	}
	m := match{tag: tag, whole: at[1] == len(tag), numbersOnly: numbersOnlyForm.MatchString(tag[:at[1]])}
	for i := 2; i < len(at); i += 2 {
		key := tag[max(at[i], 0):max(at[i+1], 0)]
		if i > 2 && !numberForm.MatchString(key) {
			key = ""
		}
		m.keys = append(m.keys, key)
	}
	if len(m.keys) == 0 {
		m.keys = []string{tag}
	}
	return m, true
}

func (m match) compare(other match) int {
	return slices.CompareFunc(m.keys, other.keys, compareKeys)
}

// compareKeys puts a release after its prereleases, although their text is longer.
func compareKeys(a, b string) int {
	left, leftIsVersion := parseVersion(a)
	right, rightIsVersion := parseVersion(b)
	if leftIsVersion && rightIsVersion && left.compareNumbers(right) == 0 && left.prerelease != right.prerelease {
		return left.compare(right)
	}
	return compareNaturally(a, b)
}

// bestMatch returns the match with the highest keys and how it ranks against the current tag.
func (c choosing) bestMatch(tags []string, allowDowngrade bool) (string, int, error) {
	from, currentMatches := c.match(c.current)
	var matches []match
	for _, tag := range tags {
		switch m, ok := c.match(tag); {
		case !ok || !c.sameFamily(tag):
		case currentMatches && !c.sameSuffix(from, m):
		case !currentMatches && m.numbersOnly && !m.whole && !c.keepsSuffix(tag):
		default:
			matches = append(matches, m)
		}
	}
	if len(matches) == 0 {
		return "", 0, fmt.Errorf("%w: no tag of the same variant as %q matches %s", ErrNoTag, c.current, c.Policy)
	}
	best := slices.MaxFunc(matches, func(a, b match) int {
		return cmp.Or(
			prefer(allowDowngrade || !c.isBelow(a.tag), allowDowngrade || !c.isBelow(b.tag)),
			a.compare(b),
			prefer(a.whole, b.whole),
			compareNaturally(a.tag, b.tag),
			strings.Compare(a.tag, b.tag),
		)
	})
	switch {
	case currentMatches && best.compare(from) <= 0:
		return best.tag, best.compare(from), nil
	case c.isBelow(best.tag):
		return best.tag, -1, nil
	default:
		return best.tag, 1, nil
	}
}

// isBelow catches the later build of an earlier version, which a pattern's keys may rank higher.
func (c choosing) isBelow(tag string) bool {
	v, isVersion := startingPoint(tag, nil)
	if !isVersion && !majorOnlyForm.MatchString(tag) {
		return false
	}
	_, currentMatches := c.match(c.current)
	if !isVersion && c.isVersion {
		// A move from 1.4.0 to 1 would forget the 4, and so let the next one go down to 1.3.9.
		forgets := currentMatches && v.numbers[0] == c.from.numbers[0]
		return forgets || v.numbers[0] < c.from.numbers[0]
	}
	if c.isVersion && !currentMatches {
		return v.compare(c.from) < 0
	}
	v.builds = c.from.builds // The pattern's keys order those.
	return v.compare(c.from) < 0
}

// sameFamily holds every pattern to the current flavour, wherever a tag shows one.
func (c choosing) sameFamily(tag string) bool {
	v, isVersion := startingPoint(tag, nil)
	showsFlavour := isVersion || majorOnlyForm.MatchString(tag)
	if _, currentMatches := c.match(c.current); !showsFlavour {
		return !c.isVersion || !currentMatches
	}
	// A tag such as latest leaves the flavour to the pattern.
	unsaid := !c.isVersion && !majorOnlyForm.MatchString(c.current) && c.from.variant == ""
	return unsaid || v.family() == c.from.family()
}

// sameSuffix keeps an open-ended pattern from moving to a suffix that it says nothing about.
func (c choosing) sameSuffix(from, to match) bool {
	if !from.whole {
		return c.keepsSuffix(to.tag)
	}
	numbers, _, _ := strings.Cut(from.tag, "-")
	withSuffix, _ := c.match(numbers + "-anything")
	return to.whole && (!IsNumbered(c.current) || !withSuffix.whole || !c.entersPrerelease(to.tag))
}

func (c choosing) keepsSuffix(tag string) bool {
	v, _ := parseVersion(tag)
	return !c.isVersion || c.from.sameFlavour(v) && !c.entersPrerelease(tag)
}

func (c choosing) entersPrerelease(tag string) bool {
	v, _ := startingPoint(tag, nil)
	return v.prerelease != "" && c.from.prerelease == ""
}
