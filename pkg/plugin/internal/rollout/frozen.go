package rollout

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Replay returns the verb that writes what previews have found, however long ago. It looks no image up again.
func Replay(previews []Result, options Options) run.Verb[Data] {
	return frozen{previews: dataByTarget(previews)}.verb(options)
}

// Recheck returns the verb that judges workloads which should have their previews' images by now. It ships nothing.
func Recheck(previews []Result, options Options) run.Verb[Data] {
	return frozen{previews: dataByTarget(previews), shipped: true}.verb(options)
}

func dataByTarget(results []Result) map[cluster.Ref]Data {
	data := make(map[cluster.Ref]Data, len(results))
	for _, result := range results {
		data[result.Target] = result.Data
	}
	return data
}

// frozen is a Source that repeats the answers of another.
type frozen struct {
	previews map[cluster.Ref]Data
	shipped  bool
	onTrial  []string
}

func (f frozen) verb(options Options) run.Verb[Data] {
	f.onTrial, options.Content = options.OnTrial, nil // The gates have been passed.
	verb := Verb(cluster.Selection{}, f.resolve, options)
	verb.FollowUp = func(result *Result) step {
		if result.Outcome == reconcile.Skipped && len(result.Data.Containers) == 0 && len(result.Findings) > 0 {
			result.Fail(reconcile.Error(code.ChangedSince, result.Target, "it is out of reach now: %s", result.Message))
		}
		// A workload that could not be planned for still shows what it was to get.
		if result.Outcome == reconcile.Failed && len(result.Data.Containers) == 0 {
			result.Data.Containers = f.previews[result.Target].Containers
			if f.shipped {
				result.Data.Rollout = whyUnjudged(result.Findings)
			}
		}
		return options.followUp(result)
	}
	return verb
}

func whyUnjudged(findings []reconcile.Finding) workload.State {
	if reason, _ := reconcile.FirstError(findings); reason.Code == code.ChangedSince || reason.Code == code.NotFound {
		return workload.Superseded
	}
	return workload.Unknown
}

func (f frozen) resolve(_ context.Context, _ cluster.Reader, w workload.Workload) Resolution {
	preview := f.previews[w.Ref()]
	if w.GetUID() != preview.workload.GetUID() {
		return overtaken(w, "it has been replaced")
	}
	r := *preview.resolution
	r.Containers, r.Restart = slices.Clone(r.Containers), r.Restart && !f.shipped
	for i, c := range r.Containers {
		now, _ := w.Container(c.Name)
		switch {
		case c.State == Untracked, now.Image == c.Current && (!c.Moves() || !f.shipped):
		case image.Same(now.Image, c.destination()):
			r.Containers[i].Current, r.Containers[i].Running, r.Containers[i].State = now.Image, "", Current
			if r.Undo != nil {
				r.Containers[i].Reason = "undone"
			}
		case !c.Moves() && !image.Among(f.onTrial, c.destination()):
			r.Containers[i].State, r.Containers[i].Reason = Untracked, "changed by someone else"
		default:
			return overtaken(w, "container "+c.Name+" has been changed")
		}
	}
	r.Moves = MovesOf(w.Ref(), r.Containers)
	if len(r.Moves) == 0 {
		r.firstSeen = nil
	}
	// Another run may have tried the same image meanwhile, and rejected it.
	if len(r.Moves) > 0 && !record.Of(w).EndsLike(record.Of(preview.workload)) {
		return overtaken(w, "another run has changed it")
	}
	return r
}

func overtaken(w workload.Workload, how string) (r Resolution) {
	r.Add(reconcile.Error(code.ChangedSince, w.Ref(), "%s since this run began", how))
	return r
}
