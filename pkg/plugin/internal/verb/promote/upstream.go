package promote

import (
	"cmp"
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// parallelReads bounds the namesakes that are looked at side by side.
const parallelReads = 32

// Upstream is where images are promoted from. It looks at each workload once, however many clusters ask.
type Upstream struct {
	Client *cluster.Client
	// Context names the Client's context, if it is not that of the targets.
	Context string
	// Namespace is where the namesakes are. If it is empty, each is in the namespace of its target.
	Namespace string
	Limits    verdict.Limits
	Checks    *check.Runner
	Now       func() time.Time

	namesakes concurrent.Memo[cluster.Ref, namesake]
}

// describe names the place that the workloads of a namespace are promoted from.
func (u *Upstream) describe(namespace string) string {
	var parts []string
	namespace = cmp.Or(u.Namespace, namespace)
	if namespace != "" {
		parts = append(parts, "namespace "+namespace)
	}
	if u.Context != "" {
		parts = append(parts, "context "+u.Context)
	}
	return strings.Join(parts, " of ")
}

// lookAt returns the namesake of each target.
func (u *Upstream) lookAt(ctx context.Context, targets []workload.Workload) []namesake {
	found := make([]cluster.Target, len(targets))
	for i, target := range targets {
		found[i].Object = target.Type().Stub(cmp.Or(u.Namespace, target.GetNamespace()), target.GetName())
	}
	found = u.Client.GetEach(ctx, found)
	// Only now are the selectors known, by which the namesakes can share their lists of pods.
	reads := u.Client.NewReader(cluster.NewScope(found, rollout.RelatedQueries))
	namesakes := make([]namesake, len(found))
	concurrent.Each(found, parallelReads, func(i int, _ cluster.Target) {
		namesakes[i], _ = u.namesakes.Do(found[i].Ref(), func() (namesake, error) {
			return u.observe(ctx, reads, found[i]), nil
		})
	})
	return namesakes
}

func (u *Upstream) observe(ctx context.Context, reads cluster.Reader, found cluster.Target) namesake {
	if apierrors.IsNotFound(found.Err) {
		return namesake{}
	}
	if found.Err != nil {
		return namesake{unread: new(reconcile.Failure(found.Ref(), found.Err))}
	}
	w, failure := rollout.ReadWorkload(ctx, reads, found.Object)
	if failure != nil {
		return namesake{unread: failure}
	}
	judged := verdict.Rollout{Workload: w, Standard: verdict.EveryPod}
	judgement := verdict.AtOneLook(ctx, reads, judged, u.Limits, u.Now())
	if judgement.PodsErr != nil {
		return namesake{unread: new(reconcile.Failure(found.Ref(), judgement.PodsErr))}
	}
	n := newNamesake(w, judgement, u.Limits.Soak, u.Now())
	if n.unhealthy == "" && u.Checks != nil {
		n.findings, n.unhealthy = u.runChecks(ctx, w, judgement.NewPods)
	}
	return n
}

// runChecks says why a namesake's checks have not all passed. Nothing is written to the source, or run for it.
func (u *Upstream) runChecks(
	ctx context.Context, w workload.Workload, pods []corev1.Pod,
) (findings []reconcile.Finding, unhealthy string) {
	chosen, findings := u.Checks.For(w)
	checks, others := check.Split(chosen.Checks, check.Kind.Repeats)
	if unrunnable, found := u.Checks.Unrunnable(w.Ref(), checks); found {
		findings = append(findings, unrunnable)
	}
	if failure, invalid := reconcile.FirstError(findings); invalid {
		return nil, failure.Message + "; " + failure.Hint
	}
	findings = append(findings, check.LeftOut(others, "the source is only read")...)
	subject := check.SubjectOf(w.Ref(), pods, u.Now())
	if len(checks) == 0 || len(subject.Pods) == 0 {
		return findings, ""
	}
	if worst := check.Worst(check.Once(ctx, u.Checks, checks, subject)); worst.Outcome != check.Passed {
		return findings, worst.Told()
	}
	return append(findings, reconcile.Note(code.CheckPassed, cluster.Ref{},
		"the source has passed these checks: %s", reconcile.Some(check.Names(checks)))), ""
}
