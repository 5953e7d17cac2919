package fleet

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	const eks = "arn:aws:eks:eu-west-1:1:cluster/prod"
	contexts := []string{"staging", "prod-us", "prod-eu", eks, "odd[1]"}
	for patterns, want := range map[string]string{
		"staging,prod-*":  "staging prod-eu prod-us",
		"prod-us, prod-*": "prod-us prod-eu",
		"*prod":           eks,
		"odd[1]":          "odd[1]",
		"prod-[e]?":       "prod-eu",
		"prod":            "error",
		"staging,":        "error",
		"prod-[":          "error",
	} {
		matched, err := Match(strings.Split(patterns, ","), contexts)
		got := strings.Join(matched, " ")
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: got %q (%v), want %q", patterns, got, err, want)
		}
	}
}
