package wait

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	// freshBurst Readers are handed out without a pause, and after that one in each freshInterval.
	freshBurst    = 4
	freshInterval = 500 * time.Millisecond
)

// freshReads has the targets that ask at about the same time share one Reader,
// so that hundreds which time out together send a few requests.
type freshReads struct {
	mu      sync.Mutex
	limiter *rate.Limiter
	// next is the round that has not begun to read yet, if there is one.
	next *readRound
}

type readRound struct {
	targets []cluster.Target
	related map[cluster.Ref][]cluster.Query
	// ready is closed once reads is set.
	ready chan struct{}
	reads cluster.Reader
}

// FreshReader returns a Reader for a condition's objects that has no answer from before this call.
func (w *Waiter) FreshReader(ctx context.Context, condition Condition) cluster.Reader {
	round, first := w.fresh.join(condition)
	if first {
		_ = w.fresh.limiter.Wait(ctx) // If ctx has ended, the reads will say so.
		w.fresh.closeRound()
		related := func(target cluster.Object) []cluster.Query { return round.related[target.Ref()] }
		round.reads = w.NewReader(cluster.NewScope(round.targets, related))
		close(round.ready)
	}
	<-round.ready
	return round.reads
}

func (f *freshReads) join(condition Condition) (_ *readRound, first bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.limiter == nil {
		f.limiter = rate.NewLimiter(rate.Every(freshInterval), freshBurst)
	}
	first = f.next == nil
	if first {
		f.next = &readRound{related: map[cluster.Ref][]cluster.Query{}, ready: make(chan struct{})}
	}
	f.next.targets = append(f.next.targets, cluster.Target{Object: condition.Object})
	f.next.related[condition.Object.Ref()] = condition.Related
	return f.next, first
}

func (f *freshReads) closeRound() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.next = nil
}

// Lister returns the objects that a query describes.
type Lister func(context.Context, cluster.Query) ([]cluster.Object, error)

// ListOrGet lists through reads. Like a Source, it gets a named object that it may not list.
func ListOrGet(reads cluster.Reader) Lister {
	return func(ctx context.Context, query cluster.Query) ([]cluster.Object, error) {
		objects, err := reads.List(ctx, query)
		if query.Name == "" || !apierrors.IsForbidden(err) {
			return objects, err
		}
		switch object, err := reads.GetAlone(ctx, query.Resource, query.Namespace, query.Name); {
		case apierrors.IsNotFound(err):
			return nil, nil
		case err != nil:
			return nil, err
		default:
			return []cluster.Object{object}, nil
		}
	}
}
