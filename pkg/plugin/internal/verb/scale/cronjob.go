package scale

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// parkedCronJob is the annotation of a CronJob that a park has suspended. It stays readable in every release.
const parkedCronJob = "kubectl-deploy/parked-cronjob"

func isSuspended(cronJob cluster.Object) bool {
	suspended, _ := cluster.Decode[bool](cronJob, "spec", "suspend")
	return suspended
}

// IsParkedCronJob reports whether a park has suspended a CronJob.
func IsParkedCronJob(cronJob cluster.Object) bool {
	_, parked := cronJob.GetAnnotations()[parkedCronJob]
	return parked
}

// planCronJob marks a CronJob in the write that suspends it, so one that was suspended before is never marked.
func planCronJob(cronJob cluster.Object, options Options) Plan {
	was := isSuspended(cronJob)
	p := Plan{Data: Data{Details: Details{WasSuspended: &was, Suspended: &was}}, Maintains: []cluster.Object{cronJob}}
	suspend := options.Mode == Park
	switch reason, left := leftAlone(cronJob, options); {
	case options.CurrentReplicas != nil:
		return p.Fail(reconcile.Error(code.NotScalable, cronJob.Ref(), "a CronJob has no count for --current-replicas"))
	case left:
		return p.Skip(reason)
	case suspend && was:
		p.Message = "already suspended"
		return p
	case !suspend && !IsParkedCronJob(cronJob):
		p.Message = "not parked"
		return p
	}
	change, err := reconcile.Edit(cronJob, func(edited cluster.Object) error {
		edited.RemoveAnnotation(parkedCronJob)
		if suspend {
			edited.Annotate(parkedCronJob, "true")
		}
		return unstructured.SetNestedField(edited.Object, suspend, "spec", "suspend")
	})
	if err != nil {
		return p.Fail(reconcile.Failure(cronJob.Ref(), err))
	}
	p.Changes, p.Data.Suspended, p.Message = []reconcile.Change{change}, &suspend, "resumed"
	if suspend {
		p.Message = "suspended"
		p.Add(suspensionFindings(cronJob)...)
	} else if !was {
		p.Message = "already resumed"
	}
	return p
}

func suspensionFindings(cronJob cluster.Object) (findings []reconcile.Finding) {
	if active, _ := cluster.Decode[[]corev1.ObjectReference](cronJob, "status", "active"); len(active) > 0 {
		findings = append(findings, reconcile.Note(code.JobsStillRun, cronJob.Ref(),
			"what it has started runs to its end: %s", render.Count(len(active), "Job")))
	}
	if tool, managed := reconcile.ManagingTool(cronJob); managed {
		findings = append(findings, reconcile.Warning(tool.Code, cronJob.Ref(),
			"%s will wake it %s, if its manifest sets suspend", tool.Name, tool.When))
	}
	return findings
}

// cronJobsOf returns the selection of the CronJobs that a search would find.
func cronJobsOf(search cluster.Selection) cluster.Selection {
	search.Args, search.DefaultTypes = nil, []cluster.Type{cluster.CronJobs}
	return search
}

// withoutEarlier keeps a CronJob from coming twice, when its type is given beside --cronjobs.
func withoutEarlier(_ context.Context, _ cluster.Reader, found, earlier []cluster.Target) []cluster.Target {
	seen := sets.New[cluster.Ref]()
	for _, target := range earlier {
		seen.Insert(target.Ref())
	}
	return slices.DeleteFunc(found, func(target cluster.Target) bool { return seen.Has(target.Ref()) })
}

// mentionCronJobs tells of those that a search leaves as they are. It says nothing to a user who may not list them.
func (o Options) mentionCronJobs(search cluster.Selection) func(context.Context, *cluster.Client) []reconcile.Finding {
	return func(ctx context.Context, client *cluster.Client) []reconcile.Finding {
		found, _ := client.Select(ctx, cronJobsOf(search))
		var names []string
		for _, target := range found.Targets {
			if target.Err == nil && len(planCronJob(target.Object, o).Changes) > 0 {
				names = append(names, target.GetName())
			}
		}
		if len(names) == 0 {
			return nil
		}
		fate, remedy := "go on", "suspend"
		if o.Mode == Restore {
			fate, remedy = "stay parked", "resume"
		}
		return []reconcile.Finding{
			reconcile.Note(code.CronJobsLeft, cluster.Ref{}, "CronJobs %s: %s", fate, reconcile.Some(names)).
				WithHint("pass --cronjobs to %s them", remedy),
		}
	}
}
