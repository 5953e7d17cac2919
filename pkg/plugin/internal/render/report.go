package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Report is what -o report prints. Its fields are a promise to scripts: add to them, never rename or remove.
type Report struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Run is the ID under which the changes were recorded.
	Run   string       `json:"run,omitempty"`
	Items []reportItem `json:"items"`
	// Findings are about the run as a whole.
	Findings []reconcile.Finding `json:"findings,omitempty"`
}

type reportItem struct {
	Context  string               `json:"context,omitempty"`
	Target   cluster.Ref          `json:"target"`
	Outcome  reconcile.Outcome    `json:"outcome"`
	Message  string               `json:"message"`
	Changes  []reportChange       `json:"changes"`
	Findings []reconcile.Finding  `json:"findings"`
	Details  any                  `json:"details"`
	Evidence []reconcile.Evidence `json:"evidence,omitempty"`
}

type reportChange struct {
	Action      reconcile.Action `json:"action"`
	Object      cluster.Ref      `json:"object"`
	Subresource string           `json:"subresource,omitempty"`
}

func printReport[D any](out io.Writer, view View[D], results []reconcile.Result[D], general []reconcile.Finding) error {
	document := Report{APIVersion: "kubectl-deploy/v1", Kind: "Report", Items: make([]reportItem, len(results))}
	document.Run = RunID(view, results)
	document.Findings = general
	for i, result := range results {
		document.Items[i] = itemFor(view, result)
	}
	return writeJSON(out, document, "  ")
}

func itemFor[D any](view View[D], result reconcile.Result[D]) reportItem {
	item := reportItem{
		Context:  result.Context,
		Target:   result.Target,
		Outcome:  result.Outcome,
		Message:  result.Message,
		Details:  struct{}{},
		Evidence: result.Evidence,
		Changes:  make([]reportChange, len(result.Applied)),
		Findings: append([]reconcile.Finding{}, result.Findings...),
	}
	if !result.IsContextFailure() {
		item.Details = view.Details(result.Data)
	}
	for i, applied := range result.Applied {
		item.Changes[i] = reportChange{
			Action:      applied.Action,
			Object:      applied.Object.Ref(),
			Subresource: applied.Subresource,
		}
	}
	return item
}

// writeJSON also escapes what JSON allows in strings, but terminals and CI runners act on.
func writeJSON(out io.Writer, value any, indent string) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var safe strings.Builder
	for _, r := range encoded.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(out, runnerCommandsInJSON.Replace(safe.String()))
	return err
}
