package registry

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
)

// Keyring holds a pod's pull secrets, and matches them to images by the kubelet's rules.
type Keyring struct {
	entries []keyringEntry
	// Problems describe the secrets that could not be used, to explain a denial.
	Problems []string
}

type keyringEntry struct {
	// key is HOST[:PORT][/PATH], where each label of the host may be a glob.
	key string
	credential
}

type credential struct {
	source   string
	secret   authn.AuthConfig
	unusable bool
}

// dockerEntry leaves out identity tokens, which the kubelet ignores too.
type dockerEntry struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Auth     string `json:"auth"`
}

// Add takes in a pull secret. One that cannot be used is noted in Problems.
func (k *Keyring) Add(secret corev1.Secret) {
	entries, err := dockerEntries(secret)
	if err != nil {
		k.Missing("secret "+secret.Name, err.Error())
	}
	for _, server := range slices.Sorted(maps.Keys(entries)) {
		login, err := entries[server].login()
		if err != nil {
			k.Missing("secret "+secret.Name, err.Error())
			continue
		}
		k.entries = append(k.entries, keyringEntry{
			key:        keyFor(server),
			credential: credential{source: "secret " + secret.Name, secret: login},
		})
	}
}

// Missing notes a source of credentials that could not be used.
func (k *Keyring) Missing(source, reason string) {
	k.Problems = append(k.Problems, fmt.Sprintf("%s (%s)", source, reason))
}

// dockerEntries never passes on a decoding error, which could quote the secret.
func dockerEntries(secret corev1.Secret) (map[string]dockerEntry, error) {
	var config struct {
		Auths map[string]dockerEntry `json:"auths"`
	}
	var into any
	var key string
	switch secret.Type {
	case corev1.SecretTypeDockerConfigJson:
		key = corev1.DockerConfigJsonKey
		into = &config
	case corev1.SecretTypeDockercfg:
		key = corev1.DockerConfigKey
		into = &config.Auths
	default:
		return nil, fmt.Errorf("its type is %s", secret.Type)
	}
	if json.Unmarshal(bytes.TrimPrefix(secret.Data[key], []byte("\ufeff")), into) != nil {
		return nil, fmt.Errorf("%s is malformed", key)
	}
	return config.Auths, nil
}

func (e dockerEntry) login() (authn.AuthConfig, error) {
	if e.Auth == "" {
		return authn.AuthConfig{Username: e.Username, Password: e.Password}, nil
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(e.Auth), "="))
	username, password, hasPassword := strings.Cut(string(decoded), ":")
	if err != nil || !hasPassword {
		return authn.AuthConfig{}, errors.New("an auth value is not base64 of user:password")
	}
	return authn.AuthConfig{Username: username, Password: password}, nil
}

func keyFor(server string) string {
	host, prefix, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(server, "https://"), "http://"), "/")
	if strings.HasPrefix(prefix, "v1/") || strings.HasPrefix(prefix, "v2/") {
		prefix = prefix[len("v1/"):]
	}
	if prefix == "" {
		return host
	}
	return host + "/" + prefix
}

// match returns the credentials for a repository, the most specific first.
func (k *Keyring) match(repository name.Repository) []credential {
	host := repository.RegistryStr()
	if host != name.DefaultRegistry {
		return k.matchAt(host, repository.RepositoryStr())
	}
	if matches := k.matchAt("docker.io", repository.RepositoryStr()); len(matches) > 0 {
		return matches
	}
	return k.matchAt(name.DefaultRegistry, repository.RepositoryStr())
}

func (k *Keyring) matchAt(host, repository string) []credential {
	entries := slices.DeleteFunc(slices.Clone(k.entries), func(entry keyringEntry) bool {
		keyHost, prefix, _ := strings.Cut(entry.key, "/")
		return !hostMatches(keyHost, host) || !strings.HasPrefix(repository, prefix)
	})
	slices.SortStableFunc(entries, func(a, b keyringEntry) int { return strings.Compare(b.key, a.key) })
	matches := make([]credential, len(entries))
	for i, entry := range entries {
		matches[i] = entry.credential
	}
	return matches
}

// hostMatches compares label by label, so that *.example.com is one label deep.
func hostMatches(pattern, host string) bool {
	wanted := url.URL{Host: pattern}
	actual := url.URL{Host: host}
	labelMatches := func(glob, label string) bool {
		matched, _ := path.Match(glob, label)
		return matched
	}
	return wanted.Port() == actual.Port() &&
		slices.EqualFunc(strings.Split(wanted.Hostname(), "."), strings.Split(actual.Hostname(), "."), labelMatches)
}
