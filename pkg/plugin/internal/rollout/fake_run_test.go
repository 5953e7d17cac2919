package rollout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// world is some clusters, each a wave of its own, and what has been done to them.
type world struct {
	t        fixture.T
	mu       sync.Mutex
	clusters []*fakeCluster
	images   int
}

// newWorld has a cluster for each list of kinds. All run one healthy image.
func newWorld(t fixture.T, kinds ...[]string) *world {
	w := &world{t: t}
	first := w.newImage(healthy)
	for i, own := range kinds {
		c := &fakeCluster{mu: &w.mu, name: fmt.Sprint("c", i)}
		for _, kind := range own {
			c.add(t, kind, first)
		}
		w.clusters = append(w.clusters, c)
	}
	return w
}

func (w *world) newImage(kind behaviour) string {
	w.images++
	return fmt.Sprintf("app:%d-%s@sha256:%064d", w.images, kind, w.images)
}

func (w *world) workloads() (all []*fakeWorkload) {
	for _, c := range w.clusters {
		all = append(all, c.workloads...)
	}
	return all
}

// call is one run of release.
type call struct {
	Image     string
	Staged    bool
	Batch     int
	Wait      WaitPolicy
	OnFailure FailurePolicy
	DryRun    reconcile.DryRun
}

// faultKind is something that goes wrong in a run.
type faultKind string

const (
	refusal     faultKind = "refusal"
	lostReply   faultKind = "lost reply"
	cutLink     faultKind = "cut link"
	interrupt   faultKind = "interrupt"
	kill        faultKind = "kill"
	otherImage  faultKind = "someone sets an image"
	otherLabels faultKind = "someone sets a label"
)

// fault strikes Delay after the run's write number Write. A refusal or a lost reply is that write's own.
type fault struct {
	Kind  faultKind
	Write int
	Delay time.Duration
	// Victim picks a cluster or a workload.
	Victim int
}

// seenWrite is one that a cluster has stored.
type seenWrite struct {
	workload *fakeWorkload
	from, to string
	rollback bool
	// unproven lists the Deployments of earlier waves that had not been up for the soak on the image by then.
	unproven []string
}

// ran is what a call has done.
type ran struct {
	plan    Plan
	results []Result
	writes  []seenWrite
	// finished counts the last events of each step.
	finished map[int]int
	// struck says that the fault came while the run lasted.
	struck bool
}

func (r ran) succeeded() bool {
	_, broken := reconcile.FirstError(r.plan.Findings)
	return !broken && !slices.ContainsFunc(r.results, func(result Result) bool {
		return result.Outcome == reconcile.Failed || result.Data.Phase == NotReached
	})
}

var errCut = &url.Error{Op: "Get", URL: "https://cluster", Err: io.ErrUnexpectedEOF}

// runner is one call under way. The world's lock guards it.
type runner struct {
	*world
	ran
	fault    fault
	cancel   context.CancelFunc
	attempts int
	timer    *time.Timer
}

func (w *world) run(c call, f fault) ran {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	r := &runner{world: w, fault: f, cancel: cancel, ran: ran{finished: map[int]int{}}}
	var sites []Site
	for i, own := range w.clusters {
		client := r.clientOf(i)
		site := Site{Context: own.name, Wave: 1, Cluster: client, Source: releaseOf(c.Image)}
		if c.Staged {
			site.Wave = i + 1
		}
		for _, target := range own.workloads {
			site.Targets = append(site.Targets, cluster.Target{Object: target.withStatus()})
		}
		site.Selected = slices.Values(site.Targets)
		sites = append(sites, site)
	}
	prepared := Prepare(ctx, sites, c.options())
	var report Report
	prepared.Execute(ctx, report.Observe, func(e Event) {
		if last, isLast := e.(StepFinished); isLast {
			r.finished[last.Step]++
		}
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
	}
	r.cancel = nil
	r.plan, r.results = prepared.Plan, report.Results()
	return r.ran
}

func (c call) options() Options {
	policy := Policy{Staged: c.Staged, Wait: c.Wait, OnFailure: c.OnFailure, Timeout: 6 * time.Second}
	policy.Limits = verdict.Limits{Soak: fakeSoak, MaxRestarts: 3, Grace: time.Second}
	return Options{
		Run:          record.Run{Verb: "release"},
		Policy:       policy,
		Batch:        Share{count: c.Batch},
		AllOrNothing: true,
		DryRun:       c.DryRun,
		Concurrency:  2,
		Now:          time.Now,
		Registry: func(context.Context, cluster.Reader, workload.Workload) lookup.Registry {
			return fakeregistry.Repository{}
		},
	}
}

func releaseOf(name string) Source {
	wanted, _ := image.Parse(name)
	return func(_ context.Context, _ cluster.Reader, w workload.Workload) (r Resolution) {
		Order{}.Assign(&r, Present{Workload: w, Memory: record.Of(w)}, w.Containers[0], Wanted{Image: wanted})
		return r
	}
}

func (r *runner) clientOf(wave int) fakeClient {
	client := fakeClient{fakeCluster: r.clusters[wave]}
	client.linkErr = func() error {
		if r.struck && (r.fault.Kind == kill || r.fault.Kind == cutLink && r.fault.Victim%len(r.clusters) == wave) {
			return errCut
		}
		return nil
	}
	client.onWrite = func(w *fakeWorkload, after cluster.Object) (refused, lost error) {
		r.attempts++
		due := r.attempts == r.fault.Write
		switch {
		case due && r.fault.Kind == refusal:
			r.struck = true
			return apierrors.NewForbidden(w.object.Resource.GroupResource(), "", errors.New("refused")), nil
		case due && r.fault.Kind == lostReply:
			r.struck, lost = true, errCut
		case due:
			r.timer = time.AfterFunc(r.fault.Delay, r.strike)
		}
		r.note(wave, w, after)
		return nil, lost
	}
	return client
}

func (r *runner) note(wave int, w *fakeWorkload, after cluster.Object) {
	written, _ := workload.Read(after, after)
	seen := seenWrite{workload: w, from: w.image(), to: written.Containers[0].Image}
	seen.rollback = seen.from != seen.to && record.Of(written).Newest().Rollback
	for _, earlier := range r.clusters[:wave] {
		for _, other := range earlier.workloads {
			up, restarts := other.podState()
			soaked := !up.IsZero() && time.Since(up) >= fakeSoak || restarts > 0 && behaviourOf(seen.to) == crashesLate
			if other.object.Is(cluster.Deployments) && (other.image() != seen.to || !soaked) {
				seen.unproven = append(seen.unproven, earlier.name+"/"+other.object.GetName())
			}
		}
	}
	r.writes = append(r.writes, seen)
}

func (r *runner) strike() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cancel == nil {
		return
	}
	r.struck = true
	all := r.workloads()
	victim := all[r.fault.Victim%len(all)]
	switch r.fault.Kind {
	case interrupt, kill:
		r.cancel()
	case otherImage:
		victim.setImage(foreignImage)
	case otherLabels:
		changed := victim.object.Copy()
		changed.Label("team", "shop")
		victim.store(changed)
	}
}

var foreignImage = "app:hotfix-healthy@" + fakeregistry.Digest("f")

func (w *fakeWorkload) setImage(name string) {
	changed := w.object.Copy()
	read, _ := workload.Read(changed, changed)
	_ = workload.SetImage(changed, read.Containers[0], name)
	w.store(changed)
}

func (w *fakeWorkload) memory() record.Memory {
	read, _ := workload.Read(w.object, w.object)
	return record.Of(read)
}
