package bump

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/files"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// file is one file on its way through a run.
type file struct {
	*files.File
	// content and edited are what it holds and is to hold, if it is to change.
	content, edited []byte
	result          Result
}

func newFile(read *files.File, o Options) *file {
	f := &file{File: read, result: Result{Target: read.Ref(), Previewed: o.DryRun}}
	if read.Refused != nil {
		f.fail(code.FileRefused, read.Refused)
	}
	return f
}

func (f *file) fail(about code.Code, err error) {
	f.edited = nil
	f.result.Fail(reconcile.Error(about, cluster.Ref{}, "%s: %s", f.Path, err))
}

func placesOf(all []*file) (places []*manifest.Place) {
	for _, f := range all {
		places = append(places, f.Places()...)
	}
	return places
}
