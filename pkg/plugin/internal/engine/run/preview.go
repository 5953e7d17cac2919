package run

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// previewedDeletes returns the objects that would be gone by now, if the results were not those of a dry run.
func previewedDeletes[D any](results []reconcile.Result[D]) sets.Set[cluster.Ref] {
	deleted := sets.New[cluster.Ref]()
	for _, result := range results {
		for _, applied := range result.Applied {
			if result.Outcome == reconcile.Planned && applied.Action == reconcile.Delete {
				deleted.Insert(applied.Object.Ref())
			}
		}
	}
	return deleted
}

// hide leaves deleted objects out of lists, so that a dry run plans a later phase as a real run would.
func hide(reads cluster.Reader, deleted sets.Set[cluster.Ref]) cluster.Reader {
	if deleted.Len() == 0 {
		return reads
	}
	return hidingReader{Reader: reads, deleted: deleted}
}

type hidingReader struct {
	cluster.Reader
	deleted sets.Set[cluster.Ref]
}

func (r hidingReader) List(ctx context.Context, query cluster.Query) ([]cluster.Object, error) {
	objects, err := r.Reader.List(ctx, query)
	return slices.DeleteFunc(objects, func(object cluster.Object) bool { return r.deleted.Has(object.Ref()) }), err
}
