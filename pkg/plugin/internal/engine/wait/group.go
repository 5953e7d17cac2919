package wait

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Group holds the waits of one run, in any number of clusters. A member that is up stays watched while others are
// waited for, so that the run reports no pass that has stopped being true.
type Group[M comparable] struct {
	Members []M
	// Await waits for one member's outcome, and acts on it.
	Await func(ctx context.Context, member M, condition Condition)
	// Watched reports false for a member that has no outcome yet, or one that cannot change.
	Watched func(member M) (Watched, bool)
}

// Watched is a member of a Group that was last seen at rest.
type Watched struct {
	Waiter    *Waiter
	Condition Condition
	Last      workload.Progress
}

// Round waits for some members of a Group, and watches the others, until all have an outcome at the same time.
type Round[M comparable] struct {
	group Group[M]
	ctx   context.Context
	// undecided counts the members that have no outcome at present. watching ends when it first is zero.
	undecided    atomic.Int64
	watching     context.Context
	stopWatching context.CancelFunc
	watchers     sync.WaitGroup
}

// NewRound expects one call of Start or Skip for each of the joining members.
func (g Group[M]) NewRound(ctx context.Context, joining []M) *Round[M] {
	r := &Round[M]{group: g, ctx: ctx}
	r.watching, r.stopWatching = context.WithCancel(ctx)
	r.undecided.Store(int64(len(joining)))
	joins := sets.New(joining...)
	for _, member := range g.WatchedMembers() {
		if !joins.Has(member) {
			r.watchers.Go(func() { r.keepWatching(member) })
		}
	}
	return r
}

// Start begins the wait for a member.
func (r *Round[M]) Start(member M, condition Condition) {
	r.watchers.Go(func() {
		r.group.Await(r.ctx, member, condition)
		r.decided()
		r.keepWatching(member)
	})
}

// Skip says that one of the joining members has nothing to wait for.
func (r *Round[M]) Skip() { r.decided() }

// Wait returns when the round is over.
func (r *Round[M]) Wait() {
	r.watchers.Wait()
	r.stopWatching()
}

func (r *Round[M]) decided() {
	if r.undecided.Add(-1) == 0 {
		r.stopWatching()
	}
}

// keepWatching waits for a member again, if it stops being up while others have no outcome.
func (r *Round[M]) keepWatching(member M) {
	unsettled := func(state workload.State) bool { return !state.AtRest() }
	for {
		watched, isWatched := r.group.Watched(member)
		if !isWatched || !watched.Waiter.Watch(r.watching, watched.Condition, unsettled) {
			return
		}
		r.undecided.Add(1)
		watched, _ = r.group.Watched(member) // The timeout of its condition may count from now.
		r.group.Await(r.ctx, member, watched.Condition)
		r.decided()
	}
}

// Confirm asks the server whether the watched members are still up, and waits again for those that are not.
// Their watches would have shown no change if they had stalled, or if a link was down.
func (g Group[M]) Confirm(ctx context.Context) {
	for ctx.Err() == nil {
		doubted := g.doubted(ctx)
		if len(doubted) == 0 || ctx.Err() != nil {
			return
		}
		r := g.NewRound(ctx, doubted)
		for _, member := range doubted {
			watched, _ := g.Watched(member)
			watched.Condition.Confirm = true
			r.Start(member, watched.Condition)
		}
		r.Wait()
	}
}

func (g Group[M]) doubted(ctx context.Context) (doubted []M) {
	members := g.WatchedMembers()
	up := make([]bool, len(members))
	concurrent.Each(members, concurrent.Unlimited, func(i int, member M) {
		watched, _ := g.Watched(member)
		up[i] = watched.Waiter.ReadAgain(ctx, watched.Condition, watched.Last).State.AtRest()
	})
	for i, member := range members {
		if !up[i] {
			doubted = append(doubted, member)
		}
	}
	return doubted
}

// WatchedMembers returns those that are at rest, and still watched.
func (g Group[M]) WatchedMembers() []M {
	return slices.DeleteFunc(slices.Clone(g.Members), func(member M) bool {
		_, isWatched := g.Watched(member)
		return !isWatched
	})
}
