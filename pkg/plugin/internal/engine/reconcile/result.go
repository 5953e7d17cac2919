package reconcile

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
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

// Result is what happened to one target.
type Result[D any] struct {
	// Context is set in a run that spans several.
	Context string
	// Target is empty in the result that stands for a context which has failed as a whole.
	Target   cluster.Ref
	UID      types.UID
	Outcome  Outcome
	Message  string
	Findings []Finding
	Data     D
	// Previewed says that the run was a dry one, which the Outcome of a failure does not show.
	Previewed bool
	// Evidence says why a wait went wrong.
	Evidence []Evidence
	// WillRepeat says that the changes were taken back, and that the next plan will make them again.
	WillRepeat bool
	// Goal, Unfinished, RetryAt and DependsOn are those of the last plan.
	Goal       string
	Unfinished bool
	RetryAt    time.Time
	DependsOn  []cluster.Query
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

// InContext returns the result as that of one context among several.
func (r Result[D]) InContext(context string) Result[D] {
	r.Context, r.Findings = context, InContext(context, r.Findings)
	return r
}

// IsContextFailure picks a result that stands for a context in which nothing could be done.
func (r Result[D]) IsContextFailure() bool { return r.Context != "" && r.Target == cluster.Ref{} }

// IsUnlistedKind picks a result that stands for a kind whose objects could not be listed.
func (r Result[D]) IsUnlistedKind() bool {
	return r.Outcome == Failed && r.Target.Kind != "" && r.Target.Name == ""
}

// Fail marks the result as a failure, whatever was applied before.
func (r *Result[D]) Fail(finding Finding) {
	r.Outcome = Failed
	r.Message = finding.Message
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

// DropObjects lets go of the objects as they are afterwards, which are half of a large run's memory.
func (r *Result[D]) DropObjects() {
	r.Objects = nil
	for i := range r.Applied {
		r.Applied[i].After = cluster.Object{}
		r.Applied[i].Reply = cluster.Object{}
	}
}

// takeOver copies what a plan says about the target. Once something is written the
// earlier message and data stand, as a later plan usually sees only what is left to do.
func (r *Result[D]) takeOver(plan Plan[D], target cluster.Object) {
	if len(r.Applied) == 0 || plan.Supersedes {
		r.Message = plan.Message
		r.Data = plan.Data
		r.Findings = nil
	}
	r.Add(plan.Findings...)
	r.Goal, r.Unfinished = plan.Goal, plan.Unfinished
	r.DependsOn, r.RetryAt = plan.DependsOn, plan.RetryAt
	r.Objects = slices.Clone(plan.Shown)
	if plan.Shown == nil {
		r.Objects = []cluster.Object{target}
	}
}

func (r *Result[D]) conclude(plan Plan[D], dryRun DryRun, failed Change, err error) {
	switch {
	case err != nil:
		r.Fail(writeFailure(failed, err))
	case plan.Declined == Failed, plan.Declined == Skipped && len(r.Applied) == 0:
		r.Outcome = plan.Declined
		r.Message = plan.Message
	case len(r.Applied) == 0:
		r.Outcome = Unchanged
	case dryRun == NoDryRun:
		r.Outcome = Changed
	default:
		r.Outcome = Planned
	}
}

func (r *Result[D]) reword(rewordings []Rewording) {
	for _, wording := range rewordings {
		if i := slices.Index(r.Findings, wording.Planned); i >= 0 && r.Outcome == Changed {
			r.Findings[i] = wording.Done
		}
	}
}

func (r *Result[D]) interrupt() {
	if len(r.Applied) == 0 {
		*r = Result[D]{Target: r.Target, Outcome: Skipped, Message: "interrupted before any change"}
		return
	}
	r.Fail(Error(code.Interrupted, r.Target, "interrupted after some of its changes").WithHint("run the command again"))
}
