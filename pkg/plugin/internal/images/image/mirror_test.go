package image

import (
	"strings"
	"testing"
)

func TestMirrorsLocate(t *testing.T) {
	mirrors, err := ParseMirrors([]string{
		"index.docker.io=m.example/hub/", "Quay.io=localhost:5000",
		"quay.io/team=t.example/a/b", "r.example/app=m.example",
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"nginx":              "m.example/hub/library/nginx",
		"docker.io/nginx":    "m.example/hub/library/nginx",
		"team/app":           "m.example/hub/team/app",
		"quay.io/team/app":   "t.example/a/b/app",
		"quay.io/teams/app":  "localhost:5000/teams/app",
		"r.example/app":      "m.example/app",
		"quay.io:443/app":    "quay.io:443/app",
		"quay.io.example/db": "quay.io.example/db",
	} {
		got, mirrored := mirrors.Locate(Reference{Repository: name, Tag: "1"})
		if got.String() != want+":1" || mirrored != (name != want) {
			t.Errorf("%s: got %s, %t; want %s", name, got, mirrored, want)
		}
	}
}

func TestBadMirrors(t *testing.T) {
	for _, values := range []string{
		"docker.io", "docker.io=", "=m.example", "nginx=m.example", "docker.io=mirror", "docker.io=https://m.example",
		"docker.io=m.example/app:1", "*.io=m.example", "a.io=b.io=c.io", "a.io=b.io/../c", "a.io=b.io a.io=c.io",
		"a_b.io=m.example",
	} {
		if got, err := ParseMirrors(strings.Fields(values)); err == nil {
			t.Errorf("%s: got %v", values, got)
		}
	}
}
