// Package bump writes images into files. Its targets are files and not objects, so it does without the runner.
// It never prints.
package bump

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/files"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Options is what the user asked for.
type Options struct {
	Paths  []string
	Source Source
	// Pin gives a digest to the places that have none.
	Pin     bool
	Gates   gate.Gates
	Content lookup.Content
	DryRun  bool
	// Compare also reads both images of each move, for a link to the changes between them.
	Compare     bool
	Concurrency int
	Now         time.Time
}

// Details is one file's part of a report.
type Details struct {
	Images []Image `json:"images"`

	// before and after are the file's text, if it changes.
	before, after string
}

// Image is what was found for one place.
type Image struct {
	Line    int           `json:"line"`
	Current string        `json:"current"`
	Latest  string        `json:"latest,omitempty"`
	Policy  string        `json:"policy,omitempty"`
	State   rollout.State `json:"state"`
	// Reason says in a few words why it is left alone or has failed.
	Reason  string    `json:"reason,omitempty"`
	Due     time.Time `json:"due,omitzero"`
	Compare string    `json:"compare,omitempty"`

	// loneTag says that Current lacks a repository.
	loneTag bool
}

// Result is what happened to one file.
type Result = reconcile.Result[Details]

// Run resolves every image before it writes any. An error means that nothing was written,
// and the findings may then tell why.
func Run(ctx context.Context, o Options) (outcome fleet.Outcome[Details], _ error) {
	read, findings, err := files.Read(ctx, o.Paths)
	if err != nil {
		return outcome, err
	}
	all := make([]*file, len(read))
	for i, f := range read {
		all[i] = newFile(f, o)
	}
	outcome.Findings = slices.Concat(findings, warnOfMentions(all, o.Source))
	if err := o.Source.check(all); err != nil {
		return outcome, err
	}
	concurrent.Each(all, o.Concurrency, func(_ int, f *file) { f.plan(ctx, o) })
	if ctx.Err() != nil {
		return outcome, ctx.Err()
	}
	write(all, o)
	outcome.Found = len(all)
	for _, f := range all {
		if len(f.result.Data.Images) > 0 || f.result.Outcome == reconcile.Failed {
			outcome.Results = append(outcome.Results, f.result)
		}
	}
	return outcome, nil
}
