// Package await judges rollouts that anyone has made. It never writes.
package await

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Options is what the user asked for.
type Options struct {
	Selection cluster.Selection
	// Owner, if it has a name, narrows the Selection to what has its marks.
	Owner owner.Owner
	// Images must be in the templates before anything is judged.
	Images image.Given
	// OnlyUsers narrows the Selection to what has a container from the repository of one of the Images.
	OnlyUsers bool
	verdict.Limits
	LogLines int
	Checks   check.Settings
	// MeasurerOf returns what runs the checks in one context.
	MeasurerOf func(fleet.Member) check.Measurer
	// Started is when the one timeout of all objects began.
	Started time.Time
}

// Details is one object's part of a report.
type Details struct {
	// Verdict is empty for an object that was passed over.
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	// Rollout says how the wait for it ended.
	Rollout  workload.State `json:"rollout,omitempty"`
	JudgedBy Rule           `json:"judgedBy,omitempty"`
	// Images are those of its template.
	Images []string `json:"images,omitempty"`
	// Arrived is set for an object that is to get one of the given images.
	Arrived *bool `json:"arrived,omitempty"`
	// Checks has the last result of each.
	Checks []check.Result `json:"checks,omitempty"`
	// Differences are between the template that has not come up and that of the revision ComparedWith.
	Differences  []timeline.Difference `json:"differences,omitempty"`
	ComparedWith int64                 `json:"comparedWith,omitempty"`
}

// Rule says what a verdict goes by.
type Rule string

// The rules, as reports spell them.
const (
	ByPods    Rule = "pods"
	ByEnd     Rule = "end"
	ByKstatus Rule = "kstatus"
)

// Result is the engine's, with this package's data.
type Result = reconcile.Result[Details]

// Select reads what is to be judged in each member. With Images, it returns once they have arrived, or the time is up.
// A site in which nothing is selected has an error.
func Select(ctx context.Context, members []fleet.Member, o Options) []*fleet.Site {
	sites := o.selectOnceArrived(ctx, members)
	for _, site := range sites {
		switch {
		case site.Err != nil:
		case len(o.Images) > 0:
			site.Selected.Findings = append(site.Selected.Findings, o.unusedImages(ctx, site)...)
		case len(site.Selected.Targets()) == 0 && !site.Shared:
			site.Err = o.nothingSelected(site)
		}
	}
	return sites
}

// Judge returns a result for each of the sites' targets, once all have a verdict at the same time.
func Judge(ctx context.Context, selected []*fleet.Site, o Options) (outcome fleet.Outcome[Details]) {
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	var sites []*site
	group := wait.Group[*subject]{Await: awaitVerdict, Watched: (*subject).watched}
	for _, found := range selected {
		s := newSite(watching, found, o)
		sites, group.Members = append(sites, s), append(group.Members, s.subjectsToJudge()...)
	}
	round := group.NewRound(ctx, group.Members)
	for _, member := range group.Members {
		round.Start(member, member.condition())
	}
	round.Wait()
	if len(group.Members) > 1 {
		group.Confirm(ctx)
	}
	for _, s := range sites {
		results := s.results()
		outcome.Results = append(outcome.Results, results...)
		if len(results) > 0 && !slices.ContainsFunc(results, isJudged) {
			unjudged := reconcile.Error(code.NothingJudged, cluster.Ref{}, "nothing that is selected could be judged")
			outcome.Findings = append(
				outcome.Findings,
				reconcile.InContext(s.Context, []reconcile.Finding{unjudged})...)
		}
	}
	return outcome
}

func isJudged(result Result) bool { return result.Outcome != reconcile.Skipped }
