package fleet

import (
	"slices"
	"strings"
	"testing"
)

func FuzzMatch(f *testing.F) {
	for _, patterns := range []string{"prod-*", "*/prod, staging", "odd[1]", "[", `\`, "", "*,*", "[.-9]"} {
		f.Add(patterns)
	}
	contexts := []string{"staging", "prod-us", "prod-eu", "arn:aws:eks:eu-west-1:1:cluster/prod", "odd[1]"}
	f.Fuzz(func(t *testing.T, patterns string) {
		matched, err := Match(strings.Split(patterns, ","), contexts)
		if (err != nil) != (len(matched) == 0) {
			t.Fatalf("%q gave %q, %v", patterns, matched, err)
		}
		for i, name := range matched {
			if !slices.Contains(contexts, name) || slices.Contains(matched[:i], name) {
				t.Errorf("%q gave %q", patterns, matched)
			}
		}
		if again, err := Match(matched, contexts); err != nil || !slices.Equal(again, matched) {
			t.Errorf("the names %q match %q, %v", matched, again, err)
		}
	})
}
