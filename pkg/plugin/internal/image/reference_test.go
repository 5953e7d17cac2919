package image

import (
	"strings"
	"testing"
)

var digest = "sha256:" + strings.Repeat("a", 64)

func TestParseKeepsTheSpelling(t *testing.T) {
	for text, want := range map[string]Reference{
		"nginx":                          {Repository: "nginx"},
		"docker.io/library/nginx:1.14.2": {Repository: "docker.io/library/nginx", Tag: "1.14.2"},
		"localhost:5000/a__b/c--d":       {Repository: "localhost:5000/a__b/c--d"},
		"[::1]:5000/app:v1@" + digest:    {Repository: "[::1]:5000/app", Tag: "v1", Digest: digest},
		"Registry.Example/app@" + digest: {Repository: "Registry.Example/app", Digest: digest},
	} {
		if got, err := Parse(text); got != want || got.String() != text || err != nil {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", " ", "App", "app:", "app@", "app@sha256:abc", "https://host/app", "host/../app", "app:a b", "u:p@host/app", "app:1\n"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %#v", text, got)
		}
	}
}

func TestDigestOfAnImageID(t *testing.T) {
	for id, want := range map[string]string{
		"docker.io/library/nginx@" + digest: digest, "docker-pullable://nginx@" + digest: digest,
		digest: "", "docker://" + digest: "", "": "",
	} {
		if got := DigestOf(id); got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}
