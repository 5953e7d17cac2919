package registry

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"time"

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

// Failure is a way for a container to end other than by exiting.
type Failure string

// The failures that the node can simulate.
const (
	LivenessKills Failure = "liveness-kills"
	OutOfMemory   Failure = "out-of-memory"
	NoSuchProgram Failure = "no-such-program"
	FillsDisk     Failure = "fills-disk"
)

// Behaviour is how the simulated node runs an image.
type Behaviour struct {
	// Crashes is how often the container exits before it stays up.
	Crashes int32 `json:"crashes,omitempty"`
	// UpFor is how long it is Ready before each crash. If that is zero, it crashes without being Ready.
	UpFor time.Duration `json:"upFor,omitempty"`
	// Failure is what ends each of those runs. If it is empty, the program exits with ExitCode.
	Failure Failure `json:"failure,omitempty"`
	// ExitCode is 1 unless it is set.
	ExitCode int32 `json:"exitCode,omitempty"`
	// Log is what each run prints.
	Log string `json:"log,omitempty"`
	// StartsIn is how long it takes to become Ready, or, as an init container, to finish.
	StartsIn time.Duration `json:"startsIn,omitempty"`
	// Unready containers run but never pass their readiness probe.
	Unready bool `json:"unready,omitempty"`
	// Answers is the status of every path but /healthz, if that is not 200.
	Answers int32 `json:"answers,omitempty"`
	// Idle containers get no traffic, so their counters stay at zero.
	Idle bool `json:"idle,omitempty"`
	// ReportsPlatform makes the pod's imageID the platform's digest, as CRI-O may, rather than the index's.
	ReportsPlatform bool `json:"reportsPlatform,omitempty"`
}

// Image describes an image to push. Equal descriptions give equal digests.
type Image struct {
	Content   string
	MultiArch bool
	// WrongPlatform makes it an index for arm64 alone, which the node cannot run.
	WrongPlatform bool
	// Architecture is that of a single manifest, if it is not amd64.
	Architecture string
	Chart        bool
	Created      time.Time
	Revision     string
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

// Copy stores an image under a tag of another repository or registry, with the same digest.
func (r *Registry) Copy(from string, destination *Registry, to string) error {
	source, sourceErr := name.ParseReference(from)
	tag, tagErr := name.NewTag(to)
	if err := cmp.Or(sourceErr, tagErr); err != nil {
		return err
	}
	manifest, err := remote.Get(source, r.direct())
	if err != nil {
		return err
	}
	return remote.Push(tag, manifest, destination.direct())
}

// Delete removes a manifest, as a retention policy does.
func (r *Registry) Delete(repositoryAndDigest string) error {
	digest, err := name.NewDigest(repositoryAndDigest)
	if err != nil {
		return err
	}
	return remote.Delete(digest, r.direct())
}

type pushable interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

func (i Image) build() (pushable, error) {
	if i.Chart {
		chart, err := i.buildFor("")
		return mutate.ConfigMediaType(chart, "application/vnd.cncf.helm.config.v1+json"), err
	}
	if !i.MultiArch && !i.WrongPlatform {
		return i.buildFor(cmp.Or(i.Architecture, "amd64"))
	}
	architectures := []string{"amd64", "arm64"}
	if i.WrongPlatform {
		architectures = []string{"arm64"}
	}
	var index v1.ImageIndex = empty.Index
	for _, arch := range architectures {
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
	config.Created.Time = i.Created
	if i.Revision != "" {
		config.Config.Labels["org.opencontainers.image.source"] = "https://github.com/example/app.git"
		config.Config.Labels["org.opencontainers.image.revision"] = i.Revision
	}
	image, err := mutate.ConfigFile(empty.Image, config)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, static.NewLayer([]byte(i.Content), types.DockerUncompressedLayer))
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
