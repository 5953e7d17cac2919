package sandbox

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/gateway-api/pkg/consts"
)

// UpstreamCRDsSetting names a directory of CRDs that replace the sandbox's small ones of the same name.
const UpstreamCRDsSetting = "SANDBOX_CRDS"

//go:embed crds
var ownCRDs embed.FS

type crdSet map[string]*apiextensionsv1.CustomResourceDefinition

func loadCRDs(options Options) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	if options.Plain {
		return nil, nil
	}
	crds := crdSet{}
	if err := errors.Join(crds.addAll(ownCRDs), crds.addGatewayAPI()); err != nil {
		return nil, err
	}
	if dir := os.Getenv(UpstreamCRDsSetting); dir != "" {
		if err := crds.addAll(os.DirFS(dir)); err != nil {
			return nil, fmt.Errorf("%s=%s: %w", UpstreamCRDsSetting, dir, err)
		}
	}
	return slices.Collect(maps.Values(crds)), nil
}

// addGatewayAPI takes Gateway API's own CRDs from its Go module.
func (c crdSet) addGatewayAPI() error {
	var module struct{ Dir string }
	release := "sigs.k8s.io/gateway-api@" + consts.BundleVersion
	output, err := exec.Command("go", "mod", "download", "-json", release).Output()
	if err = errors.Join(err, json.Unmarshal(output, &module)); err != nil {
		return fmt.Errorf("fetching Gateway API's CRDs: %w\n%s", err, output)
	}
	files := os.DirFS(filepath.Join(module.Dir, "config", "crd", "standard"))
	return errors.Join(
		c.addFile(files, "gateway.networking.k8s.io_gateways.yaml"),
		c.addFile(files, "gateway.networking.k8s.io_httproutes.yaml"),
	)
}

func (c crdSet) addAll(files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".yaml" {
			return err
		}
		return c.addFile(files, name)
	})
}

func (c crdSet) addFile(files fs.FS, name string) error {
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	documents := yaml.NewYAMLOrJSONDecoder(file, 4096)
	for {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := documents.Decode(crd); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if crd.Kind == "CustomResourceDefinition" {
			crd.Spec.Conversion = nil // No webhook runs here.
			c[crd.Name] = crd
		}
	}
}
