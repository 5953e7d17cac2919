package image

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

func TestChoose(t *testing.T) {
	signature := "sha256-" + strings.Repeat("9", 64)
	for _, c := range []struct{ name, policy, current, tags, want, lower string }{
		{name: "digest ignores other tags", policy: "digest", current: "1.0.0", tags: "2.0.0", want: "1.0.0"},
		{name: "patch", policy: "patch", current: "1.2.3", tags: "1.2.3 1.2.10 1.2.9 1.3.0", want: "1.2.10"},
		{name: "minor", policy: "minor", current: "v1.2.3", tags: "v1.3.0 v1.10.1 v2.0.0", want: "v1.10.1"},
		{name: "major", policy: "major", current: "1.2.3", tags: "2.0.0 10.0.0", want: "10.0.0"},
		{
			name:    "a commit of digits is no version",
			policy:  "semver:>=1.0.0",
			current: "1.2.3",
			tags:    "1.2.3 12345678",
			want:    "1.2.3",
		},
		{name: "a plain build stays plain", policy: "minor", current: "1.0", tags: "1.1 1.1-jmx 1.2-jmx", want: "1.1"},
		{name: "a variant stays itself", policy: "minor", current: "1.0-jmx", tags: "1.1 1.2 1.1-jmx", want: "1.1-jmx"},
		{
			name:    "a sidecar does not go down",
			policy:  "major",
			current: "7.9.1-1-ubi8",
			tags:    "3.0.0 7.9.1-1-ubi8",
			want:    "7.9.1-1-ubi8",
		},
		{
			name:    "a variant that starts like a prerelease",
			policy:  "patch",
			current: "1.0.0-devel",
			tags:    "1.0.1 1.0.2-devel",
			want:    "1.0.2-devel",
		},
		{
			name:    "prereleases are skipped",
			policy:  "major",
			current: "1.0.0",
			tags:    "1.0.1 2.0.0-rc1 2.0.0-beta.2 2.0.0-SNAPSHOT",
			want:    "1.0.1",
		},
		{
			name:    "unless the range asks",
			policy:  "semver:>=1.0.0-0",
			current: "1.0.0",
			tags:    "2.0.0-rc9 2.0.0-rc10 3.0.0-alpine",
			want:    "2.0.0-rc10",
		},
		{
			name:    "a prerelease of a variant",
			policy:  "semver:>=1.0.0-0",
			current: "1.0.0-alpine",
			tags:    "2.0.0-rc.1-alpine 2.0.0",
			want:    "2.0.0-rc.1-alpine",
		},
		{
			name:    "a prerelease moves to its release",
			policy:  "patch",
			current: "2.0.0-rc1",
			tags:    "2.0.0-rc2 2.0.0",
			want:    "2.0.0",
		},
		{name: "a tie keeps the spelling", policy: "minor", current: "1.1.0", tags: "1.2 v1.2.0 1.2.0", want: "1.2.0"},
		{name: "an equal version is no move", policy: "minor", current: "1.2", tags: "1.2.0 v1.2", want: "1.2"},
		{
			name:    "no way down",
			policy:  "semver:~1.0",
			current: "2.0.0",
			tags:    "1.0.5 2.0.0",
			want:    "2.0.0",
			lower:   "1.0.5",
		},
		{name: "from latest", policy: "semver:^1", current: "latest", tags: "1.4.0 1.5.0-alpine 2.0.0", want: "1.4.0"},
		{
			name:    "from a variant's moving tag",
			policy:  "semver:^1",
			current: "stable-alpine",
			tags:    "1.6.0 1.5.0-alpine",
			want:    "1.5.0-alpine",
		},
		{
			name:    "from a major version",
			policy:  "semver:^15",
			current: "16-alpine",
			tags:    "15.8-alpine",
			want:    "16-alpine",
			lower:   "15.8-alpine",
		},
		{
			name:    "pattern orders numbers",
			policy:  `pattern:^main-\w+-(\d+)$`,
			current: "main-ff-9",
			tags:    "main-ff-9 main-aa-10 pr-aa-11",
			want:    "main-aa-10",
		},
		{
			name:    "pattern past 64 bits",
			policy:  `pattern:^(\d+)$`,
			current: "1",
			tags:    "99999999999999999999 100000000000000000000",
			want:    "100000000000000000000",
		},
		{
			name:    "pattern without a group",
			policy:  "pattern:^2026",
			current: "2026-1-9",
			tags:    "2026-1-10 2026-1-9",
			want:    "2026-1-10",
		},
		{
			name:    "an open pattern gains no suffix",
			policy:  `pattern:^(\d+\.\d+)`,
			current: "1.0",
			tags:    "1.1 1.2-jmx",
			want:    "1.1",
		},
		{
			name:    "an open pattern keeps its variant",
			policy:  `pattern:^(\d+\.\d+)`,
			current: "1.0-jmx",
			tags:    "1.2 1.1-jmx",
			want:    "1.1-jmx",
		},
		{
			name:    "a wildcard gains no suffix",
			policy:  `pattern:^1\.(\d+).*`,
			current: "1.0",
			tags:    "1.1 1.1-jmx 1.2-jmx 1.3-rc1",
			want:    "1.1",
		},
		{
			name:    "a wildcard keeps its variant",
			policy:  `pattern:^(\d+\.\d+)(-\w+)?$`,
			current: "1.0-jmx",
			tags:    "1.2 1.1-jmx 1.3-slim",
			want:    "1.1-jmx",
		},
		{
			name:    "a wildcard over commits",
			policy:  `pattern:^(\d+\.\d+)-.*$`,
			current: "1.0-fa11ce0",
			tags:    "1.1-0ddba11 1.2-jmx",
			want:    "1.1-0ddba11",
		},
		{
			name:    "a pattern may name a suffix",
			policy:  `pattern:^(\d+\.\d+(-r\d+)?)$`,
			current: "1.0",
			tags:    "1.0-r1",
			want:    "1.0-r1",
		},
		{
			name:    "a tie keeps the variant",
			policy:  `pattern:^(\d+\.\d+)(-jmx)?$`,
			current: "1.0",
			tags:    "1.1 1.1-jmx",
			want:    "1.1",
		},
		{
			name:    "an open pattern over commits",
			policy:  `pattern:^b(\d+)`,
			current: "b1-abc",
			tags:    "b2-def",
			want:    "b2-def",
		},
		{
			name:    "pattern does not go down",
			policy:  `pattern:^b(\d+)$`,
			current: "b7",
			tags:    "b6",
			want:    "b7",
			lower:   "b6",
		},
		{
			name:    "signatures are no images",
			policy:  "pattern:(.*)",
			current: "a",
			tags:    "b " + signature + " " + signature + ".sig",
			want:    "b",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := mustParse(t, c.policy).Choose(c.current, strings.Fields(c.tags), false)
			if got.Tag != c.want || got.Lower != c.lower || err != nil {
				t.Errorf("got %+v, %v; want %q, and %q as the lower", got, err, c.want, c.lower)
			}
			got, _ = mustParse(t, c.policy).Choose(c.current, strings.Fields(c.tags), true)
			if c.lower != "" && got.Tag != c.lower {
				t.Errorf("with downgrades allowed got %q, want %q", got.Tag, c.lower)
			}
		})
	}
}

