package catalog

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// serverFields are the metadata that the API server assigns.
var serverFields = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"}

// BackupIn returns the name of one context's own backup, as a file can be applied to only one cluster.
func BackupIn(context, name string) string {
	if context == "" || name == "" {
		return name
	}
	extension := filepath.Ext(name)
	return strings.TrimSuffix(name, extension) + "." + url.QueryEscape(context) + extension
}

// writeBackup stores objects in a new file that kubectl apply takes back. It never overwrites
// an earlier backup, and the file is on disk, whole, before it returns.
func writeBackup(name string, objects []cluster.Object) error {
	var documents strings.Builder
	for _, object := range objects {
		object = object.Copy()
		for _, field := range serverFields {
			object.Set(nil, "metadata", field)
		}
		text, err := render.YAML(object)
		if err != nil {
			return err
		}
		documents.WriteString("---\n" + text)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(documents.String())
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
