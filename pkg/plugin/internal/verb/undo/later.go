package undo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
)

// readOthersChange returns the timeline of a workload whose present template is another tool's change, and else nil.
func readOthersChange(
	ctx context.Context, reads cluster.Reader, w workload.Workload, memory record.Memory,
) *timeline.Timeline {
	if _, own := memory.LastWrite(); own && !mayHaveChangedAfter(w, memory.Newest().Time) {
		return nil
	}
	changes := timeline.Read(ctx, reads, w, memory)
	if current := changes.Current(); current.Write != nil || current.Created {
		return nil
	}
	return &changes
}

// mayHaveChangedAfter needs no request. A tool's time also moves when it changes something other than the template.
func mayHaveChangedAfter(w workload.Workload, moment time.Time) bool {
	return w.Holder.GetGeneration() > 1 &&
		slices.ContainsFunc(w.Holder.TemplateWriters(), func(writer cluster.TemplateWriter) bool {
			return writer.Time.After(moment)
		})
}

// changedLater warns of another tool's change, which undo leaves as it is.
func changedLater(ref cluster.Ref, changes timeline.Timeline, run string) reconcile.Finding {
	current := changes.Current()
	message := fmt.Sprintf("%s has changed it since run %s, and undo does not take that back", current.Author(), run)
	if len(current.Differences) > 0 {
		message += ": " + timeline.Describe(current.Differences)
	}
	// The revision before the other tool's may have the very images that are being taken back.
	good, known := changes.Before(run)
	if !known {
		good, _ = changes.Previous()
	}
	return reconcile.Warning(code.ChangedLater, ref, "%s", message).WithWayBack(changes.WayBackTo(good))
}

// onlyTookBack reports whether another tool has done no more than take a run back.
func onlyTookBack(changes timeline.Timeline, run string) bool {
	before, known := changes.Before(run)
	return known && before.Current
}
