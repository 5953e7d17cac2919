package image

import (
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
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
	for _, text := range []string{
		"",
		" ",
		"App",
		"app:",
		"app@",
		"app@sha256:abc",
		"https://host/app",
		"host/../app",
		"app:a b",
		"u:p@host/app",
		"app:1\n",
	} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %#v", text, got)
		}
	}
}

func FuzzReference(f *testing.F) {
	for _, text := range []string{
		"nginx", "team/app:1.2", "localhost/app", "Index.Docker.io/library/nginx", "docker.io/a__b/c--d",
		"Registry.Example:5000/app@" + digest, "[::1]:5000/app:v1@" + digest, "host:5000", "app:", "host/../app",
		"u:p@host/app", "app:1\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ref, err := Parse(text)
		if err != nil {
			return
		}
		if ref.String() != text {
			t.Errorf("%q prints as %q", text, ref)
		}
		// The parts end up in a request's URL.
		unsafe := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`?#%\`, r) }
		if strings.ContainsFunc(text, unsafe) || strings.Contains(text, "/../") {
			t.Errorf("%q was accepted", text)
		}
		if DigestOf(text) != ref.Digest {
			t.Errorf("%q: DigestOf gives %q, and Parse %q", text, DigestOf(text), ref.Digest)
		}
		pinned := ref.Pinned(digest)
		for _, want := range []Reference{ref, pinned, {Repository: ref.Repository}} {
			if got, err := Parse(want.String()); got != want || err != nil {
				t.Errorf("%#v reads back as %#v, %v", want, got, err)
			}
		}
		if pinned.FollowedTag() != ref.FollowedTag() {
			t.Errorf("%q follows %q once it is pinned", text, pinned.FollowedTag())
		}
		// Look-ups go through pkg/name, so they must reach the registry that Host names.
		if repository, err := name.NewRepository(ref.Repository); err == nil {
			want := strings.ToLower(repository.RegistryStr())
			if want == name.DefaultRegistry {
				want = "docker.io"
			}
			if ref.Host() != want {
				t.Errorf("%q: Host is %q, but look-ups go to %q", text, ref.Host(), want)
			}
		}
	})
}

func TestDigestOfAnImageID(t *testing.T) {
	for id, want := range map[string]string{
		"docker.io/library/nginx@" + digest: digest,
		"docker-pullable://nginx@" + digest: digest,
		digest:                              "",
		"docker://" + digest:                "",
		"":                                  "",
	} {
		if got := DigestOf(id); got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}
