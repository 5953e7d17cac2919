package run

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// WithoutForbiddenAddOns lets a role search that does not cover every add-on's kinds, as the built-in roles may not.
// It drops the failures of the kinds that the user did not ask for by name, and returns those kinds.
func WithoutForbiddenAddOns(
	selection cluster.Selection, found []cluster.Target,
) (rest []cluster.Target, forbidden []cluster.Resource) {
	rest = slices.DeleteFunc(slices.Clone(found), func(target cluster.Target) bool {
		unasked := len(selection.Args) == 0 && target.GetName() == "" && !IsBuiltIn(target.Object)
		if unasked && apierrors.IsForbidden(target.Err) {
			forbidden = append(forbidden, target.Resource)
			return true
		}
		return false
	})
	return rest, forbidden
}

// IsBuiltIn reports whether an object is of a kind that Kubernetes itself serves.
func IsBuiltIn(object cluster.Object) bool {
	group := object.GroupVersionKind().Group
	return scheme.Scheme.IsGroupRegistered(group) ||
		group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}
