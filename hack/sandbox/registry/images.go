package registry

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const behaviourLabel = "sandbox.behaviour"

// Broken is a number of crashes that is never reached.
const Broken = 1 << 30

// Behaviour is how the simulated node runs an image.
type Behaviour struct {
	// Crashes is how often the container exits before it stays up.
	Crashes int32 `json:"crashes,omitempty"`
	// Unready containers run but never pass their readiness probe.
	Unready bool `json:"unready,omitempty"`
	// ReportsPlatform makes the pod's imageID the platform's digest, as CRI-O may, rather than the index's.
	ReportsPlatform bool `json:"reportsPlatform,omitempty"`
}

// Image describes an image to push. Equal descriptions give equal digests.
type Image struct {
	Content   string
	MultiArch bool
	Behaviour
}

// Pulled is what a node learns from a pull.
type Pulled struct {
	ImageID string
	Behaviour
}

// Push stores an image under REPOSITORY:TAG and returns its digest.
func (r *Registry) Push(repositoryAndTag string, image Image) (string, error) {
	return Push(r.Host+"/"+repositoryAndTag, image, r.direct())
}

// Push sends an image to a registry and returns its digest.
func Push(reference string, image Image, options ...remote.Option) (string, error) {
	tag, err := name.NewTag(reference)
	if err != nil {
		return "", err
	}
	built, err := image.build()
	if err != nil {
		return "", err
	}
	digest, err := built.Digest()
	if err != nil {
		return "", err
	}
	return digest.String(), remote.Push(tag, built, options...)
}

type pushable interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

func (i Image) build() (pushable, error) {
	if !i.MultiArch {
		return i.buildFor("amd64")
	}
	var index v1.ImageIndex = empty.Index
	for _, arch := range []string{"amd64", "arm64"} {
		image, err := i.buildFor(arch)
		if err != nil {
			return nil, err
		}
		descriptor := v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: descriptor})
	}
	return index, nil
}

func (i Image) buildFor(arch string) (v1.Image, error) {
	behaviour, err := json.Marshal(i.Behaviour)
	if err != nil {
		return nil, err
	}
	config := &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		Config:       v1.Config{Labels: map[string]string{behaviourLabel: string(behaviour)}},
	}
	image, err := mutate.ConfigFile(empty.Image, config)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, static.NewLayer([]byte(i.Content), types.DockerUncompressedLayer))
}

// Pull resolves an image as a node would, but needs no credentials and is not counted.
func (r *Registry) Pull(reference string) (Pulled, error) {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return Pulled{}, err
	}
	manifest, err := remote.Get(ref, r.direct())
	if err != nil {
		return Pulled{}, fmt.Errorf("%s: not found", reference)
	}
	image, err := manifest.Image()
	if err != nil {
		return Pulled{}, err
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

func (r *Registry) direct() remote.Option { return remote.WithTransport(inProcess{r.store}) }

// inProcess speaks the registry protocol to a handler without a socket.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Body == nil {
		request.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, request)
	reply := recorder.Result()
	reply.Request = request
	return reply, nil
}
