package image

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTagsAsPublishersSpellThem(t *testing.T) {
	const k3s = `pattern:^v(\d+)\.(\d+)\.(\d+)-k3s(\d+)$`
	const withCandidates = `pattern:^(\d+\.\d+\.\d+(?:-rc\d+)?)$`
	for _, c := range []struct{ policy, current, tags, want, passedOver string }{
		{"patch", "3.4.6-debian-9-r24", "3.4.7-debian-9-r1 3.4.6-debian-9-r30", "3.4.7-debian-9-r1", ""},
		{"patch", "3.4-debian-9-r9", "3.4-debian-9-r10 3.4.8-debian-10-r0", "3.4-debian-9-r10", "3.4.8-debian-10-r0"},
		{"patch", "4.0.1-ls210", "4.0.2-ls212 4.0.2 amd64-4.0.2-ls212", "4.0.2-ls212", ""},
		{"patch", "amd64-4.0.1-ls210", "4.0.2-ls212 amd64-4.0.2-ls212", "amd64-4.0.2-ls212", ""},
		{"minor", "8.6-990", "8.7-929 8.6-1000", "8.7-929", ""},
		{"patch", "v1.29.1-k3s2", "v1.29.3-k3s1 v1.29.4-rc1-k3s1", "v1.29.3-k3s1", "v1.29.4-rc1-k3s1"},
		{"minor", "16.2-alpine3.19", "16.4-alpine3.20 16.5", "16.2-alpine3.19", "16.4-alpine3.20"},
		{k3s, "v1.29.1-k3s1", "v1.30.0-k3s1 v1.30.0-k3s2 v1.29.9-k3s9", "v1.30.0-k3s2", ""},
		{"semver:^1", "1.3.2.3006", "1.2.2 1.3.3.3100", "1.3.3.3100", ""},
		{"semver:^1", "1.3.2.3006", "1.2.2 1.3.2.999", "1.3.2.3006", ""},
		{"patch", "21.0.2_13-jre", "21.0.10_7-jre 21.0.10_7-jdk 21.0.9_20-jre", "21.0.10_7-jre", ""},
		{"patch", "21.0.2_9-jre", "21.0.2_13-jre", "21.0.2_13-jre", ""},
		{"minor", "26.1.0.Final", "26.1.3.Final 26.2.0", "26.1.3.Final", "26.2.0"},
		{"semver:*", "release-1.5.0", "1.2.0 release-1.4.0", "release-1.5.0", ""},
		{"semver:*", "lts-ubuntu-22.04", "2.1-ubuntu-22.04 2.1", "2.1-ubuntu-22.04", ""},
		{"semver:<8", "8u402-jre", "7.1-jre", "8u402-jre", ""},
		{`pattern:-(\d+)$`, "2.0-100", "1.9-200 2.0-150", "2.0-150", ""},
		{`pattern:^(\d+\.\d+)(-jmx)?$`, "1.0", "1.0 1.1-jmx", "1.0", "1.1-jmx"},
		{withCandidates, "1.26.0", "1.26.0 1.26.0-rc1", "1.26.0", ""},
		{withCandidates, "1.26.0-rc1", "1.26.0 1.26.0-rc2", "1.26.0", ""},
		{`pattern:^2\.15\.`, "2.14.2-pg15", "2.15.3-pg15 2.15.3-pg16", "2.15.3-pg15", ""},
		{`pattern:^1\.26\.`, "1.25.3", "1.26.0 1.26.0-rc1", "1.26.0", ""},
		{`pattern:^(\d).*`, "1", "1 2.0-rc1", "1", ""},
		{`pattern:^(\d).*`, "1", "1 2-rc1", "1", ""},
		{`pattern:(\d+)$`, "1.4.0", "1 1.3.9 1.4.0", "1.4.0", ""},
		{`pattern:^(\d+)$`, "1.4.0", "1 1.3.9 1.4.0", "1", ""},
		{`pattern:(\d+)$`, "1", "1 1-rc9", "1", ""},
		{`pattern:.*`, "1.0-arm32v7", "1.1-arm32v7 1.1-arm64v8", "1.1-arm32v7", ""},
		{"patch", "3.12.1-dev", "3.12.1 3.12.2 3.12.2-dev", "3.12.2-dev", ""},
		{"patch", "3.12.1-dev.4", "3.12.1 3.12.2-dev.1", "3.12.1", "3.12.2-dev.1"},
		{"semver:^16", "alpine", "v16.9.0 alpine-v16.9.0", "alpine-v16.9.0", ""},
	} {
		got, err := mustParse(t, c.policy).Choose(c.current, strings.Fields(c.tags), false)
		if got.Tag != c.want || got.PassedOver != c.passedOver || err != nil {
			t.Errorf("%s from %s: got %+v, %v; want %s past %q", c.policy, c.current, got, err, c.want, c.passedOver)
		}
	}
}

