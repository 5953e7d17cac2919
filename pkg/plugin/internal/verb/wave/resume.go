package wave

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// resumeWithin bounds the age of a run that is gone on with. A failure must not take back what has served for days.
const resumeWithin = 24 * time.Hour

// fingerprint is equal for two calls that spread the same images in the same way.
func (r *waveRun) fingerprint(images []string) string {
	digests := sets.New[string]()
	for _, name := range images {
		digests.Insert(cmp.Or(image.DigestOf(name), name))
	}
	s, hash := r.Selection, sha256.New()
	_, _ = fmt.Fprintln(hash, r.Shipping.Run.Verb, r.Atomic, sets.List(digests))
	_, _ = fmt.Fprintln(hash, s.Args, s.Selector, s.AllNamespaces, s.Files.Filenames, s.Files.Kustomize)
	for wave, members := range r.Waves {
		for _, member := range members {
			_, _ = fmt.Fprintln(hash, wave, member.Context)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// earlierRun is what the workloads' records say of one run in waves.
type earlierRun struct {
	record.Run
	lastWrite time.Time
	written   []*item
	images    []string
	states    sets.Set[record.State]
}

func earlierRuns(items []*item) map[string]*earlierRun {
	runs := map[string]*earlierRun{}
	for _, it := range items {
		for _, entry := range it.preview.Data.History() {
			if entry.Plan == "" {
				continue
			}
			if runs[entry.ID] == nil {
				runs[entry.ID] = &earlierRun{Run: entry.Run, states: sets.New[record.State]()}
			}
			runs[entry.ID].add(it, entry)
		}
	}
	return runs
}

func (e *earlierRun) add(it *item, entry record.Entry) {
	e.written = append(e.written, it)
	if entry.Time.After(e.lastWrite) {
		e.lastWrite = entry.Time
	}
	for _, move := range entry.Moves {
		e.images = append(e.images, move.To)
		e.states.Insert(move.State)
	}
}

// lastWithSamePlan finds a run whose images are those that it has written, and those that are still to be.
func (r *waveRun) lastWithSamePlan() (last earlierRun) {
	for _, earlier := range earlierRuns(r.items) {
		samePlan := earlier.Plan == r.fingerprint(slices.Concat(earlier.images, r.Shipping.OnTrial))
		if samePlan && earlier.lastWrite.After(last.lastWrite) {
			last = *earlier
		}
	}
	return last
}

// resume takes over the ID of a run that was cut short, so that one undo, or --atomic, takes all of it back.
func (r *waveRun) resume() (resumed bool) {
	r.Shipping.Run.Plan = r.fingerprint(r.Shipping.OnTrial)
	earlier := r.lastWithSamePlan()
	partlyStands, whollyStands := earlier.states.Has(record.Current), earlier.states.Equal(sets.New(record.Current))
	unfinished := countPending(r.items) > 0 ||
		slices.ContainsFunc(earlier.written, func(it *item) bool { return it.preview.Data.AwaitsVerdict() })
	switch {
	case !partlyStands, r.Shipping.Now().Sub(earlier.lastWrite) > resumeWithin:
		return false
	case r.Atomic && earlier.states.Has(record.RolledBack):
		r.halt(failed, "run %s has failed", earlier.ID) // It was cut short while it was being taken back.
	case !whollyStands, !unfinished:
		return false
	}
	r.Shipping.Run.ID, r.Shipping.Run.Plan = earlier.ID, earlier.Plan
	for _, it := range earlier.written {
		it.recorded = true
	}
	return true
}
