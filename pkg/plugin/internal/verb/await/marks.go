package await

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
)

// ofOwner returns the targets that belong to the owner, and those that could not be read, which may too.
func (s *search) ofOwner(ctx context.Context, reads cluster.Reader, found []cluster.Target) []cluster.Target {
	switch s.Owner.Kind {
	case owner.FluxKustomization, owner.FluxHelmRelease:
		return s.ofFlux(ctx, reads, found)
	case owner.ArgoApplication:
		return s.ofArgo(found)
	default:
		return keep(found, s.isOfHelmRelease)
	}
}

// isOfHelmRelease takes the release to be in the namespace that is searched, as helm -n does.
func (s *search) isOfHelmRelease(object cluster.Object) bool {
	release := s.Owner
	if release.Namespace == "" && !s.Selection.AllNamespaces {
		release.Namespace = object.GetNamespace()
	}
	return release.Owns(object)
}

func (s *search) ofArgo(found []cluster.Target) []cluster.Target {
	has := func(mark func(cluster.Object) bool) bool {
		return slices.ContainsFunc(found, func(target cluster.Target) bool { return mark(target.Object) })
	}
	if has(s.Owner.Owns) || !has(s.Owner.HasInstanceLabel) {
		return keep(found, s.Owner.Owns)
	}
	s.findings = append(s.findings, reconcile.Note(code.Searched, cluster.Ref{},
		"nothing has a tracking ID of %s, so the label app.kubernetes.io/instance is used", s.Owner))
	return keep(found, s.Owner.HasInstanceLabel)
}

// ofFlux also returns the owner's HelmReleases, and what they have deployed, which has only their own marks.
func (s *search) ofFlux(ctx context.Context, reads cluster.Reader, found []cluster.Target) []cluster.Target {
	var releases []cluster.Target
	targets := keep(found, func(object cluster.Object) bool {
		release, isOwners := s.helmReleaseOf(ctx, reads, object)
		if isOwners && !slices.ContainsFunc(slices.Concat(found, releases), isNamed(release.Ref())) {
			releases = append(releases, cluster.Target{Object: release})
		}
		return isOwners || s.Owner.Owns(object) || s.isOwnersHelmRelease(object)
	})
	return append(targets, releases...)
}

// helmReleaseOf returns the HelmRelease that has deployed an object, if that is the owner's.
func (s *search) helmReleaseOf(
	ctx context.Context,
	reads cluster.Reader,
	object cluster.Object,
) (cluster.Object, bool) {
	mark, marked := owner.OfKind(owner.FluxHelmRelease, object)
	if !marked || s.Owner.Kind == owner.FluxHelmRelease && !s.Owner.Owns(object) {
		return cluster.Object{}, false
	}
	release, err := reads.GetAlone(ctx, owner.FluxHelmReleases.Resource, mark.Namespace, mark.Name)
	if err != nil && !apierrors.IsNotFound(err) {
		unread := reconcile.NotChecked(cluster.Ref{}, mark.String(), err).As(reconcile.SeverityError)
		if apierrors.IsForbidden(err) {
			unread.Severity = reconcile.SeverityWarning // A role in the workloads' namespace does not cover Flux's.
		}
		if !slices.Contains(s.findings, unread) {
			s.findings = append(s.findings, unread)
		}
	}
	return release, err == nil && s.isOwnersHelmRelease(release)
}

func (s *search) isOwnersHelmRelease(object cluster.Object) bool {
	self := owner.Owner{Kind: owner.FluxHelmRelease, Namespace: object.GetNamespace(), Name: object.GetName()}
	return object.Is(owner.FluxHelmReleases) && (s.Owner.Owns(object) || s.Owner.Is(self))
}

func isNamed(ref cluster.Ref) func(cluster.Target) bool {
	return func(target cluster.Target) bool { return target.Ref() == ref }
}

func keep(found []cluster.Target, wanted func(cluster.Object) bool) (kept []cluster.Target) {
	for _, target := range found {
		if target.Err != nil || wanted(target.Object) {
			kept = append(kept, target)
		}
	}
	return kept
}
