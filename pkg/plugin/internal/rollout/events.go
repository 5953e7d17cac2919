package rollout

import (
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/migration"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Event is something that has happened in a run. All output is a view of these.
type Event interface{ isEvent() }

// Observer is given a run's events, one at a time.
type Observer func(Event)

type event struct{}

func (event) isEvent() {}

// About starts each event that concerns one workload.
type About struct {
	event
	// Step is an index into those of the Plan.
	Step int
}

// RunStarted is the first event.
type RunStarted struct {
	event
	Plan Plan
}

// BatchStarted comes before the writes of a batch.
type BatchStarted struct {
	event
	Batch Batch
}

// RollbackStarted says that the writes of a batch are about to be taken back, as the run has failed.
type RollbackStarted struct {
	event
	Batch Batch
}

// Waiting says what a workload is waited for. Without a Message, it no longer is.
type Waiting struct {
	event
	Context string
	Target  cluster.Ref
	workload.Progress
	Elapsed time.Duration
}

// LogLine is one line of a migration's log.
type LogLine struct {
	event
	Context string
	Source  cluster.Ref
	Text    string
}

// MigrationEnded comes for each workload that has waited for a migration. An error among its findings fails that.
type MigrationEnded struct {
	About
	migration.Result
}

// CanaryJudged comes once a canary has been removed.
type CanaryJudged struct {
	About
	verdict.Judgement
	// Findings have an error if it could not be made.
	Findings []reconcile.Finding
	Evidence []reconcile.Evidence
	// Blamed are the containers whose new image is at fault.
	Blamed []string
}

// StepApplied has the outcome of a step's write, which may have failed or have been a dry run.
type StepApplied struct {
	About
	Result Result
}

// VerdictReached comes again if a rollout that has passed then fails.
type VerdictReached struct {
	About
	verdict.Judgement
	Evidence []reconcile.Evidence
	// Blamed are the containers whose new image is at fault.
	Blamed []string
}

// BlockersDeleted has the outcome of deleting the pods that held up a StatefulSet.
type BlockersDeleted struct {
	About
	Result Result
}

// RollbackApplied has the outcome of a rollback's write.
type RollbackApplied struct {
	About
	Result Result
	// Cause is set for a workload that has not failed itself.
	Cause *reconcile.Finding
}

// RollbackJudged says whether the earlier images run again.
type RollbackJudged struct {
	About
	verdict.Judgement
	Finished bool
	// Cleared are the containers that crash with the earlier image too, so that the newer is no longer blamed.
	Cleared []string
}

// FindingMade adds to what is known of a workload. An error fails it.
type FindingMade struct {
	About
	Finding reconcile.Finding
}

// StepFinished is the last event about a workload.
type StepFinished struct {
	About
	Phase Phase
	// Stop says why it was NotReached.
	Stop *Stop
	// Holder is the object with its template, as it was read.
	Holder cluster.Object
}

// Phase says how far a run has got with one workload.
type Phase int

// The phases.
const (
	Planned Phase = iota
	NotReached
	// WriteFailed includes a write that may or may not have happened.
	WriteFailed
	Written
	Judged
	Reversed
)
