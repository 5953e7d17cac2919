package image

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func FuzzSplitArguments(f *testing.F) {
	f.Add("deploy/web app:1 docker.io/library/app:1 db@" + digest)
	f.Add("app:1 app:2")
	f.Add("host:5000/app web")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		images, names, err := SplitArguments(args)
		if (err != nil) != (len(images) == 0) {
			t.Fatalf("%q gave %v, %v", args, images, err)
		}
		if err != nil {
			return
		}
		for _, arg := range args {
			ref, _ := Parse(arg)
			given, found := images.From(ref)
			kept := found && given.Tag == ref.Tag && given.Digest == ref.Digest && ref.Tag+ref.Digest != ""
			if isImage := strings.ContainsAny(arg, ":@"); isImage && !kept || isImage == slices.Contains(names, arg) {
				t.Errorf("%q is lost or misplaced in %v and %q", arg, images, names)
			}
		}
	})
}

func FuzzParseMirrors(f *testing.F) {
	for _, value := range []string{
		"docker.io=mirror.example/hub/", "Index.Docker.io/library=localhost:5000",
		"a.b=c.d,a.b=e.f", "a=b", "a.b=c.d/..",
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, values string) {
		mirrors, err := ParseMirrors(strings.Split(values, ","))
		if (err != nil) != (len(mirrors) == 0) {
			t.Fatalf("%q gave %v, %v", values, mirrors, err)
		}
		for from, to := range mirrors {
			if again, err := ParseMirrors([]string{from + "=" + to}); err != nil || again[from] != to {
				t.Errorf("%s=%s reads back as %v, %v", from, to, again, err)
			}
			located, mirrored := Mirrors{from: to}.Locate(Reference{Repository: from + "/team/app", Tag: "1"})
			if _, err := Parse(located.String()); err != nil || !mirrored || located.Repository != to+"/team/app" {
				t.Errorf("%s=%s leads to %s", from, to, located)
			}
		}
	})
}

// The best tag depends on the order of a registry's list unless versions are in a total order.
func FuzzVersion(f *testing.F) {
	f.Add("1.2.3", "v1.2.3-rc10-alpine", "1.2.3-rc9")
	f.Add("21.0.2_13-jre", "amd64-21.0.2-ls09", "99999999999999999999.0")
	f.Fuzz(func(t *testing.T, first, second, third string) {
		var versions []version
		for _, tag := range []string{first, second, third} {
			if v, isVersion := parseVersion(tag); isVersion {
				versions = append(versions, v)
			}
		}
		slices.SortFunc(versions, version.compare)
		for i, lower := range versions {
			for _, higher := range versions[i:] {
				if order := lower.compare(higher); order > 0 || order != -higher.compare(lower) {
					t.Errorf("%s and %s are in no order", lower.tag, higher.tag)
				}
			}
		}
	})
}

func FuzzProvenance(f *testing.F) {
	f.Add("2025-01-01T00:00:00Z", "2025-06-01T00:00:00+02:00", "https://github.com/a/b.git", "0123abc")
	f.Add("1970-01-01T00:00:00Z", "2025-01-01T00:00:00Z", "git@gitlab.com:a/b", "main")
	f.Add("", "2999-01-01T00:00:00Z", "https://ci:token@codeberg.org/a/b#main", "0123abc")
	now := time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, built, created, source, revision string) {
		const prefix = "org.opencontainers.image."
		labels := map[string]string{
			prefix + "created":  created,
			prefix + "source":   source,
			prefix + "revision": revision,
		}
		p, unlabelled := ProvenanceOf(nil, built, labels, now), ProvenanceOf(nil, built, nil, now)
		if !p.Created.IsZero() && (p.Created.Year() < 2013 || p.Created.After(now.Add(time.Hour))) {
			t.Errorf("the date %s cannot be true", p.Created)
		}
		if p.Created.Before(unlabelled.Created) || built != "" && p.Created.IsZero() != unlabelled.Created.IsZero() {
			t.Errorf("the label %q turns the date %q into %s", created, built, p.Created)
		}
		if address, err := url.Parse(p.Source); err == nil && address.User != nil {
			t.Errorf("the source %q has a login", p.Source)
		}
		link := p.CompareLink(Provenance{Source: p.Source, Revision: "fedcba9"})
		if address, err := url.Parse(link); link != "" && (err != nil || comparePaths[address.Host] == "") {
			t.Errorf("the source %q gives the link %q", source, link)
		}
	})
}

func FuzzStream(f *testing.F) {
	f.Add(`{"spec": {"tags": [{"name": "1", "generation": 2, "referencePolicy": {"type": "Local"}}]},
		"status": {"dockerImageRepository": "reg.example/app", "tags": [{"tag": "1",
		"items": [{"dockerImageReference": " app:1 ", "image": "` + digest + `"}],
		"conditions": [{"type": "ImportSuccess", "status": "False"}]}]}}`)
	f.Add(`{"status": {"tags": [{"tag": "1", "items": [null]}, {"tag": "2", "items": [{"image": "x"}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var stream Stream
		if json.Unmarshal([]byte(text), &stream) != nil {
			return
		}
		got := stream.Resolve("1")
		if got.ImportPending && got.ImportFailure != "" {
			t.Errorf("the import is pending, and has failed: %+v", got)
		}
		fromNewestItem := func(tag streamStatusTag) bool {
			if tag.Tag != "1" || len(tag.Items) == 0 {
				return false
			}
			isLocal := DigestOf(got.Image) != "" && DigestOf(got.Image) == tag.Items[0].Image
			return isLocal || got.Image == strings.TrimSpace(tag.Items[0].DockerImageReference)
		}
		if got.Image != "" && !slices.ContainsFunc(stream.Status.Tags, fromNewestItem) {
			t.Errorf("%q is not the tag's newest image", got.Image)
		}
	})
}

func FuzzImageID(f *testing.F) {
	for _, id := range []string{"docker-pullable://app@" + digest, "app@" + digest, digest, "@@", ""} {
		f.Add(id)
	}
	digestForm := regexp.MustCompile(`^[^@]*@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$`)
	f.Fuzz(func(t *testing.T, id string) {
		want := ""
		if parts := digestForm.FindStringSubmatch(id); parts != nil {
			want = parts[1]
		}
		var pod corev1.Pod
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", ImageID: id}}
		if got := IDInPod(pod, "app"); DigestOf(got) != want || (got == "") != (want == "") {
			t.Errorf("%q gave %q, want the digest %q", id, got, want)
		}
	})
}
