package plugin

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/await"
)

// The values of the output named outcome, beside the verdicts. They are a promise to workflows.
const (
	outcomeUnchecked = "unchecked"
	outcomePreviewed = "previewed"
)

// judged is what a step's outputs are made from, for one target.
type judged struct {
	verdict verdict.Verdict
	images  []string
}

func judgedShipment(data rollout.Data) judged {
	j := judged{verdict: data.Verdict}
	if data.Canary != nil && j.verdict == "" {
		j.verdict = data.Canary.Verdict
	}
	for _, c := range data.Containers {
		if c.Moves() || c.State == rollout.Current {
			j.images = append(j.images, c.Latest)
		}
	}
	return j
}

func judgedWait(data await.Details) judged { return judged{verdict: data.Verdict, images: data.Images} }

// publish tells GitHub Actions of a run that has ended with status. A failure to do so does not change that.
func publish[D any](s *session, view render.View[D], outcome fleet.Outcome[D], status error, of func(D) judged) {
	if !render.UnderGitHubActions() {
		return
	}
	var digests []string
	var verdicts []verdict.Verdict
	for _, result := range outcome.Results {
		j := of(result.Data)
		if j.verdict == "" && result.Outcome == reconcile.Failed {
			j.verdict = verdict.Failed
		}
		verdicts = append(verdicts, j.verdict)
		for _, name := range j.images {
			digests = append(digests, image.DigestOf(name))
		}
	}
	outputs := map[string]string{
		"outcome": outcomeOf(status, verdicts, s.DryRun),
		"run":     render.RunID(view, outcome.Results),
		"digests": strings.TrimSpace(strings.Join(slices.Compact(slices.Sorted(slices.Values(digests))), " ")),
	}
	if err := render.Publish(s.printer, view, outcome.Results, outcome.Findings, outputs); err != nil {
		s.printer.Notice("warning: the step's summary or outputs could not be written: %s", err)
	}
}

func outcomeOf(status error, verdicts []verdict.Verdict, dryRun reconcile.DryRun) string {
	inDoubt := slices.Contains(verdicts, verdict.Unknown) && !slices.Contains(verdicts, verdict.Failed)
	switch succeeded := status == nil || errors.Is(status, exitPending); {
	case errors.Is(status, exitInterrupted), !succeeded && inDoubt:
		return string(verdict.Unknown)
	case !succeeded:
		return string(verdict.Failed)
	case dryRun != reconcile.NoDryRun:
		return outcomePreviewed
	case slices.Contains(verdicts, verdict.Passed):
		return string(verdict.Passed)
	default:
		return outcomeUnchecked
	}
}
