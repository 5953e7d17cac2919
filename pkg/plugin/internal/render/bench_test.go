package render

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// BenchmarkTableOf1000Rows covers the whole path: building cells, escaping them and aligning them.
func BenchmarkTableOf1000Rows(b *testing.B) {
	digest := "1@sha256:" + strings.Repeat("0123456789abcdef", 4)
	view := View[int]{
		Columns: []Column{
			{Header: "WORKLOAD"},
			{Header: "CONTAINER"},
			{Header: "CURRENT"},
			{Header: "LATEST"},
			{Header: "SOURCE"},
			{Header: "RESULT"},
		},
		Rows: func(result reconcile.Result[int], _ bool) []Row {
			row := Texts(result.Target.String(), "app", "1", digest, "registry/digest")
			return []Row{append(row, OutcomeCell(result.Outcome, "rolled out"))}
		},
	}
	results := make([]reconcile.Result[int], 1000)
	for i := range results {
		results[i].Target = cluster.Deployments.Ref("shop", fmt.Sprint("web-", i))
		results[i].Outcome = reconcile.Changed
	}
	printer := NewPrinter(genericiooptions.IOStreams{Out: io.Discard, ErrOut: io.Discard}, Options{})
	b.ReportAllocs()
	for b.Loop() {
		if err := Table(printer, view, results); err != nil {
			b.Fatal(err)
		}
	}
}
