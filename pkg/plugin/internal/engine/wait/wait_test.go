package wait

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// timeline stands in for a cache. It answers by how long the wait has lasted on the test's fake clock.
type timeline struct {
	started time.Time
	at      func(elapsed time.Duration) ([]cluster.Object, error)
}

func (s timeline) List(context.Context, cluster.Query) ([]cluster.Object, error) {
	return s.at(time.Since(s.started))
}

func (timeline) Subscribe(cluster.Query, func(_, _ cluster.Object)) func() { return func() {} }

func (timeline) Restart() {}

// server stands in for the reads that go past the cache.
type server struct {
	cluster.Reader
	source Source
}

func (s server) List(ctx context.Context, query cluster.Query) ([]cluster.Object, error) {
	return s.source.List(ctx, query)
}

func (s server) GetAlone(ctx context.Context, _ cluster.Resource, _, _ string) (cluster.Object, error) {
	_, err := s.source.List(ctx, cluster.Query{})
	return cluster.Object{}, err
}

type silent struct{}

func (silent) Update(cluster.Ref, workload.Progress, time.Duration) {}
func (silent) Done(cluster.Ref)                                     {}

// web returns a state of one object, whose annotation tells the judge what to say.
func web(uid types.UID, version string, state workload.State) []cluster.Object {
	object := cluster.Deployments.Stub("shop", "web")
	object.SetUID(uid)
	object.SetResourceVersion(version)
	object.Annotate("state", string(state))
	return []cluster.Object{object}
}

func judgeByAnnotation(now Snapshot) workload.Progress {
	return workload.Progress{State: workload.State(now.Object.GetAnnotations()["state"])}
}

func TestABadVerdictIsCheckedAgainstFreshReads(t *testing.T) {
	always := func(objects []cluster.Object, err error) Source {
		return timeline{at: func(time.Duration) ([]cluster.Object, error) { return objects, err }}
	}
	for _, c := range []struct {
		watched, live, want workload.State
		liveErr             error
	}{
		{watched: workload.Pending, live: workload.Done, want: workload.Done},
		{watched: workload.Failed, live: workload.Done, want: workload.Done},
		{watched: workload.Failed, live: workload.Failed, want: workload.Failed},
		{watched: workload.Failed, live: workload.Pending, want: workload.TimedOut},
		{watched: workload.Pending, liveErr: errors.New("no answer"), want: workload.Unknown},
	} {
		synctest.Test(t, func(t *testing.T) {
			stale := web("u", "5", c.watched)
			waiter := waiterOn(always(stale, nil), always(web("u", "6", c.live), c.liveErr))
			got := waiter.Until(t.Context(), Condition{Object: stale[0], Judge: judgeByAnnotation})
			if got.State != c.want {
				t.Errorf("%+v: got %+v", c, got)
			}
		})
	}
}

func TestTheTimeoutCanCountFromTheLastProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pending := web("u", "5", workload.Pending)
		source := timeline{at: func(time.Duration) ([]cluster.Object, error) { return pending, nil }}
		waiter, started := waiterOn(source, source), time.Now()
		advances := 5 * waiter.Timeout
		condition := Condition{Object: pending[0], Judge: judgeByAnnotation, Started: started}
		condition.Advanced = func() time.Time { return started.Add(min(time.Since(started), advances)) }
		got := waiter.Until(t.Context(), condition)
		took := time.Since(started)
		if got.State != workload.TimedOut || took.Round(waiter.Timeout) != advances+waiter.Timeout {
			t.Errorf("after %s: got %+v", took, got)
		}
	})
}

func TestHowAWaitEnds(t *testing.T) {
	pending := web("u", "5", workload.Pending)
	for name, c := range map[string]struct {
		// later and err are what the source answers from 10 seconds on.
		later     []cluster.Object
		err       error
		interrupt bool
		want      workload.State
	}{
		"the judge is satisfied":  {later: web("u", "6", workload.Done), want: workload.Done},
		"it never is":             {later: pending, want: workload.TimedOut},
		"an interrupt":            {later: pending, interrupt: true, want: workload.Interrupted},
		"the object is deleted":   {want: workload.Superseded},
		"the object is replaced":  {later: web("other", "6", workload.Done), want: workload.Superseded},
		"a state from before":     {later: web("u", "4", workload.Done), want: workload.Unknown},
		"the cluster goes silent": {err: errors.New("no answer"), want: workload.Unknown},
		"reading is forbidden": {err: apierrors.NewForbidden(schema.GroupResource{}, "", nil),
			want: workload.Unknown},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			if c.interrupt {
				time.AfterFunc(30*time.Second, interrupt)
			}
			source := timeline{time.Now(), func(elapsed time.Duration) ([]cluster.Object, error) {
				if elapsed < 10*time.Second {
					return pending, nil
				}
				return c.later, c.err
			}}
			waiter := waiterOn(source, source)
			if got := waiter.Until(ctx, Condition{Object: pending[0], Judge: judgeByAnnotation}); got.State != c.want {
				t.Errorf("%s: got %+v, want %s", name, got, c.want)
			}
		})
	}
}

func waiterOn(watched, live Source) *Waiter {
	newReader := func(*cluster.Scope) cluster.Reader { return server{source: live} }
	return &Waiter{Source: watched, NewReader: newReader, Timeout: time.Minute, Reporter: silent{}}
}

func TestTargetsThatTimeOutTogetherShareTheirReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pending := web("u", "5", workload.Pending)
		source := timeline{at: func(time.Duration) ([]cluster.Object, error) { return pending, nil }}
		waiter := waiterOn(source, source)
		var readers atomic.Int32
		waiter.NewReader = func(*cluster.Scope) cluster.Reader {
			readers.Add(1)
			return server{source: source}
		}
		concurrent.Each(make([]int, 200), concurrent.Unlimited, func(i, _ int) {
			time.Sleep(time.Duration(i) * 5 * time.Millisecond)
			got := waiter.Until(t.Context(), Condition{Object: pending[0], Judge: judgeByAnnotation})
			if got.State != workload.TimedOut {
				t.Errorf("got %+v", got)
			}
		})
		if got := readers.Load(); got > freshBurst+3 {
			t.Errorf("200 timeouts within a second took %d readers", got)
		}
	})
}
