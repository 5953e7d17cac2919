package registry

import (
	"encoding/json"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// The errors of a pull, in containerd's words.
const (
	notFound = "rpc error: code = NotFound desc = failed to pull and unpack image %[1]q: " +
		"failed to resolve reference %[1]q: %[1]s: not found"
	noPlatform = "rpc error: code = NotFound desc = failed to pull and unpack image %q: " +
		"no match for platform in manifest: not found"
	refused = "failed to pull and unpack image %[1]q: failed to resolve reference %[1]q: failed to do request: " +
		`Head "http://%[2]s/v2/%[3]s/manifests/%[4]s": dial tcp %[2]s: connect: connection refused`
)

// Pulled is what a node learns from a pull.
type Pulled struct {
	ImageID string
	Behaviour
}

// Pull resolves an image as a node would, but needs no credentials and is not counted.
func (r *Registry) Pull(reference string) (Pulled, error) {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return Pulled{}, err
	}
	manifest, err := remote.Get(ref, r.direct())
	if err != nil {
		return Pulled{}, fmt.Errorf(notFound, reference)
	}
	image, err := manifest.Image()
	if err != nil {
		return Pulled{}, fmt.Errorf(noPlatform, reference)
	}
	config, err := image.ConfigFile()
	if err != nil {
		return Pulled{}, err
	}
	var pulled Pulled
	_ = json.Unmarshal([]byte(config.Config.Labels[behaviourLabel]), &pulled.Behaviour) // Other images just run.
	digest := manifest.Digest
	if pulled.ReportsPlatform {
		digest, err = image.Digest()
	}
	pulled.ImageID = ref.Context().Name() + "@" + digest.String()
	return pulled, err
}

// Unreachable returns the error of a pull from a registry that is down. It sends no request.
func Unreachable(reference string) error {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return err
	}
	repository := ref.Context()
	return fmt.Errorf(refused, reference, repository.RegistryStr(), repository.RepositoryStr(), ref.Identifier())
}
