package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// releases says where the projects publish their builds.
type releases struct{ kubernetes, etcd, helm, prometheus string }

var officialReleases = releases{
	kubernetes: "https://dl.k8s.io/release",
	etcd:       "https://github.com/etcd-io/etcd/releases/download",
	helm:       "https://get.helm.sh",
	prometheus: "https://github.com/prometheus/prometheus/releases/download",
}

func (r releases) download(ctx context.Context, dir, arch string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kubectl"} {
		address := fmt.Sprintf("%s/v%s/bin/linux/%s/%s", r.kubernetes, kubernetesVersion, arch, name)
		program, err := fetchVerified(ctx, address, address+".sha256")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), program, 0o755); err != nil {
			return err
		}
	}
	release := fmt.Sprintf("%s/v%s/", r.etcd, etcdVersion)
	address := fmt.Sprintf("%setcd-v%s-linux-%s.tar.gz", release, etcdVersion, arch)
	if err := downloadFromArchive(ctx, filepath.Join(dir, "etcd"), address, release+"SHA256SUMS"); err != nil {
		return err
	}
	address = fmt.Sprintf("%s/helm-v%s-linux-%s.tar.gz", r.helm, helmVersion, arch)
	return downloadFromArchive(ctx, filepath.Join(dir, "helm"), address, address+".sha256")
}

func downloadFromArchive(ctx context.Context, file, address, checksums string) error {
	archive, err := fetchVerified(ctx, address, checksums)
	if err != nil {
		return err
	}
	program, err := extract(archive, filepath.Base(file))
	if err != nil {
		return err
	}
	return os.WriteFile(file, program, 0o755)
}

// fetchVerified checks a file against a list of checksums, or against a lone checksum.
func fetchVerified(ctx context.Context, address, checksums string) ([]byte, error) {
	listed, err := fetch(ctx, checksums)
	if err != nil {
		return nil, err
	}
	content, err := fetch(ctx, address)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(content)
	for line := range strings.Lines(string(listed)) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] != hex.EncodeToString(sum[:]) {
			continue
		}
		if len(fields) == 1 || strings.HasSuffix(fields[1], path.Base(address)) {
			return content, nil
		}
	}
	return nil, fmt.Errorf("%s does not match its published checksum", address)
}

func fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", address, reply.Status)
	}
	return io.ReadAll(reply.Body)
}

func extract(archive []byte, name string) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if err != nil {
			return nil, fmt.Errorf("looking for %s in its archive: %w", name, err)
		}
		if header.Typeflag == tar.TypeReg && path.Base(header.Name) == name {
			return io.ReadAll(files)
		}
	}
}
