package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// printObjects prints one object as itself and several as a List, as kubectl get does.
func printObjects[D any](p *Printer, results []reconcile.Result[D]) error {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}}
	for _, result := range results {
		if result.Outcome == reconcile.Failed && len(result.Applied) == 0 {
			continue
		}
		for _, object := range result.Objects {
			list.Items = append(list.Items, *object.Unstructured)
		}
	}
	switch {
	case len(list.Items) == 1:
		return p.Objects.PrintObj(&list.Items[0], p.Out)
	case len(list.Items) == 0 && len(results) > 0:
		return nil
	default:
		return p.Objects.PrintObj(list, p.Out)
	}
}
