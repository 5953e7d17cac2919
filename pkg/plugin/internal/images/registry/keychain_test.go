package registry

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	sandbox "github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
)

// newHome points every place that a login can come from at an empty directory, and returns a way to write there.
func newHome(t *testing.T) (write func(path, text string)) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("REGISTRY_AUTH_FILE", filepath.Join(home, "auth.json"))
	t.Setenv("XDG_RUNTIME_DIR", filepath.Join(home, "run"))
	t.Setenv("PATH", home+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, variable := range []string{"DOCKER_CONFIG", "DOCKER_AUTH_CONFIG", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, "")
	}
	return func(path, text string) {
		path = filepath.Join(home, path)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func authFile(server, password string) string {
	return fmt.Sprintf(`{"auths": {%q: {"username": "me", "password": %q}}}`, server, password)
}

func TestEveryAuthFileIsTried(t *testing.T) {
	registry := serve(t, sandbox.Options{Username: "me", Password: "secret"})
	paths := []string{"auth.json", ".docker/config.json", "run/containers/auth.json", ".config/containers/auth.json"}
	for _, good := range paths {
		for _, others := range []string{"{}", "malformed", authFile(registry.Host, "stale")} {
			write := newHome(t)
			for _, path := range paths {
				write(path, others)
			}
			write(good, authFile(registry.Host, "secret"))
			client := newClient(t, Options{Keychain: UserAuthFiles()})
			if _, err := client.For(Keyring{}).Manifest(t.Context(), registry.ref); err != nil {
				t.Errorf("with the login in %s and %s elsewhere: %v", good, others, err)
			}
		}
	}
}

func TestKeysOfAnAuthFile(t *testing.T) {
	for _, c := range []struct{ key, image, want string }{
		{"docker.io", "nginx", "secret"},
		{"https://docker.io", "nginx", "secret"},
		{"docker.io/team", "team/app", "secret"},
		{"index.docker.io", "docker.io/team/app", "secret"},
		{"https://index.docker.io/v1/", "nginx", "secret"},
		{"r.example/team", "r.example/team/app", "secret"},
		{"docker.io", "r.example/app", ""},
		{"r.example", "nginx", ""},
	} {
		newHome(t)("auth.json", authFile(c.key, "secret"))
		repository, err := name.NewRepository(c.image)
		if err != nil {
			t.Fatal(err)
		}
		got := newClient(t, Options{}).ownCredential(t.Context(), UserAuthFiles()[0], repository)
		if got.secret.Password != c.want {
			t.Errorf("%s for %s: got %q, want %q", c.key, c.image, got.secret.Password, c.want)
		}
	}
}

func TestACredentialHelperThatHangsIsGivenUp(t *testing.T) {
	registry := serve(t, sandbox.Options{Username: "me", Password: "secret"})
	write := newHome(t)
	write(".docker/config.json", `{"credsStore": "hangs"}`)
	write("docker-credential-hangs", "#!/bin/sh\nexec sleep 3600\n")
	client := newClient(t, Options{Keychain: UserAuthFiles(), Timeout: 2 * time.Second})
	_, err := client.For(Keyring{}).Manifest(t.Context(), registry.ref)
	wantKind(t, err, code.RegistryDenied, "helper did not answer within --registry-timeout), anonymous access")
}
