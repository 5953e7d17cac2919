package lookup

import (
	"errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

var reasons = map[code.Code]string{
	code.UnknownTag:           "unknown tag",
	code.RegistryDenied:       "denied",
	code.RegistryRateLimited:  "rate-limited",
	code.RegistryUnreachable:  "unreachable",
	code.RegistryReplyRefused: "refused",
	code.RegistryNotAllowed:   "registry not allowed",
}

// Failure turns a container's failed look-up into a finding, and a few words for a table.
func Failure(ref cluster.Ref, container string, err error) (finding reconcile.Finding, reason string) {
	finding = reconcile.Error(code.NoMatchingTag, ref, "container %s: %s", container, err)
	failure, answered := errors.AsType[*registry.Error](err)
	if !answered {
		return finding, "no matching tag"
	}
	finding.Code, finding.Hint = failure.Code, failure.Hint
	return finding, reasons[failure.Code]
}

// IsUnknown tells a registry that says it lacks an image from one that could not say.
func IsUnknown(err error) bool {
	failure, answered := errors.AsType[*registry.Error](err)
	return answered && failure.Code == code.UnknownTag
}

// IsNotAllowed picks the error of a look-up that the user has ruled out.
func IsNotAllowed(err error) bool {
	failure, answered := errors.AsType[*registry.Error](err)
	return answered && failure.Code == code.RegistryNotAllowed
}
