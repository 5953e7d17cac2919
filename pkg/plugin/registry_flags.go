package plugin

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
)

// registryFlags say how registries are reached.
type registryFlags struct {
	registry.Options
	allowed []string
	mirrors []string
	// none is bound by the verbs that can do without registries.
	none bool
}

func (f *registryFlags) addTo(flags *pflag.FlagSet, timeout time.Duration) {
	flags.StringSliceVar(&f.Insecure, "insecure-registry", nil,
		"Let this `HOST[:PORT]` use plain HTTP or an unverified certificate (repeatable)")
	flags.StringArrayVar(&f.CAFiles, "registry-ca", nil,
		"Also trust the certificate authorities in this PEM `FILE` (repeatable)")
	flags.StringSliceVar(&f.allowed, "allow-registry", nil,
		"Ask only registries whose `HOST[:PORT]` matches this glob (repeatable)")
	flags.StringSliceVar(&f.mirrors, "registry-mirror", nil,
		"Look images up at a mirror, given as `FROM=TO` with HOST[:PORT][/PATH] on each side (repeatable)")
	flags.DurationVar(&f.Timeout, "registry-timeout", timeout,
		"How long one registry look-up, page of tags or credential helper may take, retries included")
}

func (f *registryFlags) toAnswers() (*lookup.Answers, error) {
	for _, glob := range f.allowed {
		if _, err := path.Match(glob, ""); err != nil || strings.Contains(glob, "/") {
			return nil, fmt.Errorf("--allow-registry takes a host or a glob such as *.example.com, not %q", glob)
		}
	}
	if f.Timeout <= 0 {
		return nil, errors.New("--registry-timeout must be positive")
	}
	mirrors, err := image.ParseMirrors(f.mirrors)
	if err != nil {
		return nil, fmt.Errorf("--registry-mirror: %w", err)
	}
	options := f.Options
	options.Mirrors = mirrors
	options.UserAgent = userAgent()
	options.Keychain = registry.UserAuthFiles()
	client, err := registry.NewClient(options)
	return lookup.NewAnswers(client, lookup.Access{Mirrors: mirrors, Allowed: f.allowed, None: f.none}), err
}
