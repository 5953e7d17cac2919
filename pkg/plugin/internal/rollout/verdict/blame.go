package verdict

import (
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// suspects returns the problems that the image of a changed container could have caused.
func (j *Judge) suspects(problems []workload.Problem) []workload.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(problem workload.Problem) bool {
		return !j.changed().Has(problem.Container) || !couldBeTheImages(problem)
	})
}

func couldBeTheImages(problem workload.Problem) bool {
	switch problem.Kind {
	case workload.Crashing, workload.NotReady:
		return true
	case workload.InvalidImage:
		return problem.Reason == "InvalidImageName"
	case workload.PullFailing:
		return problem.Reason != "RegistryUnavailable"
	case workload.Misconfigured:
		// These two are about the image's own user and entry point.
		return containsAny(problem.Message, "runAsNonRoot", "no command specified")
	default:
		return false
	}
}

// probeFailureThreshold is Kubernetes' default for how often a probe must fail to count.
const probeFailureThreshold = 3

// Blame returns the containers whose new image has caused a failure.
// isMissing asks whether the registry has lost a container's image.
func (j Judgement) Blame(evidence []reconcile.Evidence, isMissing func(container string) bool) (containers []string) {
	containers = slices.Clone(j.condemned)
	for _, suspect := range j.Suspects {
		known := slices.Contains(containers, suspect.Container)
		if j.Verdict == Failed && !known && proven(suspect, evidence, isMissing) {
			containers = append(containers, suspect.Container)
		}
	}
	return containers
}

func proven(suspect workload.Problem, evidence []reconcile.Evidence, isMissing func(container string) bool) bool {
	switch {
	case suspect.Kind == workload.NotReady:
		return slices.ContainsFunc(evidence, func(item reconcile.Evidence) bool {
			// A startup probe is meant to fail for a while. If it fails for too long, the container restarts.
			return item.Container == suspect.Container && item.ProbeFailures >= probeFailureThreshold &&
				!strings.HasPrefix(item.Probe, "Startup")
		})
	case suspect.Kind != workload.PullFailing, suspect.Reason == "SignatureValidationFailed":
		return true
	// The runtime gives every failed pull one reason, so only its words tell these from a network's or a login's fault.
	case containsAny(suspect.Message, "no match for platform", "no image found in", "no matching manifest",
		"SignatureValidationFailed", "unsupported media type", "invalid tar header"):
		return true
	default:
		return isMissing(suspect.Container)
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