func TestChooseWithNothingToFollow(t *testing.T) {
	for policy, current := range map[string]string{
		"patch":      "latest",
		"minor":      "16",
		"semver:^2":  "1.0.0",
		"pattern:^x": "1.0.0",
	} {
		got, err := mustParse(t, policy).Choose(current, []string{"1.0.0", "16", "17"}, true)
		if !errors.Is(err, ErrNoTag) {
			t.Errorf("%s from %s: got %+v, %v", policy, current, got, err)
		}
	}
}

func TestChoiceIgnoresOrderAndIsFinal(t *testing.T) {
	tag := rapid.StringMatching(`v?[0-2](\.0?[0-2]){0,2}(-rc[19]0?)?(-alpine|-jmx)?`)
	policies := []string{
		"patch",
		"minor",
		"major",
		"semver:>=0.1.0-0",
		"semver:^1",
		`pattern:^v?(\d)`,
		`pattern:(\d+)$`,
		`pattern:^(\d).*`,
	}
	rapid.Check(t, func(t *rapid.T) {
		policy := mustParse(t, rapid.SampledFrom(policies).Draw(t, "policy"))
		current := tag.Draw(t, "current")
		tags := rapid.SliceOfN(tag, 0, 30).Draw(t, "tags")
		down := rapid.Bool().Draw(t, "down")
		chosen, err := policy.Choose(current, tags, down)
		shuffled, shuffledErr := policy.Choose(current, rapid.Permutation(tags).Draw(t, "shuffled"), down)
		if chosen != shuffled || (err == nil) != (shuffledErr == nil) {
			t.Fatalf("got %+v, %v, and after shuffling %+v, %v", chosen, err, shuffled, shuffledErr)
		}
		if err != nil {
			return
		}
		if chosen.Tag != current && !slices.Contains(tags, chosen.Tag) {
			t.Fatalf("made up the tag %q", chosen.Tag)
		}
		if next, err := policy.Choose(chosen.Tag, tags, down); next.Tag != chosen.Tag || err != nil {
			t.Fatalf("chose %q, and from there %q, %v", chosen.Tag, next.Tag, err)
		}
	})
}

func FuzzParsePolicy(f *testing.F) {
	for _, text := range []string{
		"digest",
		" Minor\n",
		"semver: >=1.2 <2",
		"pattern:^(a)?(\\d+)$",
		"pattern:(",
		"patch:",
		"semver:",
		"",
	} {
		f.Add(text, "1.2.3-rc1-alpine")
	}
	f.Fuzz(func(t *testing.T, text, tag string) {
		policy, err := ParsePolicy(text)
		if err != nil {
			return
		}
		if again := mustParse(t, policy.String()); again.String() != policy.String() {
			t.Errorf("%q reads back as %q", policy, again)
		}
		if got, err := policy.Choose("1.0.0", []string{tag, "7"}, true); err == nil && !tagForm.MatchString(got.Tag) {
			t.Errorf("chose %q, which is no tag", got.Tag)
		}
	})
}

func TestParsePolicyRefuses(t *testing.T) {
	for _, text := range []string{"", "newest", "patch:1", "semver", "semver:one", "pattern:", "pattern:("} {
		if policy, err := ParsePolicy(text); err == nil {
			t.Errorf("%q was read as %q", text, policy)
		}
	}
}

func mustParse(t fixture.T, text string) Policy {
	t.Helper()
	policy, err := ParsePolicy(text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return policy
}

func TestMajorKeepsToTagsOfOneNumber(t *testing.T) {
	tags := []string{"9", "10", "11.0", "20240101", "v5", "v12", "9-slim", "24-slim", "25-alpine", "26-rc1"}
	for current, want := range map[string]string{"9": "10", "10": "10", "v5": "v12", "9-slim": "24-slim"} {
		if got, err := mustParse(t, "major").Choose(current, tags, false); err != nil || got.Tag != want {
			t.Errorf("from %s: got %+v, %v, want %s", current, got, err, want)
		}
	}
}
