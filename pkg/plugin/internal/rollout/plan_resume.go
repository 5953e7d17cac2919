package rollout

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// resumeWithin bounds the age of a run that is gone on with. A failure must not take back what has served for days.
const resumeWithin = 24 * time.Hour

// fingerprint is equal for two calls that spread the same images in the same way. Records hold it, so it cannot change.
func fingerprint(plan Plan, s cluster.Selection, images []string) string {
	digests := sets.New[string]()
	for _, name := range images {
		digests.Insert(cmp.Or(image.DigestOf(name), name))
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, plan.Run.Verb, plan.OnFailure == RollBackAll, sets.List(digests))
	_, _ = fmt.Fprintln(hash, s.Args, s.Selector, s.AllNamespaces, s.Files.Filenames, s.Files.Kustomize)
	for wave, contexts := range plan.Waves {
		for _, name := range contexts {
			_, _ = fmt.Fprintln(hash, wave, name)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// earlierRun is what the workloads' records say of one Staged run. The zero value is none.
type earlierRun struct {
	record.Run
	lastWrite time.Time
	images    []string
	states    sets.Set[record.State]
	// standing has a key for each workload that it wrote to, with the moves that are still in place there.
	standing map[*draft][]record.Move
	passed   bool
}

// lastRunLike finds a recent run whose images are those that it has written, and those that are still to be.
func lastRunLike(plan Plan, selection cluster.Selection, drafts []*draft, now time.Time) (last earlierRun) {
	runs := map[string]*earlierRun{}
	for _, d := range drafts {
		for _, entry := range d.memory.Entries() {
			if entry.Plan == "" {
				continue
			}
			if runs[entry.ID] == nil {
				runs[entry.ID] = &earlierRun{Run: entry.Run, states: sets.New[record.State]()}
				runs[entry.ID].standing = map[*draft][]record.Move{}
			}
			runs[entry.ID].add(d, entry)
		}
	}
	images := imagesToShip(drafts)
	for _, earlier := range runs {
		alike := earlier.Plan == fingerprint(plan, selection, slices.Concat(earlier.images, images))
		if alike && earlier.lastWrite.After(last.lastWrite) && now.Sub(earlier.lastWrite) <= resumeWithin {
			last = *earlier
		}
	}
	return last
}

func (e *earlierRun) add(d *draft, entry record.Entry) {
	e.passed = e.passed || entry.RunPassed
	if entry.Time.After(e.lastWrite) {
		e.lastWrite = entry.Time
	}
	standing := e.standing[d]
	for _, move := range entry.Moves {
		e.images = append(e.images, move.To)
		e.states.Insert(move.State)
		if move.State == record.Current {
			standing = append(standing, move.Move)
		}
	}
	e.standing[d] = standing
}

// failed picks a run that had begun to take itself back.
func (e earlierRun) failed(policy Policy) bool {
	return policy.OnFailure == RollBackAll && e.states.Has(record.RolledBack) && !e.passed
}

// resume has a plan take over the ID of a run that was cut short, so that one undo, or --atomic, takes all of it back.
// A run that has passed lends its ID only to a call with nothing to write, and is never taken back as a whole.
func (e earlierRun) resume(plan *Plan, drafts []*draft) {
	writes := slices.ContainsFunc(drafts, func(d *draft) bool { return d.Action == Write })
	standing := slices.Collect(maps.Keys(e.standing))
	onTrial := slices.ContainsFunc(standing, func(d *draft) bool { return d.Past.OnTrial != nil })
	switch {
	case e.failed(plan.Policy):
		plan.Stop = &Stop{Verdict: verdict.Failed, Reason: fmt.Sprintf("run %s has failed", e.ID)}
	case !e.states.Equal(sets.New(record.Current)), writes && e.passed, !writes && !onTrial:
		return
	}
	plan.Run.ID, plan.Run.Plan, plan.Resumed = e.ID, e.Plan, true
	for d, moves := range e.standing {
		d.Past.InRun = true
		if e.passed {
			continue
		}
		d.Past.RunMoves = moves
		// However long ago it was made, a write of this run is on trial until the run has passed.
		if write, found := d.memory.LastWrite(); found && write.ID == e.ID && d.Action != Write {
			d.Past.OnTrial = &write
		}
	}
}
