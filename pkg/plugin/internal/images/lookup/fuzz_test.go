package lookup

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
)

// oneImage is a registry that answers every request with one manifest and one configuration.
type oneImage struct {
	Content
	document registry.Document
	config   string
}

func (o oneImage) Document(context.Context, image.Reference) (registry.Document, error) {
	return o.document, nil
}

func (o oneImage) Blob(context.Context, image.Reference) ([]byte, error) {
	return []byte(o.config), nil
}

func FuzzManifestAndConfiguration(f *testing.F) {
	manifest := `{"config": {"mediaType": "application/vnd.oci.image.config.v1+json", "digest": "sha256:` +
		strings.Repeat("a", 64) + `"}}`
	f.Add(manifest, `{"os": "linux", "architecture": "arm64", "created": "2025-01-01T00:00:00Z"}`)
	f.Add(manifest, `{"os": "linux", "config": {"Labels": 1}}`)
	f.Add(`{"mediaType": "application/vnd.oci.image.index.v1+json",
		"manifests": [{"platform": {"os": "unknown"}}, {"platform": {"os": "linux", "architecture": "arm"}}]}`, "")
	now := time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, manifest, config string) {
		content := oneImage{config: config}
		if json.Unmarshal([]byte(manifest), &content.document) != nil {
			return
		}
		isIndex := content.document.MediaType.IsIndex()
		platforms, err := Platforms(t.Context(), content, image.Reference{}, content.document)
		for _, platform := range platforms {
			incomplete := platform.OS == "" || platform.Architecture == ""
			if err != nil || isIndex && platform.OS == "unknown" || !isIndex && incomplete {
				t.Errorf("got the platform %q, %v", platform, err)
			}
		}
		if isIndex && len(platforms) > 0 && content.document.ArtifactType == "" && !IsImage(content.document) {
			t.Errorf("an index for %v is no image", platforms)
		}
		_, err = Provenance(t.Context(), content, image.Reference{}, now)
		if content.document.Config.Digest.Hex != "" && !json.Valid([]byte(config)) && err == nil {
			t.Errorf("the configuration %q was accepted", config)
		}
	})
}
