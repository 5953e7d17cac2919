package bump

import (
	"errors"
	"slices"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/files/tree"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// write stages every file before it replaces any, so that a full disk or a read-only directory shows first.
func write(files []*file, o Options) {
	var mu sync.Mutex
	staged := map[*file]*tree.Staged{}
	isWithheld := func() bool {
		failed := func(f *file) bool { return f.result.Outcome == reconcile.Failed }
		return !o.Source.follows() && slices.ContainsFunc(files, failed)
	}
	changing := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.edited == nil })
	if !o.DryRun && !isWithheld() {
		concurrent.Each(changing, o.Concurrency, func(_ int, f *file) {
			ready, err := tree.Stage(f.Real, f.content, f.edited)
			if err != nil {
				f.failToWrite(err)
				return
			}
			mu.Lock()
			defer mu.Unlock()
			staged[f] = ready
		})
	}
	withheld := isWithheld()
	for _, f := range changing {
		switch ready := staged[f]; {
		case f.edited == nil:
		case withheld:
			f.withhold(ready)
		case o.DryRun:
			f.record(reconcile.Planned)
		default:
			f.commit(ready)
		}
	}
}

func (f *file) withhold(ready *tree.Staged) {
	if ready != nil {
		ready.Discard()
	}
	note := reconcile.Note(code.Withheld, cluster.Ref{}, "nothing is written unless every image can go everywhere")
	f.result.Outcome, f.result.Message = reconcile.Skipped, note.Message
	f.result.Add(note)
}

func (f *file) commit(ready *tree.Staged) {
	if err := ready.Commit(); err != nil {
		f.failToWrite(err)
		return
	}
	f.record(reconcile.Changed)
}

func (f *file) failToWrite(err error) {
	if errors.Is(err, tree.ErrChanged) {
		f.fail(code.ChangedMeanwhile, err)
	} else {
		f.fail(code.Failed, err)
	}
}

// record gives the report its change.
func (f *file) record(outcome reconcile.Outcome) {
	stub := cluster.Type{Kind: f.result.Target.Kind}.Stub("", f.result.Target.Name)
	f.result.Outcome = outcome
	f.result.Applied = []reconcile.Applied{{Change: reconcile.Change{Action: reconcile.Patch, Object: stub}}}
}
