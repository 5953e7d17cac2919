package lookup

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
)

// IsImage tells a container image from a chart, a signature or another artifact.
func IsImage(document registry.Document) bool {
	if document.MediaType.IsIndex() {
		return document.ArtifactType == "" && slices.ContainsFunc(document.Manifests, isImageEntry)
	}
	config := document.Config.MediaType
	if document.MediaType.IsSchema1() || strings.Contains(string(config), "wasm") {
		return true
	}
	holdsFiles := func(layer v1.Descriptor) bool {
		return strings.Contains(string(layer.MediaType), "tar") || strings.Contains(string(layer.MediaType), "wasm")
	}
	// Some builders give an image's configuration no type of its own.
	isConfig := config.IsConfig() || config == "application/octet-stream"
	return isConfig && (len(document.Layers) == 0 || slices.ContainsFunc(document.Layers, holdsFiles))
}

// isImageEntry leaves out the attestations that BuildKit adds to an index, under the platform unknown/unknown.
func isImageEntry(entry v1.Descriptor) bool {
	if entry.Platform != nil {
		return entry.Platform.OS != "unknown"
	}
	return entry.ArtifactType == "" || strings.Contains(entry.ArtifactType, "image.config")
}

// config is the part of an image's configuration that is read.
type config struct {
	image.Platform
	Created string `json:"created"`
	Config  struct {
		Labels map[string]string
	} `json:"config"`
}

func readConfig(ctx context.Context, content Content, ref image.Reference, manifest registry.Document) (config, error) {
	if manifest.Config.Digest.Hex == "" {
		return config{}, nil
	}
	text, err := content.Blob(ctx, image.Reference{Repository: ref.Repository, Digest: manifest.Config.Digest.String()})
	var read config
	if err == nil && json.Unmarshal(text, &read) != nil {
		err = fmt.Errorf("the configuration of %s cannot be read", ref)
	}
	return read, err
}

// Platforms returns those that an image is built for, and none if it does not say.
func Platforms(
	ctx context.Context, content Content, ref image.Reference, document registry.Document,
) (platforms []image.Platform, _ error) {
	if !document.MediaType.IsIndex() {
		read, err := readConfig(ctx, content, ref, document)
		if err != nil || read.OS == "" || read.Architecture == "" {
			return nil, err
		}
		return []image.Platform{read.Platform}, nil
	}
	for _, entry := range document.Manifests {
		switch {
		case !isImageEntry(entry):
		case entry.Platform == nil:
			return nil, nil
		default:
			platform := image.Platform{OS: entry.Platform.OS, Architecture: entry.Platform.Architecture}
			platforms = append(platforms, platform)
		}
	}
	return platforms, nil
}

// Provenance returns what an image says of its own making. An index speaks through its first image too.
func Provenance(ctx context.Context, content Content, ref image.Reference, now time.Time) (image.Provenance, error) {
	document, err := content.Document(ctx, ref)
	annotations := []map[string]string{document.Annotations}
	if i := slices.IndexFunc(document.Manifests, isImageEntry); err == nil && i >= 0 {
		child := image.Reference{Repository: ref.Repository, Digest: document.Manifests[i].Digest.String()}
		document, err = content.Document(ctx, child)
		annotations = append(annotations, document.Annotations)
	}
	if err != nil {
		return image.Provenance{}, err
	}
	read, err := readConfig(ctx, content, ref, document)
	return image.ProvenanceOf(annotations, read.Created, read.Config.Labels, now), err
}
