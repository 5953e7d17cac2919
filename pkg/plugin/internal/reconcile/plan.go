// Package reconcile holds plans, which say what should change and why, and the one engine that applies them.
package reconcile

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
)

// Outcome says what became of a target.
type Outcome string

// The outcomes, as reports spell them.
const (
	Changed   Outcome = "changed"
	Planned   Outcome = "planned"
	Unchanged Outcome = "unchanged"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
)

// Outcomes lists them all, in the order of a summary.
var Outcomes = []Outcome{Changed, Planned, Unchanged, Skipped, Failed}

// Plan is what a verb wants done about one target. D holds the verb's own details.
type Plan[D any] struct {
	// Changes are applied in order. The first failure stops the rest.
	Changes  []Change
	Findings []Finding
	Message  string
	Details  D
	// Declined is Skipped or Failed when the verb will not do what was asked. Any Changes are still made.
	Declined Outcome
	// Rehearse has the server check every change before the first is made.
	Rehearse bool
	// OnFailure, if set, returns an optional change that records the failure of another.
	OnFailure func(culprit Change, err error) Change
	// DependsOn are the objects, beside the target, whose change should lead to a new plan.
	DependsOn []cluster.Query
	// Shown are the existing objects that -o prints, beside any that are created. Nil means the target.
	Shown []cluster.Object
}

// Add records findings.
func (p *Plan[D]) Add(findings ...Finding) { p.Findings = append(p.Findings, findings...) }

// Skip returns the plan with nothing to do, for the reason that finding gives.
func (p Plan[D]) Skip(finding Finding) Plan[D] { return p.decline(Skipped, finding) }

// Fail returns the plan with nothing to do, as a failure. The first error among its findings is the reason.
func (p Plan[D]) Fail(findings ...Finding) Plan[D] { return p.decline(Failed, findings...) }

func (p Plan[D]) decline(outcome Outcome, findings ...Finding) Plan[D] {
	p.Findings = slices.Concat(p.Findings, findings)
	p.Changes, p.Declined = nil, outcome
	if reason, found := FirstError(p.Findings); found && outcome == Failed {
		p.Message = reason.Message
	} else if len(findings) > 0 {
		p.Message = findings[0].Message
	}
	return p
}

// Result is what happened to one target.
type Result[D any] struct {
	Target   cluster.Ref
	Outcome  Outcome
	Message  string
	Findings []Finding
	Details  D
	// Applied are the changes that were made, or in a dry run would be.
	Applied []Applied
	// Objects are the plan's shown objects as they are, or would be, afterwards.
	Objects []cluster.Object
}

// Applied is a change together with its effect.
type Applied struct {
	Change
	// After is the changed object. It does not exist after a delete.
	After cluster.Object
	// Reply is what the server sent back. It differs from After for the scale subresource.
	Reply cluster.Object
}

// Fail marks the result as a failure, whatever was applied before.
func (r *Result[D]) Fail(finding Finding) {
	r.Outcome, r.Message = Failed, finding.Message
	r.Add(finding)
}

// Add records findings, each once.
func (r *Result[D]) Add(findings ...Finding) {
	for _, finding := range findings {
		if !slices.Contains(r.Findings, finding) {
			r.Findings = append(r.Findings, finding)
		}
	}
}

// Record adds an applied change and brings Objects up to date with it.
func (r *Result[D]) Record(applied Applied) {
	r.Applied = append(r.Applied, applied)
	ref := applied.Object.Ref()
	shown := slices.IndexFunc(r.Objects, func(object cluster.Object) bool { return object.Ref() == ref })
	switch {
	case applied.Action == Delete:
		// A deleted target is still shown, as kubectl delete -o name does.
		if shown >= 0 && ref != r.Target {
			r.Objects = slices.Delete(r.Objects, shown, shown+1)
		}
	case shown >= 0:
		r.Objects[shown] = applied.After
	case applied.Action == Create && applied.Optional == nil:
		r.Objects = append(r.Objects, applied.After)
	}
}
