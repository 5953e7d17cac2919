package programs

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

const prometheusVersion = "2.34.0"

// FindPrometheus is Find for the one program that a sandbox starts only when asked.
func FindPrometheus(ctx context.Context, log io.Writer) (string, error) {
	for _, dir := range []string{os.Getenv(Setting), ""} {
		if path, err := exec.LookPath(filepath.Join(dir, "prometheus")); err == nil {
			return filepath.Abs(path)
		}
	}
	bin, err := bundle{
		dir:      "prometheus-" + prometheusVersion,
		title:    "Prometheus " + prometheusVersion,
		packages: []string{"prometheus=" + prometheusVersion},
		download: officialReleases.downloadPrometheus,
	}.installOnce(ctx, log)
	if err != nil {
		return "", fmt.Errorf("cannot install prometheus (put it on PATH): %w", err)
	}
	return filepath.Join(bin, "prometheus"), nil
}

func (r releases) downloadPrometheus(ctx context.Context, dir, arch string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	release := fmt.Sprintf("%s/v%s/", r.prometheus, prometheusVersion)
	address := fmt.Sprintf("%sprometheus-%s.%s-%s.tar.gz", release, prometheusVersion, runtime.GOOS, arch)
	return downloadFromArchive(ctx, filepath.Join(dir, "prometheus"), address, release+"sha256sums.txt")
}
