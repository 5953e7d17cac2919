package await

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// site is the work in one cluster. Its subjects share one set of watches.
type site struct {
	*fleet.Site
	options  Options
	waiter   *wait.Waiter
	measurer check.Measurer
	subjects []*subject
	// failedJob is set once a Job has failed. Any subject's goroutine may set it.
	failedJob atomic.Pointer[failedJob]
}

// failedJob cuts the wait short for the other objects, which often cannot come up without that Job's work.
type failedJob struct {
	ref cluster.Ref
	// lastCall leaves the others the time that a rollout which is under way needs for its verdict.
	lastCall time.Time
}

// newSite starts watches that last until ctx ends.
func newSite(ctx context.Context, found *fleet.Site, o Options) *site {
	s := &site{Site: found, options: o}
	if s.Err != nil {
		return s
	}
	targets := s.Selected.Targets()
	scope := cluster.NewScope(targets, rollout.RelatedQueries)
	s.waiter = &wait.Waiter{
		Source:    s.Client.NewCache(ctx, wait.CacheOptions(scope)),
		NewReader: s.Client.NewReader,
		Timeout:   s.Timeout,
		Reporter:  s.Progress,
	}
	s.measurer = o.MeasurerOf(s.Member)
	reads := s.Client.NewReader(scope)
	s.subjects = make([]*subject, len(targets))
	concurrent.Each(targets, s.Concurrency, func(i int, target cluster.Target) {
		s.subjects[i] = s.newSubject(ctx, reads, target)
	})
	return s
}

// newSubject gives a target its judge, or else its final result.
func (s *site) newSubject(ctx context.Context, reads cluster.Reader, target cluster.Target) *subject {
	ref, containers := target.Ref(), containersOf(ctx, reads, target)
	it := &subject{site: s, known: Result{Target: ref, UID: target.GetUID()}}
	it.known.Data.Images = imagesOf(containers)
	if s.KeepObjects && target.Err == nil {
		it.known.Objects = []cluster.Object{target.Object}
	}
	state := s.options.arrivalAt(containers)
	if state.applies() {
		it.known.Data.Arrived = new(state.complete())
	}
	for _, given := range state.uncompared {
		it.known.Add(
			reconcile.Note(code.NotChecked, ref, "it has only the tag of %s, so no digest was compared", given),
		)
	}
	switch {
	case apierrors.IsForbidden(target.Err) && target.GetName() != "" && !mayHaveStatus(ctx, reads, target.Object):
		it.conclude(passedOver(noStatus(target.Object)))
	case target.Err != nil:
		it.conclude(unknown(reconcile.Failure(ref, target.Err)))
	case !state.complete():
		it.conclude(unknown(reconcile.Error(code.ImageNeverArrived, ref,
			"the image never arrived: after %s, %s", s.Timeout, strings.Join(state.missing, "; "))))
	case target.Is(cluster.CronJobs):
		it.conclude(passedOver(workload.Passive.Because("a CronJob has no rollout")))
	case target.Is(cluster.Jobs):
		it.judge = &jobJudge{job: target.Object, logLines: s.options.LogLines}
	case rollout.IsWorkload(target.Object):
		s.giveWorkloadJudge(ctx, reads, it, target.Object, state.present)
	default:
		it.judge = newStatusJudge(ctx, reads, target.Object, s.options)
	}
	return it
}

// giveWorkloadJudge is given the images that the workload must keep.
func (s *site) giveWorkloadJudge(
	ctx context.Context, reads cluster.Reader, it *subject, target cluster.Object, images map[string]string,
) {
	w, failure := rollout.ReadWorkload(ctx, reads, target)
	if failure != nil {
		it.conclude(unknown(*failure))
		return
	}
	chosen, findings := s.options.Checks.For(w)
	checks, jobs := check.Split(chosen.Checks, func(kind check.Kind) bool { return kind != check.KindJob })
	if unrunnable, found := s.options.Checks.Unrunnable(w.Ref(), checks); found {
		findings = append(findings, unrunnable)
	}
	if failure, invalid := reconcile.FirstError(findings); invalid {
		it.conclude(unknown(failure))
		return
	}
	it.known.Add(slices.Concat(findings, check.LeftOut(jobs, "wait writes nothing"))...)
	monitor := check.NewMonitor(ctx, s.measurer, w.Ref(), checks, s.options.Soak)
	judge := verdict.New(verdict.OfTemplate(w, images), s.options.Limits).WithChecks(verdict.Checks{Monitor: monitor})
	it.judge = &workloadJudge{Judge: judge, logLines: s.options.LogLines}
}

func imagesOf(containers []workload.Container) (images []string) {
	for _, container := range containers {
		if !container.Init {
			images = append(images, container.Image)
		}
	}
	return images
}

func (s *site) subjectsToJudge() (subjects []*subject) {
	for _, it := range s.subjects {
		if it.judge != nil {
			subjects = append(subjects, it)
		}
	}
	return subjects
}

func (s *site) noteFailedJob(ref cluster.Ref) {
	lastCall := time.Now().Add(s.options.Soak + s.options.Grace)
	s.failedJob.CompareAndSwap(nil, &failedJob{ref: ref, lastCall: lastCall})
}

// unlessCutShort ends a wait that has outlasted a failed Job for too long.
func (s *site) unlessCutShort(progress workload.Progress, now time.Time) workload.Progress {
	job := s.failedJob.Load()
	if job == nil || progress.State != workload.Pending || now.Before(job.lastCall) {
		return progress
	}
	return workload.Unknown.Because("not waited for any longer, as %s has failed: %s", job.ref, progress.Message)
}

func (s *site) results() (results []Result) {
	if s.Err != nil {
		return []Result{fleet.Failure[Details](s.Context, s.Err)}
	}
	for _, it := range s.subjects {
		results = append(results, it.result.InContext(s.Context))
	}
	return results
}
