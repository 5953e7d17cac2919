// Package reconcile holds plans, which say what should change and why, and the one engine that applies them.
package reconcile

import (
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Plan is what a verb wants done about one target. D holds what the verb has worked out,
// from which it makes its table, its part of a report and its follow-up.
type Plan[D any] struct {
	// Changes are applied in order. The first failure stops the rest.
	Changes  []Change
	Findings []Finding
	Message  string
	Data     D
	// Declined is Skipped or Failed when the verb will not do what was asked. Any Changes are still made.
	Declined Outcome
	// Reworded are the findings that read differently once the changes are made.
	Reworded []Rewording
	// Supersedes says that Message and Data cover the whole job, even if an earlier plan was partly applied.
	Supersedes bool
	// Unfinished says that there is something to wait for, although there is nothing to write.
	Unfinished bool
	// Goal, if set, is equal for two plans that aim at the same state.
	Goal string
	// Rehearse has the server check every change before the first is made.
	Rehearse bool
	// OnFailure, if set, returns an optional change that records the failure of another.
	OnFailure func(failed Change, err error) Change
	// DependsOn are the objects, beside the target, whose change should lead to a new plan.
	DependsOn []cluster.Query
	// RetryAt, if set, is when a new plan will differ although nothing has changed.
	RetryAt time.Time
	// Maintains are the objects that an earlier run may have written. If it was stopped before it
	// had given up their fields, the engine does that now.
	Maintains []cluster.Object
	// Shown are the existing objects that -o prints, beside any that are created. Nil means the target.
	Shown []cluster.Object
}

// Rewording is one finding, before and after the changes that it tells of.
type Rewording struct{ Planned, Done Finding }

// Add records findings.
func (p *Plan[D]) Add(findings ...Finding) { p.Findings = append(p.Findings, findings...) }

// Skip returns the plan with nothing to do, for the reason that finding gives.
func (p Plan[D]) Skip(finding Finding) Plan[D] { return p.decline(Skipped, finding) }

// Fail returns the plan with nothing to do, as a failure. The first error among its findings is the reason.
func (p Plan[D]) Fail(findings ...Finding) Plan[D] { return p.decline(Failed, findings...) }

func (p Plan[D]) decline(outcome Outcome, findings ...Finding) Plan[D] {
	p.Findings = slices.Concat(p.Findings, findings)
	p.Changes = nil
	p.Declined = outcome
	if reason, found := FirstError(p.Findings); found && outcome == Failed {
		p.Message = reason.Message
	} else if len(findings) > 0 {
		p.Message = findings[0].Message
	}
	return p
}
