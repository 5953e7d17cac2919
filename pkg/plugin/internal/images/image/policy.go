package image

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// PolicyKind is the first word of a policy.
type PolicyKind string

// The kinds of policy.
const (
	Digest  PolicyKind = "digest"
	Patch   PolicyKind = "patch"
	Minor   PolicyKind = "minor"
	Major   PolicyKind = "major"
	Semver  PolicyKind = "semver"
	Pattern PolicyKind = "pattern"
	Off     PolicyKind = "off"
)

// PolicyForms lists what ParsePolicy accepts.
const PolicyForms = "digest, patch, minor, major, semver:RANGE, pattern:REGEX or off"

// Policy says which tag a container follows.
type Policy struct {
	Kind     PolicyKind
	argument string
	within   *semver.Constraints
	pattern  *regexp.Regexp
}

// ParsePolicy reads a policy from an annotation or from --track.
func ParsePolicy(text string) (Policy, error) {
	kind, argument, hasArgument := strings.Cut(strings.TrimSpace(text), ":")
	policy := Policy{Kind: PolicyKind(strings.ToLower(strings.TrimSpace(kind))), argument: strings.TrimSpace(argument)}
	var err error
	switch {
	case !hasArgument && slices.Contains([]PolicyKind{Digest, Off, Patch, Minor, Major}, policy.Kind):
	case policy.Kind == Semver && policy.argument != "":
		policy.within, err = semver.NewConstraint(policy.argument)
	case policy.Kind == Pattern && policy.argument != "":
		policy.pattern, err = regexp.Compile(policy.argument)
	default:
		err = fmt.Errorf("use %s", PolicyForms)
	}
	if err != nil {
		return Policy{}, fmt.Errorf("invalid policy %q: %w", text, err)
	}
	return policy, nil
}

// String returns the policy as it is written.
func (p Policy) String() string {
	if p.argument == "" {
		return string(p.Kind)
	}
	return string(p.Kind) + ":" + p.argument
}

// ChoosesTag reports whether the policy needs the repository's tags.
func (p Policy) ChoosesTag() bool { return p.Kind != Digest && p.Kind != Off }

// StartsFrom reports whether a tag is one of those that the policy ranks.
func (p Policy) StartsFrom(tag string) bool {
	if p.Kind == Pattern {
		return p.pattern.MatchString(tag)
	}
	return !p.ChoosesTag() || IsVersion(tag) || p.Kind == Major && oneNumberForm.MatchString(tag)
}
