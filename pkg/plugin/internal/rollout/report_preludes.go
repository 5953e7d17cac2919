package rollout

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/migration"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// CanaryDetails is a canary's part of a report.
type CanaryDetails struct {
	Pods int `json:"pods"`
	// Verdict is left out if it has not run.
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	Checks  []check.Result  `json:"checks,omitempty"`
}

// MigrationDetails is a migration's part of a report.
type MigrationDetails struct {
	Job   string          `json:"job"`
	State migration.State `json:"state"`
}

// prelude is what has come before a workload's write. It is kept apart, as the write's result replaces the plan's.
type prelude struct {
	canary    *CanaryDetails
	migration *MigrationDetails
	findings  []reconcile.Finding
}

func preludeOf(step Step) (p prelude) {
	if step.CanaryPods > 0 {
		p.canary = &CanaryDetails{Pods: step.CanaryPods}
	}
	if step.Migration != nil {
		p.migration = &MigrationDetails{Job: step.Migration.Job().Name, State: step.Migration.State}
	}
	return p
}

func (p *prelude) migrationEnded(result *Result, e MigrationEnded) {
	p.migration.State, p.findings = e.State, append(p.findings, e.Findings...)
	if failure, failed := reconcile.FirstError(e.Findings); failed {
		result.Fail(failure)
		result.Evidence = e.Evidence
	}
}

func (p *prelude) canaryJudged(result *Result, e CanaryJudged) {
	p.canary.Verdict, p.canary.Checks, p.findings = e.Verdict, e.Checks, append(p.findings, e.Findings...)
	if e.Verdict == verdict.Passed {
		return
	}
	failure, unmade := reconcile.FirstError(e.Findings)
	if !unmade {
		failure = canaryFailure(result, e)
	}
	result.Fail(failure)
	result.Evidence, result.WillRepeat = e.Evidence, len(e.Blamed) == 0
	for _, name := range e.Blamed {
		result.Data.container(name).Blamed = true
	}
	switch {
	case len(e.Blamed) > 0:
		result.Add(reconcile.Note(code.ImageRejected, result.Target,
			"no serving pod was replaced, and the image is rejected"))
	case e.Verdict == verdict.Failed:
		result.Add(reconcile.Note(code.ImageNotBlamed, result.Target,
			"no serving pod was replaced; nothing shows that the image is at fault, so the next run tries it again"))
	}
	if p.migration != nil {
		result.Add(schemaStays(p.migration.Job))
	}
}

func canaryFailure(result *Result, e CanaryJudged) reconcile.Finding {
	progress := e.Progress
	if progress.State.AtRest() {
		progress = workload.Unknown.Because("it was scaled to zero") // A Deployment does so with one that it adopts.
	}
	failure := wait.Finding(result.Target, progress, code.CanaryFailed)
	if e.Verdict == verdict.Failed {
		failure.Code, failure.Message = code.CanaryFailed, "its canary has failed: "+failure.Message
	} else {
		failure.Message = "its canary has no verdict: " + failure.Message
	}
	return failure
}

// addTo leaves out the plan's own notes on what did not take place after all.
func (p prelude) addTo(result *Result) {
	result.Data.Canary, result.Data.Migration = p.canary, p.migration
	if result.Outcome == reconcile.Failed && result.Data.Phase == Planned {
		result.Findings = slices.DeleteFunc(result.Findings, func(f reconcile.Finding) bool {
			return f.Code == code.Canary || f.Code == code.Migration || f.Code == code.NoCanary
		})
	}
	result.Add(p.findings...)
}
