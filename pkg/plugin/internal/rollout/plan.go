package rollout

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/migration"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Plan is all that a run is to do, in all its contexts. It is plain data.
type Plan struct {
	Run record.Run
	Policy
	// Resumed says that the plan goes on with a run that was cut short.
	Resumed bool
	// Waves holds the contexts of each wave.
	Waves [][]string
	// Steps has one for each workload, and one without a Target for each context that has failed.
	Steps []Step
	// Batches are taken one after another.
	Batches []Batch
	// Stop, if set, says why the run ships nothing. Its Batches then only judge the rollouts that are still on trial.
	Stop *Stop
	// Findings are about the run as a whole.
	Findings []reconcile.Finding
}

// Policy says how a plan is carried out.
type Policy struct {
	// Staged is for waves and batches. Every write is checked before the first is made, the first failure stops
	// the rest, and a workload gets the images that were planned or none. Otherwise each workload stands alone.
	Staged bool
	Wait   WaitPolicy
	// Timeout bounds the wait for each rollout.
	Timeout time.Duration
	verdict.Limits
	OnFailure FailurePolicy
}

// WaitPolicy says which rollouts are judged.
type WaitPolicy int

const (
	// NoWait judges none.
	NoWait WaitPolicy = iota
	// WaitForAll also judges the workloads with nothing to write. What the run ships is watched until it ends.
	WaitForAll
	// WaitForOwn is for --watch. It judges only the plugin's own rollouts, and leaves each to the next pass after that.
	WaitForOwn
)

// FailurePolicy says what a failed rollout takes back.
type FailurePolicy int

const (
	// KeepFailed takes back nothing.
	KeepFailed FailurePolicy = iota
	// RollBackFailed takes back the workload, and those without pods that have an image which it blames.
	RollBackFailed
	// RollBackAll also takes back all else that the run has written.
	RollBackAll
)

// Batch is a set of steps that are taken at the same time.
type Batch struct {
	Kind BatchKind
	// Wave and Number count from 1 in a Staged plan. Number 0 is for the workloads that have the run's images already.
	Wave, Number int
	// Steps holds indexes into those of the Plan.
	Steps []int
}

// BatchKind says what a batch does for its steps.
type BatchKind int

// The kinds. The last two are preludes: they come before a wave's first write.
const (
	Rollouts BatchKind = iota
	Migrations
	Canaries
)

// PlannedMigration is a migration, and what its record said when the plan was made.
type PlannedMigration struct {
	migration.Migration
	State migration.State
}

// Stop says why a run starts nothing more.
type Stop struct {
	// Verdict is Failed if there is evidence against the run, and Unknown otherwise.
	Verdict verdict.Verdict
	Reason  string
}

// Action is what is to be done with a workload's rollout.
type Action string

// The actions. A Write is judged too, if the run waits.
const (
	NoAction Action = ""
	Judge    Action = "judge"
	Write    Action = "write"
)

// Step is one workload's part of a Plan.
type Step struct {
	Context string
	Target  cluster.Ref
	UID     types.UID
	// Version tells the state of the workload that the step was made for from any other.
	Version string
	Resolution
	Action Action
	// Declined is Skipped or Failed if the workload does not get all that was asked for.
	Declined reconcile.Outcome
	Message  string

	// Before is how far its last rollout had got, and Revision is a DeploymentConfig's latestVersion.
	Before   workload.State
	Revision int64
	// TriesImages says that pods would soon run a new image.
	TriesImages bool
	Past        Past
	// Checks are those that its rollout is to pass, and ChecksFailedBefore the names of those that its old pods fail.
	Checks             check.Chosen
	ChecksFailedBefore []string
	// Freeze is set if that keeps it from being written, and IgnoresFreeze if it is written in spite of one.
	Freeze        freeze.Freeze
	IgnoresFreeze bool
	// Migration and then a canary of CanaryPods come before a Write, if they are set.
	Migration  *PlannedMigration
	CanaryPods int

	// The rest is set in a Staged plan. Wave and Batch count from 1, and only a Write has a Batch.
	Wave, Batch int
	// AlreadyUpdated says that it needs no write, as it has an image that the run is shipping.
	AlreadyUpdated bool
	// GatesNextWave says that its rollout is to show that a later wave may have the image.
	GatesNextWave bool
}

// Past is what a workload's record means for a run that waits.
type Past struct {
	// Newest is the plugin's last write to it.
	Newest record.Write
	// OnTrial is that write, if its rollout could still be held to have failed. A Write step has none.
	OnTrial *record.Write
	// InRun says that an earlier call of the same run has written to it.
	InRun bool
	// RunMoves are the moves of that call which stand, unless the whole run has passed since.
	RunMoves []record.Move
	// RolledBack are the moves that rollbacks have taken back, and Blamed the images that have failed in its pods.
	RolledBack []record.Move
	Blamed     []string
}

// Writes counts the steps of a batch that write.
func (p Plan) Writes(batch Batch) (count int) {
	for _, index := range batch.Steps {
		if batch.Kind == Rollouts && p.Steps[index].Action == Write {
			count++
		}
	}
	return count
}

// decline leaves the step nothing to do, for the reason that a finding gives.
func (s *Step) decline(reason reconcile.Finding) {
	s.Action, s.Declined, s.Message = NoAction, reconcile.Skipped, reason.Message
	if reason.Severity == reconcile.SeverityError {
		s.Declined = reconcile.Failed
	}
	if !slices.Contains(s.Findings, reason) {
		s.Findings = append(slices.Clip(s.Findings), reason)
	}
}

// MovesToRollBack returns those that a rollback of a write would take back.
// Only undo itself may roll back an undo. A watch that did so would overrule the person who asked for it.
func (s Step) MovesToRollBack(write *record.Write) []record.Move {
	if write == nil || write.Rollback || write.TakesBack() && s.Reversal == nil {
		return nil
	}
	return write.Moves
}

// subject names the workload in a Stop. A run in one context does not name that.
func (s Step) subject(predicate string) string {
	switch {
	case s.Target == cluster.Ref{}:
		return fmt.Sprintf("context %s %s", s.Context, predicate)
	case s.Context == "":
		return fmt.Sprintf("%s %s", s.Target, predicate)
	default:
		return fmt.Sprintf("%s %s in context %s", s.Target, predicate, s.Context)
	}
}
