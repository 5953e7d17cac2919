package rollout

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/registry"
)

// Answers shares what registries have said among plans, and knows when that is too old to act on.
// An answer from before a workload last changed could undo a push and deploy that came since.
type Answers struct {
	mu     sync.Mutex
	client *registry.Client
	// since is a moment before any of the client's answers. It is zero until the first is asked for.
	since     time.Time
	sightings map[types.UID]sighting
}

// sighting is a workload's state, and a moment by which it had that state.
type sighting struct {
	state string
	at    time.Time
}

// NewAnswers returns Answers that hold nothing yet.
func NewAnswers(client *registry.Client) *Answers {
	return &Answers{client: client, sightings: map[types.UID]sighting{}}
}

// Forget has every reference looked up anew.
func (a *Answers) Forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.client, a.since, a.sightings = a.client.Renewed(), time.Time{}, map[types.UID]sighting{}
}

// notBefore returns a client with no answer from before moment. Workloads that were read together share one.
func (a *Answers) notBefore(moment time.Time) *registry.Client {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.since.IsZero() {
		a.since = time.Now()
	} else if a.since.Before(moment) {
		a.client, a.since = a.client.Renewed(), time.Now()
	}
	return a.client
}

// unchangedSince returns when the workload, which was read before readAt, was first seen with this spec and running these images.
func (a *Answers) unchangedSince(o observation, readAt time.Time) time.Time {
	w := o.workload
	state := fmt.Sprint(w.GetGeneration(), w.Holder.GetGeneration(), w.Containers)
	for _, s := range o.sources {
		if s.needsPods() {
			state += fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(runningDigests(o.pods, s.Name)))))
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sightings[w.GetUID()].state != state {
		a.sightings[w.GetUID()] = sighting{state: state, at: readAt}
	}
	return a.sightings[w.GetUID()].at
}
