package render

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// printDiffs prints a unified diff of each change. Beside output meant for programs, it goes to stderr.
func printDiffs[D any](p *Printer, view View[D], results []reconcile.Result[D]) error {
	if !p.Diff {
		return nil
	}
	out := p.Out
	paint := p.outPainter
	if !p.Tabular() {
		out = p.ErrOut
		paint = p.errPainter
	}
	for _, result := range results {
		for _, applied := range result.Applied {
			diff, err := unifiedDiff(result.Context, applied)
			if view.Diff != nil {
				diff = view.Diff(result)
			}
			if err != nil {
				return err
			}
			if err := writeDiff(out, paint, diff); err != nil {
				return err
			}
		}
	}
	return nil
}

func unifiedDiff(context string, applied reconcile.Applied) (string, error) {
	before := applied.Object
	if applied.Action == reconcile.Create {
		before = cluster.Object{}
	}
	old, err := diffText(before)
	if err != nil {
		return "", err
	}
	updated, err := diffText(applied.After)
	if err != nil {
		return "", err
	}
	ref := applied.Object.Ref()
	name := path.Join(context, ref.Namespace, ref.String())
	return udiff.Unified("live/"+name, "planned/"+name, old, updated), nil
}

// diffText leaves out the fields that every write moves.
func diffText(object cluster.Object) (string, error) {
	if !object.Exists() {
		return "", nil
	}
	trimmed := object.Copy()
	for _, field := range []string{"managedFields", "resourceVersion", "generation"} {
		unstructured.RemoveNestedField(trimmed.Object, "metadata", field)
	}
	return YAML(trimmed)
}

// YAML encodes an object directly. Going through JSON, as kubectl does, fails on some control characters.
func YAML(object cluster.Object) (string, error) {
	text, err := yaml.Marshal(object.Object)
	return string(text), err
}

var diffColours = map[byte]Colour{'-': Red, '+': Green, '@': Cyan}

func writeDiff(out io.Writer, paint painter, diff string) error {
	for line := range strings.Lines(diff) {
		text := escapeInDiff(strings.TrimSuffix(line, "\n"))
		if _, err := fmt.Fprintln(out, paint.paint(diffColours[line[0]], text)); err != nil {
			return err
		}
	}
	return nil
}

// escapeInDiff keeps tabs and the end of a CRLF, which do a terminal no harm, so that a file's diff can be applied.
func escapeInDiff(line string) string {
	text, _ := strings.CutSuffix(line, "\r")
	parts := strings.Split(text, "\t")
	for i, part := range parts {
		parts[i] = Escape(part)
	}
	return strings.Join(parts, "\t") + line[len(text):]
}