// published is a tag whose meaning the test knows, as it has spelt it.
type published struct {
	tag, flavour string
	numbers      []int
}

// Each spelling has the numbers, and perhaps a build number.
var spellings = []struct{ form, flavour string }{
	{"N", "plain"}, {"vN", "plain"}, {"N_B", "plain"}, {"N-B", "plain"}, {"N-lsB", "plain"}, {"vN-k3sB", "plain"},
	{"N-alpine", "alpine"}, {"N-debian-9-rB", "debian"}, {"N_B-jre", "jre"}, {"N_B-jdk", "jdk"},
	{"N.Final", "final"}, {"release-N", "release"}, {"arm64-vN-slim", "arm64 slim"},
}

var publishedTag = rapid.Custom(func(t *rapid.T) published {
	spelling := rapid.SampledFrom(spellings).Draw(t, "spelling")
	numbers := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 2, 10}), 2, 4).Draw(t, "numbers")
	dotted := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ".")
	build := fmt.Sprint(rapid.IntRange(1, 12).Draw(t, "build"))
	tag := strings.NewReplacer("N", dotted, "B", build).Replace(spelling.form)
	return published{tag: tag, flavour: spelling.flavour, numbers: append(numbers, 0, 0)[:4]}
})

func checkEveryMove(t *testing.T, check func(t *rapid.T, from, to published, downAllowed bool)) {
	policies := []string{
		"patch", "minor", "major", "semver:*", "semver:^1", "semver:<2",
		`pattern:.*`, `pattern:(\d+)$`, `pattern:^v?(\d+)\.(\d+)`, `pattern:alpine|jre`, `pattern:\.(\d+)`,
	}
	rapid.Check(t, func(t *rapid.T) {
		from, all := publishedTag.Draw(t, "current"), rapid.SliceOfN(publishedTag, 0, 60).Draw(t, "tags")
		byTag := map[string]published{from.tag: from}
		for _, one := range all {
			byTag[one.tag] = one
		}
		down := rapid.Bool().Draw(t, "down")
		for _, policy := range policies {
			if got, err := mustParse(t, policy).Choose(from.tag, slices.Collect(maps.Keys(byTag)), down); err == nil {
				t.Logf("%s chose %s", policy, got.Tag)
				check(t, from, byTag[got.Tag], down)
			}
		}
	})
}

func TestNoPolicyGoesDown(t *testing.T) {
	checkEveryMove(t, func(t *rapid.T, from, to published, downAllowed bool) {
		if !downAllowed && slices.Compare(to.numbers, from.numbers) < 0 {
			t.Fatalf("went down from %s to %s", from.tag, to.tag)
		}
	})
}

func TestNoPolicyChangesFlavour(t *testing.T) {
	checkEveryMove(t, func(t *rapid.T, from, to published, _ bool) {
		if to.flavour != from.flavour {
			t.Fatalf("went from %s to %s", from.tag, to.tag)
		}
	})
}
