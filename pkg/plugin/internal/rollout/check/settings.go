package check

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// AllChecks stands for every one among those to skip.
const AllChecks = "all"

// Settings is what the user asked of the checks of a run.
type Settings struct {
	// Given are those from the command line. One replaces a workload's own of the same name.
	Given []Check
	// Skip holds the names of those to go without.
	Skip       []string
	Prometheus Prometheus
	// LogLines is how much of a reply, a Job's log or a command's output goes into the evidence.
	LogLines int
}

// Chosen are the checks of one workload.
type Chosen struct {
	Checks []Check
	// Skipped are the names of those that the user goes without.
	Skipped []string
}

// For returns a workload's checks, and the findings about that choice. With an error among them, there are no checks.
func (s Settings) For(w workload.Workload) (chosen Chosen, _ []reconcile.Finding) {
	text, annotated := w.Annotations()[Annotation]
	// A CronJob has no pods to ask.
	if !annotated && len(s.Given) == 0 || w.Is(cluster.CronJobs) {
		return Chosen{}, nil
	}
	own, err := parse(strings.NewReader(text), fromWorkload)
	switch {
	case err != nil && slices.Contains(s.Skip, AllChecks):
		own, chosen.Skipped = nil, []string{AllChecks}
	case err != nil:
		return Chosen{}, []reconcile.Finding{invalid(w.Ref(), "annotation %s: %s", Annotation, err)}
	}
	given := slices.DeleteFunc(slices.Clone(s.Given), func(c Check) bool { return !c.isFor(w.Object) })
	own = slices.DeleteFunc(own, func(c Check) bool { return slices.Contains(Names(given), c.Name) })
	for _, c := range slices.Concat(own, given) {
		if slices.Contains(s.Skip, AllChecks) || slices.Contains(s.Skip, c.Name) {
			chosen.Skipped = append(chosen.Skipped, c.Name)
		} else {
			chosen.Checks = append(chosen.Checks, c)
		}
	}
	if failure, found := unknownPort(w, chosen.Checks); found {
		return Chosen{}, []reconcile.Finding{failure}
	}
	if len(chosen.Skipped) == 0 {
		return chosen, nil
	}
	return chosen, []reconcile.Finding{
		reconcile.Warning(
			code.ChecksSkipped,
			cluster.Ref{},
			"going without these checks: %s",
			reconcile.Some(chosen.Skipped),
		),
	}
}

func invalid(ref cluster.Ref, format string, args ...any) reconcile.Finding {
	return reconcile.Error(code.InvalidCheck, ref, format, args...).WithHint("mend it, or pass --skip-checks")
}

func unknownPort(w workload.Workload, checks []Check) (reconcile.Finding, bool) {
	for _, c := range checks {
		if c.Kind != KindHTTP || c.HTTP.Port.Type == intstr.Int {
			continue
		}
		template, _ := cluster.Decode[corev1.PodTemplateSpec](w.Holder, workload.TemplatePath(w.Holder)...)
		if _, err := portNumber(template.Spec, c.HTTP.Port); err != nil {
			return invalid(w.Ref(), "check %s: %s", c.Name, err), true
		}
	}
	return reconcile.Finding{}, false
}

// Unrunnable returns an error for a check that could never have a result with these settings.
func (s Settings) Unrunnable(ref cluster.Ref, checks []Check) (reconcile.Finding, bool) {
	i := slices.IndexFunc(checks, func(c Check) bool { return c.Kind == KindMetric })
	if i < 0 || s.Prometheus.isGiven() {
		return reconcile.Finding{}, false
	}
	return reconcile.Error(code.CheckBroken, ref, "check %s has no Prometheus to ask", checks[i].Name).
		WithHint("pass --prometheus, or --skip-checks=%s", reconcile.ShellWord(checks[i].Name)), true
}

// Unused warns of each given check that none of the selected workloads has, as after a slip in its name.
func (s Settings) Unused(selected []cluster.Target) (findings []reconcile.Finding) {
	for _, c := range s.Given {
		has := func(target cluster.Target) bool {
			return c.isFor(target.Object) && !target.Is(cluster.Jobs) && !target.Is(cluster.CronJobs)
		}
		if len(selected) > 0 && !slices.ContainsFunc(selected, has) {
			findings = append(findings, reconcile.Warning(code.ChecksLeftOut, cluster.Ref{},
				"check %s is not run, as it is for none of the selected workloads", c.Name))
		}
	}
	return findings
}

// LeftOut says that checks are not run, and why. It names no workload, so that it is said once for many.
func LeftOut(checks []Check, why string) []reconcile.Finding {
	if len(checks) == 0 {
		return nil
	}
	return []reconcile.Finding{reconcile.Note(code.ChecksLeftOut, cluster.Ref{},
		"these checks are left out, as %s: %s", why, reconcile.Some(Names(checks)))}
}
