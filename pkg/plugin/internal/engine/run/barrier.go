package run

import (
	"slices"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// barrier lets some targets of a batch wait until all the others have their final results.
type barrier[D any] struct {
	// running counts the targets that have neither finished nor come to wait.
	running  sync.WaitGroup
	mu       sync.Mutex
	finished []reconcile.Result[D]
}

// ticket is one target's place at a barrier.
type ticket[D any] struct {
	*barrier[D]
	arrived bool
}

func newBarrier[D any](targets int) *barrier[D] {
	b := &barrier[D]{}
	b.running.Add(targets)
	return b
}

// finish hands in a final result. That of a target which has waited is of no use to the others any more.
func (t *ticket[D]) finish(result reconcile.Result[D]) {
	if t.arrived {
		return
	}
	result.Objects, result.Applied = nil, nil
	t.mu.Lock()
	t.finished = append(t.finished, result)
	t.mu.Unlock()
	t.running.Done()
}

// await returns the results of the targets that did not wait.
func (t *ticket[D]) await() []reconcile.Result[D] {
	if !t.arrived {
		t.arrived = true
		t.running.Done()
	}
	t.running.Wait()
	return slices.Clip(t.finished)
}
