package render

import (
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// printObjects prints one object as itself and several as a List, as kubectl get does.
func printObjects[D any](p *Printer, results []reconcile.Result[D]) error {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}}
	for _, result := range results {
		if failedOutright(result) {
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

func printLines[D any](p *Printer, view View[D], results []reconcile.Result[D]) error {
	if view.Page != nil {
		_, err := io.WriteString(p.Out, view.Page(results))
		return err
	}
	for _, result := range results {
		if failedOutright(result) {
			continue
		}
		if _, err := fmt.Fprintln(p.Out, Escape(view.Line(result))); err != nil {
			return err
		}
	}
	return nil
}

// failedOutright picks the results that output for programs leaves out.
func failedOutright[D any](result reconcile.Result[D]) bool {
	return result.Outcome == reconcile.Failed && len(result.Applied) == 0
}
