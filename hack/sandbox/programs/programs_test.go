package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

// releaseServer stands in for the projects' download sites.
func releaseServer(t *testing.T, tampered string) releases {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	var errs []error
	for _, name := range []string{"etcd", "helm"} {
		headerErr := files.WriteHeader(&tar.Header{Name: "linux/" + name, Size: int64(len(name))})
		_, writeErr := files.Write([]byte(name))
		errs = append(errs, headerErr, writeErr)
	}
	if err := errors.Join(append(errs, files.Close(), zipped.Close())...); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case strings.HasSuffix(path, "SHA256SUMS"):
			sum := sha256.Sum256(archive.Bytes())
			_, _ = fmt.Fprintf(w, "00  other.zip\n%x  etcd-v%s-linux-amd64.tar.gz\n", sum, etcdVersion)
		case strings.HasSuffix(path, ".tar.gz.sha256"):
			_, _ = fmt.Fprintf(w, "%x", sha256.Sum256(archive.Bytes()))
		case strings.HasSuffix(path, ".sha256"):
			_, _ = fmt.Fprintf(w, "%x", sha256.Sum256([]byte("program")))
		case tampered != "" && strings.HasSuffix(path, tampered):
			_, _ = io.WriteString(w, "tampered")
		case strings.HasSuffix(path, ".tar.gz"):
			_, _ = w.Write(archive.Bytes())
		default:
			_, _ = io.WriteString(w, "program")
		}
	}))
	t.Cleanup(server.Close)
	return releases{kubernetes: server.URL, etcd: server.URL, helm: server.URL}
}

func TestDownload(t *testing.T) {
	dir := t.TempDir()
	if err := releaseServer(t, "").download(t.Context(), dir, "amd64"); err != nil {
		t.Fatal(err)
	}
	t.Setenv(Setting, dir)
	set, err := Find(t.Context(), io.Discard)
	etcd, _ := os.ReadFile(set.Etcd)
	helm, _ := os.ReadFile(set.Helm)
	if err != nil || string(etcd) != "etcd" || string(helm) != "helm" {
		t.Errorf("got %+v, %v", set, err)
	}
}

func TestDownloadVerifiesChecksums(t *testing.T) {
	for _, tampered := range []string{"kubectl", ".tar.gz"} {
		err := releaseServer(t, tampered).download(t.Context(), t.TempDir(), "amd64")
		if err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("with another %s: %v", tampered, err)
		}
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	t.Setenv(Setting, t.TempDir())
	_, err := Find(t.Context(), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "kube-apiserver is missing") {
		t.Errorf("got %v", err)
	}
}
