package rollout

import (
	"fmt"
	"sync"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Answers shares what registries have said among plans, and knows when that is too old to act on.
// An answer from before a workload got its present images could undo a push and deploy that came since.
type Answers struct {
	mu     sync.Mutex
	client *registry.Client
	// since is a moment before any of the client's answers. It is zero until the first is asked for.
	since     time.Time
	firstSeen map[string]time.Time
}

// NewAnswers returns Answers that hold nothing yet.
func NewAnswers(client *registry.Client) *Answers {
	return &Answers{client: client, firstSeen: map[string]time.Time{}}
}

// Forget has every reference looked up anew.
func (a *Answers) Forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.client, a.since, a.firstSeen = a.client.Renewed(), time.Time{}, map[string]time.Time{}
}

func imagesKey(w workload.Workload) string { return fmt.Sprint(w.GetUID(), w.Containers) }

// about returns the shared client, and whether its answers are newer than the images of w, which was read before readAt.
func (a *Answers) about(w workload.Workload, readAt time.Time) (_ *registry.Client, fresh bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.since.IsZero() {
		a.since = time.Now()
	}
	key := imagesKey(w)
	if _, known := a.firstSeen[key]; !known {
		a.firstSeen[key] = readAt
	}
	return a.client, !a.since.Before(a.firstSeen[key])
}

// renewFor returns a client that is fresh for w. Workloads that were read together share one.
func (a *Answers) renewFor(w workload.Workload) *registry.Client {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.since.Before(a.firstSeen[imagesKey(w)]) {
		a.client, a.since = a.client.Renewed(), time.Now()
	}
	return a.client
}
