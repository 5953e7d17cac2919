package wave

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/record"
)

// resumeWithin bounds the age of a run that is gone on with. A failure must not take back what has served for days.
const resumeWithin = 24 * time.Hour

// fingerprint is equal for two calls that are to leave the same workloads with the same images, in the same way.
func (r *rollout) fingerprint() string {
	var lines []string
	for _, it := range r.items {
		for container, name := range it.preview.Data.Destinations() {
			ref := it.preview.Target
			lines = append(lines, fmt.Sprintln(it.wave, it.site.Context, ref.Namespace, ref, container, name))
		}
	}
	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Append(nil, r.Shipping.Run.Verb, r.Atomic, lines))
	return hex.EncodeToString(sum[:8])
}

// earlierCall is what the workloads' records say of the last run with the same plan.
type earlierCall struct {
	id      string
	last    time.Time
	written []*item
	states  sets.Set[record.State]
}

func findEarlierCall(items []*item, plan string) earlierCall {
	call := earlierCall{states: sets.New[record.State]()}
	histories := make([][]record.Entry, len(items))
	for i, it := range items {
		histories[i] = it.preview.Data.History()
		for _, entry := range histories[i] {
			if entry.Plan == plan && entry.Time.After(call.last) {
				call.id, call.last = entry.ID, entry.Time
			}
		}
	}
	for i, it := range items {
		for _, entry := range histories[i] {
			if call.id == "" || entry.ID != call.id {
				continue
			}
			call.written = append(call.written, it)
			for _, move := range entry.Moves {
				call.states.Insert(move.State)
			}
		}
	}
	return call
}

// resume takes over the ID of a run that was cut short, so that one undo, or --atomic, takes all of it back.
// retreating says that the run had failed, and was cut short while it was being taken back.
func (r *rollout) resume() (resumed, retreating bool) {
	r.Shipping.Run.Plan = r.fingerprint()
	call := findEarlierCall(r.items, r.Shipping.Run.Plan)
	unfinished := slices.ContainsFunc(r.items, (*item).pending) ||
		slices.ContainsFunc(call.written, func(it *item) bool { return it.preview.Data.AwaitsVerdict() })
	switch {
	case !call.states.Has(record.Current), r.Shipping.Now().Sub(call.last) > resumeWithin:
		return false, false
	case r.Atomic && call.states.Has(record.RolledBack):
		retreating = true
	case call.states.Len() > 1, !unfinished:
		return false, false
	}
	r.Shipping.Run.ID = call.id
	for _, it := range call.written {
		it.recorded = true
	}
	return true, retreating
}
