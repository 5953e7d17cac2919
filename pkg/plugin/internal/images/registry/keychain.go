package registry

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/docker/cli/cli/config/configfile"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// AuthFile is a file of logins in the format of Docker's config.json.
type AuthFile struct {
	// Source is what messages call it.
	Source string
	Path   string
}

// UserAuthFiles returns the places where Docker and podman keep logins, in the order in which to try them.
// authn.DefaultKeychain reads only the first that exists, and cannot stop a credential helper.
func UserAuthFiles() []AuthFile {
	var files []AuthFile
	add := func(source, base, rest string) {
		if base != "" {
			files = append(files, AuthFile{Source: source, Path: filepath.Join(base, rest)})
		}
	}
	var dockerDir, configDir string
	if home, err := os.UserHomeDir(); err == nil {
		dockerDir = filepath.Join(home, ".docker")
		configDir = filepath.Join(home, ".config")
	}
	add("REGISTRY_AUTH_FILE", os.Getenv("REGISTRY_AUTH_FILE"), "")
	add("your Docker config", cmp.Or(os.Getenv("DOCKER_CONFIG"), dockerDir), "config.json")
	add("your podman login", os.Getenv("XDG_RUNTIME_DIR"), "containers/auth.json")
	add("your podman config", cmp.Or(os.Getenv("XDG_CONFIG_HOME"), configDir), "containers/auth.json")
	return files
}

// ownCredential returns a file's login for a repository. Its source is empty if the file has none.
func (c *Client) ownCredential(ctx context.Context, file AuthFile, repository name.Repository) credential {
	secret, err := c.own.Do(ownRequest{file: file, repository: repository.Name()}, func() (authn.AuthConfig, error) {
		return c.readLogin(ctx, file.Path, repository)
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		const reason = " (its credential helper did not answer within --registry-timeout)"
		return credential{source: file.Source + reason, unusable: true}
	case err != nil:
		// The cause is left out, as it can quote the file or the helper's output.
		return credential{source: file.Source + " (it or its credential helper could not be read)", unusable: true}
	case secret == authn.AuthConfig{}:
		return credential{}
	default:
		return credential{source: file.Source, secret: secret}
	}
}

type ownRequest struct {
	file       AuthFile
	repository string
}

func (c *Client) readLogin(ctx context.Context, file string, repository name.Repository) (authn.AuthConfig, error) {
	config, err := loadAuthFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return authn.AuthConfig{}, nil
	}
	if err != nil {
		return authn.AuthConfig{}, err
	}
	keys := authKeys(repository)
	helper := helperFor(config, keys, repository)
	// Without its helpers, the config answers from DOCKER_AUTH_CONFIG and from its own entries, and runs nothing.
	config.CredentialsStore = ""
	config.CredentialHelpers = nil
	if helper.name != "" {
		clear(config.AuthConfigs)
	}
	if secret := storedLogin(config, keys); secret != (authn.AuthConfig{}) || helper.name == "" {
		return secret, nil
	}
	return c.helpers.Do(helper, func() (authn.AuthConfig, error) { return helper.get(ctx, c.options.Timeout) })
}

func loadAuthFile(path string) (*configfile.ConfigFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	config := configfile.New(path)
	return config, config.LoadFromReader(file)
}

// authKeys returns the names that a repository's login may be stored under, the most specific first.
func authKeys(repository name.Repository) []string {
	hosts := []string{repository.RegistryStr()}
	if repository.RegistryStr() == name.DefaultRegistry {
		hosts = append(hosts, "docker.io")
	}
	var keys []string
	for prefix := repository.RepositoryStr(); prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		for _, host := range hosts {
			keys = append(keys, host+"/"+prefix)
		}
	}
	return append(append(keys, serverOf(repository)), hosts...)
}

// serverOf returns the name that docker login stores a registry's login under.
func serverOf(repository name.Repository) string {
	if repository.RegistryStr() == name.DefaultRegistry {
		return authn.DefaultAuthKey
	}
	return repository.RegistryStr()
}

func helperFor(config *configfile.ConfigFile, keys []string, repository name.Repository) credentialHelper {
	for _, key := range keys {
		if helper, listed := config.CredentialHelpers[key]; listed {
			return credentialHelper{name: helper, server: key}
		}
	}
	return credentialHelper{name: config.CredentialsStore, server: serverOf(repository)}
}

func storedLogin(config *configfile.ConfigFile, keys []string) authn.AuthConfig {
	for _, key := range keys {
		stored, _ := config.GetCredentialsStore(key).Get(key) // Only a helper can fail.
		secret := authn.AuthConfig{
			Username:      stored.Username,
			Password:      stored.Password,
			IdentityToken: stored.IdentityToken,
			RegistryToken: stored.RegistryToken,
		}
		if secret != (authn.AuthConfig{}) {
			return secret
		}
	}
	return authn.AuthConfig{}
}
