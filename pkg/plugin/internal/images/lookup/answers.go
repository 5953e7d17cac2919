// Package lookup asks registries on behalf of workloads, each with its own pull secrets.
package lookup

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Registry answers for one workload.
type Registry interface {
	// Manifest looks up ref's digest if it has one, and otherwise its tag.
	Manifest(ctx context.Context, ref image.Reference) (registry.Manifest, error)
	Children(ctx context.Context, ref image.Reference) ([]string, error)
	Tags(ctx context.Context, ref image.Reference) ([]string, error)
}

// Answers shares what registries have said among plans, and knows when that is too old to act on.
// An answer from before a workload last changed could undo a push and deploy that came since.
type Answers struct {
	Access

	mu     sync.Mutex
	client *registry.Client
	// since is a moment before any of the client's answers. It is zero until the first is asked for.
	since     time.Time
	firstSeen map[types.UID]seenState

	firstAnswers firstAnswers
}

// seenState is a workload's state, and a moment by which it had that state.
type seenState struct {
	state string
	at    time.Time
}

// NewAnswers returns Answers that hold nothing yet. A run that asks no registry needs no client.
func NewAnswers(client *registry.Client, access Access) *Answers {
	return &Answers{Access: access, client: client, firstSeen: map[types.UID]seenState{}}
}

// Forget has every reference looked up anew.
func (a *Answers) Forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.client = a.client.Renewed()
	a.since = time.Time{}
	clear(a.firstSeen)
}

// Fresh returns a Registry that has no answers yet, and keeps its own.
func (a *Answers) Fresh(ctx context.Context, reads cluster.Reader, w workload.Workload) Registry {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.newSession(ctx, reads, w, a.client.Renewed())
}

// Settled returns a Registry in which a tag names the same image for the whole run, whoever asks.
func (a *Answers) Settled(ctx context.Context, reads cluster.Reader, w workload.Workload) Registry {
	return a.Settle(a.newSession(ctx, reads, w, a.NotBefore(time.Time{})))
}

// Settle has any Registry keep to the run's first answers.
func (a *Answers) Settle(images Registry) Registry {
	return settled{Registry: images, first: &a.firstAnswers}
}

// NotBefore returns a client with no answer from before moment. Workloads that were read together share one.
func (a *Answers) NotBefore(moment time.Time) *registry.Client {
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

// UnchangedSince returns when a workload was first seen in a state. It was read before readAt.
func (a *Answers) UnchangedSince(uid types.UID, state string, readAt time.Time) time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.firstSeen[uid].state != state {
		a.firstSeen[uid] = seenState{state: state, at: readAt}
	}
	return a.firstSeen[uid].at
}
