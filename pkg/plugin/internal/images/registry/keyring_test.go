package registry

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
)

func pullSecret(config string) corev1.Secret {
	return corev1.Secret{
		Type: corev1.SecretTypeDockerConfigJson,
		Data: map[string][]byte{corev1.DockerConfigJsonKey: []byte(config)},
	}
}

func keyringWith(server, username, password string) (keyring Keyring) {
	keyring.Add(pullSecret(fmt.Sprintf(`{"auths": {%q: {"username": %q, "password": %q}}}`,
		server, username, password)))
	return keyring
}

func loginsFor(t *testing.T, keyring Keyring, image string) (logins []authn.AuthConfig) {
	t.Helper()
	repository, err := name.NewRepository(image)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range keyring.match(repository) {
		logins = append(logins, match.secret)
	}
	return logins
}

func TestKeyringMatchesAsTheKubeletDoes(t *testing.T) {
	for _, c := range []struct{ keys, image, want string }{
		{"r.example r.example/team r.example/other", "r.example/team/app", "r.example/team r.example"},
		{
			"https://r.example/v2/ http://r.example/v1/team",
			"r.example/team/app",
			"http://r.example/v1/team https://r.example/v2/",
		},
		{"*.example *.*.example example", "r.example/app", "*.example"},
		{"r.example r.example:5000", "r.example:5000/app", "r.example:5000"},
		{"r.example", "r.example.evil/app", ""},
		{"https://index.docker.io/v1/", "nginx", "https://index.docker.io/v1/"},
		{"https://index.docker.io/v1/ docker.io/library", "nginx", "docker.io/library"},
		{"https://index.docker.io/v1/", "r.example/app", ""},
	} {
		var keyring Keyring
		for key := range strings.FieldsSeq(c.keys) {
			keyring.entries = append(keyring.entries, keyringWith(key, key, "p").entries...)
		}
		var got []string
		for _, login := range loginsFor(t, keyring, c.image) {
			got = append(got, login.Username)
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s among %s: got %q, want %q", c.image, c.keys, got, c.want)
		}
	}
}

func TestKeyringReadsEveryFormOfSecret(t *testing.T) {
	padded := base64.StdEncoding.EncodeToString([]byte("me:a:bc"))
	legacy := corev1.Secret{
		Type: corev1.SecretTypeDockercfg,
		Data: map[string][]byte{corev1.DockerConfigKey: []byte(`{"r.example": {"auth": "` + padded + `"}}`)},
	}
	for form, secret := range map[string]corev1.Secret{
		"auth wins": pullSecret(`{"auths": {
			"r.example": {"username": "x", "password": "y", "auth": "` + padded + `"}}}`),
		"unpadded":  pullSecret(`{"auths": {"r.example": {"auth": "` + strings.TrimRight(padded, "=") + `"}}}`),
		"with BOM":  pullSecret("\ufeff{\"auths\": {\"r.example\": {\"auth\": \"" + padded + "\"}}}\r\n"),
		"dockercfg": legacy,
	} {
		var keyring Keyring
		keyring.Add(secret)
		got := loginsFor(t, keyring, "r.example/app")
		if !slices.Equal(got, []authn.AuthConfig{{Username: "me", Password: "a:bc"}}) {
			t.Errorf("%s: got %v, with problems %q", form, got, keyring.Problems)
		}
	}
}

func FuzzPullSecret(f *testing.F) {
	for _, config := range []string{
		`{"auths": {"r.example": {"auth": "hunter2"}}}`,
		`{"auths": hunter2`,
		`{"auths": {"[": {"password": "hunter2"}}}`,
		`{"auths": {"r.example": {"username": "me", "password": "hunter2"}, "other.example": {"password": "x"}}}`,
		`{"auths": {"r.example": {"password": "hunter2"}, "other.example": 1}}`,
		`null`,
	} {
		f.Add(config)
	}
	f.Fuzz(func(t *testing.T, config string) {
		var keyring Keyring
		keyring.Add(pullSecret(config))
		if problems := strings.Join(keyring.Problems, " "); strings.Contains(problems, "hunter2") {
			t.Errorf("a problem quotes the secret: %s", problems)
		}
		logins := loginsFor(t, keyring, "r.example/app")
		var parsed struct {
			Auths map[string]struct{ Username, Password, Auth string }
		}
		if json.Unmarshal([]byte(strings.TrimPrefix(config, "\ufeff")), &parsed) != nil {
			if len(logins) > 0 || len(keyring.Problems) == 0 {
				t.Errorf("a malformed secret gave %d logins and the problems %q", len(logins), keyring.Problems)
			}
			return
		}
		// Only a server that names the host, or is a glob, may have its login sent there.
		candidates := 0
		for server := range parsed.Auths {
			namesHost := strings.HasPrefix(server, "r.example") || strings.Contains(server, "://r.example")
			if namesHost || strings.ContainsAny(server, `*?[\`) {
				candidates++
			}
		}
		if len(logins) > candidates {
			t.Errorf("%d logins for r.example, from %d servers that could match it", len(logins), candidates)
		}
		entry, listed := parsed.Auths["r.example"]
		want := authn.AuthConfig{Username: entry.Username, Password: entry.Password}
		if listed && entry.Auth == "" && !slices.Contains(logins, want) {
			t.Error("the login for r.example is not offered to it")
		}
	})
}
