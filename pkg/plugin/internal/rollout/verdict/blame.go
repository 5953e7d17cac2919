package verdict

import (
	"slices"
	"strings"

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

// Proof says what else must be known before a suspect's image is blamed.
type Proof int

// The kinds of proof.
const (
	// NoneNeeded is for a problem that speaks for itself.
	NoneNeeded Proof = iota
	// FailedProbe is for a container that is not ready, and may only have just started.
	FailedProbe
	// ImageMissing is for a failed pull that may be the network's, a login's or the registry's doing.
	ImageMissing
)

// ProofNeeded reads the runtime's words for a failed pull, as it gives them all one reason.
func ProofNeeded(suspect workload.Problem) Proof {
	switch {
	case suspect.Kind == workload.NotReady:
		return FailedProbe
	case suspect.Kind != workload.PullFailing, suspect.Reason == "SignatureValidationFailed":
		return NoneNeeded
	case containsAny(suspect.Message, "no match for platform", "no image found in", "no matching manifest",
		"SignatureValidationFailed", "unsupported media type", "invalid tar header"):
		return NoneNeeded
	default:
		return ImageMissing
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
