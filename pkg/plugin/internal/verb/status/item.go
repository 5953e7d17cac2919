package status

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/catalog"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/expose"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/scale"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger"
)

// Item is one object on the page.
type Item = reconcile.Result[Data]

// Data is what the page knows of one object.
type Data struct {
	Details
	// rows draws the result that the item was made from, as its verb would.
	rows func(wide bool) []render.Row
	// actions are what would act on it.
	actions []action
	// spareFrom names a verb that would change the object in a search, against the page's advice.
	spareFrom string
}

// Details is the page's part of a report. It holds the details of the verbs that the item comes from.
type Details struct {
	// Section is workloads, jobs, triggers or plans.
	Section string `json:"section"`
	// Unchecked is set on an item that stands for a kind which could not be listed.
	Unchecked bool   `json:"unchecked,omitempty"`
	Ready     *int32 `json:"ready,omitempty"`
	Desired   *int32 `json:"desired,omitempty"`
	// Restarts counts those of the pods that have the present template.
	Restarts int32            `json:"restarts,omitempty"`
	Paused   bool             `json:"paused,omitempty"`
	Rollout  *rollout.Details `json:"rollout,omitempty"`
	Scale    *scale.Details   `json:"scale,omitempty"`
	Expose   *expose.Details  `json:"expose,omitempty"`
	Trigger  *trigger.Details `json:"trigger,omitempty"`
	Catalog  *catalog.Details `json:"catalog,omitempty"`
}

// View is for the formats that print items without a table.
var View = render.View[Data]{
	Details: func(data Data) any { return data.Details },
	Unmet:   func(items []Item) bool { return slices.ContainsFunc(items, runsRejectedImage) },
}

// newItem puts a verb's preview on the page. What the verb could not do is a finding here, and no failure of the page.
func newItem[D any](preview reconcile.Result[D], view render.View[D], details Details, actions ...action) Item {
	preview = withPageFindings(preview)
	item := Item{
		Target:   preview.Target,
		UID:      preview.UID,
		Outcome:  preview.Outcome,
		Message:  preview.Message,
		Findings: preview.Findings,
		Applied:  preview.Applied,
		Objects:  preview.Objects,
		Data: Data{
			Details: details,
			rows:    func(wide bool) []render.Row { return view.Rows(preview, wide) },
			actions: actions,
		},
	}
	if item.Outcome == reconcile.Failed {
		item.Outcome = reconcile.Skipped
	}
	return item
}

// withPageFindings leaves out notes, and counts what the user may not read as not checked.
func withPageFindings[D any](preview reconcile.Result[D]) reconcile.Result[D] {
	findings := preview.Findings
	preview.Findings = nil
	for _, finding := range findings {
		if finding.Code == code.Forbidden {
			finding.Severity = reconcile.SeverityNote
			finding.Code = code.NotChecked
		}
		if finding.Severity != reconcile.SeverityNote || finding.Code == code.NotChecked {
			preview.Add(finding)
		}
	}
	if _, broken := reconcile.FirstError(preview.Findings); !broken && preview.Outcome == reconcile.Failed {
		preview.Outcome = reconcile.Skipped
	}
	return preview
}

func uncheckedItem(finding reconcile.Finding) Item {
	return Item{
		Target:   finding.Object,
		Outcome:  reconcile.Skipped,
		Message:  finding.Message,
		Findings: []reconcile.Finding{finding},
		Data:     Data{Details: Details{Unchecked: true}},
	}
}

// Forbidden reports whether an item stands for a kind that the user may not list.
func Forbidden(item Item) bool {
	_, failed := reconcile.FirstError(item.Findings)
	return item.Data.Unchecked && !failed
}

// Unread reports whether an item stands for a named workload that could not be read. Its finding says all.
func Unread(item Item) bool { return item.Data.Unchecked && item.Target.Name != "" }
