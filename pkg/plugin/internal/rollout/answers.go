package rollout

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Answers shares what registries have said among plans, and knows when that is too old to act on.
// An answer from before a workload last changed could undo a push and deploy that came since.
type Answers struct {
	mirrors image.Mirrors

	mu     sync.Mutex
	client *registry.Client
	// since is a moment before any of the client's answers. It is zero until the first is asked for.
	since     time.Time
	firstSeen map[types.UID]seenState
}

// seenState is a workload's state, and a moment by which it had that state.
type seenState struct {
	state string
	at    time.Time
}

// NewAnswers returns Answers that hold nothing yet. A run that asks no registry needs no client.
func NewAnswers(client *registry.Client) *Answers {
	answers := &Answers{client: client, firstSeen: map[types.UID]seenState{}}
	if client != nil {
		answers.mirrors = client.Mirrors()
	}
	return answers
}

// Forget has every reference looked up anew.
func (a *Answers) Forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.client = a.client.Renewed()
	a.since = time.Time{}
	clear(a.firstSeen)
}

// unshared returns a client that has no answers yet, and keeps its own.
func (a *Answers) unshared() *registry.Client {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.client.Renewed()
}

// notBefore returns a client with no answer from before moment. Workloads that were read together share one.
func (a *Answers) notBefore(moment time.Time) *registry.Client {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.since.IsZero() {
		a.since = time.Now()
	} else if a.since.Before(moment) {
		a.client = a.client.Renewed()
		a.since = time.Now()
	}
	return a.client
}

// unchangedSince returns when the workload was first seen with this spec and running these images.
// It was read before readAt.
func (a *Answers) unchangedSince(o observation, readAt time.Time) time.Time {
	w := o.workload
	state := fmt.Sprint(w.GetGeneration(), w.Holder.GetGeneration(), w.Containers)
	for _, s := range o.sources {
		if s.needsPods() {
			state += fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(workload.RunningDigests(o.pods, s.Name)))))
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.firstSeen[w.GetUID()].state != state {
		a.firstSeen[w.GetUID()] = seenState{state: state, at: readAt}
	}
	return a.firstSeen[w.GetUID()].at
}
