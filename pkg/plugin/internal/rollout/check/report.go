package check

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// told is the message, with the query that it is about.
func (r Result) told() string {
	if r.Query == "" {
		return r.Message
	}
	return r.Message + "; the query was " + r.Query
}

// Told is String, with the query, for where no evidence shows that.
func (r Result) Told() string {
	r.Message = r.told()
	return r.String()
}

// Notes tell of the checks that have passed. Only a metric has more to say than that, and names its workload.
func Notes(ref cluster.Ref, results []Result) (findings []reconcile.Finding) {
	var others []string
	for _, result := range results {
		switch {
		case result.Outcome != Passed:
		case result.Kind == KindMetric:
			findings = append(findings, reconcile.Note(code.CheckPassed, ref, "%s", result.Told()))
		default:
			others = append(others, result.Name)
		}
	}
	if len(others) > 0 {
		findings = append(findings,
			reconcile.Note(code.CheckPassed, cluster.Ref{}, "these checks have passed: %s", reconcile.Some(others)))
	}
	return findings
}

// Evidence has an entry for each check that has failed or, if none has, for each that has no result.
func Evidence(results []Result) (found []reconcile.Evidence) {
	reasons := map[Outcome]string{Failed: "CheckFailed", Unknown: "CheckUnknown"}
	for _, result := range results {
		if result.Outcome != Passed && result.Outcome == Worst(results).Outcome {
			found = append(found, reconcile.Evidence{
				Check:   result.Name,
				Pod:     result.Pod,
				Reason:  reasons[result.Outcome],
				Message: result.Message,
				Query:   result.Query,
				Log:     result.output,
			})
		}
	}
	return found
}
