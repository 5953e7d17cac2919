package plugin

import (
	"errors"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/registry"
)

// registryFlags say how registries are reached.
type registryFlags struct{ registry.Options }

func (f *registryFlags) addTo(flags *pflag.FlagSet, timeout time.Duration) {
	flags.StringSliceVar(&f.Insecure, "insecure-registry", nil, "Let this `HOST[:PORT]` use plain HTTP or an unverified certificate (repeatable)")
	flags.StringArrayVar(&f.CAFiles, "registry-ca", nil, "Also trust the certificate authorities in this PEM `FILE` (repeatable)")
	flags.DurationVar(&f.Timeout, "registry-timeout", timeout, "How long one registry look-up may take, retries included")
}

func (f *registryFlags) toClient() (*registry.Client, error) {
	if f.Timeout <= 0 {
		return nil, errors.New("--registry-timeout must be positive")
	}
	options := f.Options
	options.UserAgent, options.Keychain = userAgent(), authn.DefaultKeychain
	return registry.NewClient(options)
}
