// Package owner reads the labels and annotations by which Helm, Flux and Argo CD mark what they deploy.
package owner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Kind is a tool's unit of deployment, in words for a message.
type Kind string

// The kinds.
const (
	ArgoApplication   Kind = "Argo CD application"
	FluxKustomization Kind = "Flux Kustomization"
	FluxHelmRelease   Kind = "Flux HelmRelease"
	HelmRelease       Kind = "Helm release"
)

// HelmSelector matches the objects of any Helm release. Only their annotations say of which.
const HelmSelector = "app.kubernetes.io/managed-by=Helm"

// The types of Flux's own objects.
var (
	FluxHelmReleases   = cluster.NewType("helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases")
	FluxKustomizations = cluster.NewType("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations")
)

// Owner is one release, Kustomization or application.
type Owner struct {
	Kind Kind
	// Namespace is its own, which need not be that of its objects. It is empty where that is not known, or any will do.
	Namespace string
	Name      string
}

func (o Owner) String() string { return fmt.Sprintf("%s %s", o.Kind, o.QualifiedName()) }

// QualifiedName returns NAME, or NAMESPACE/NAME.
func (o Owner) QualifiedName() string { return strings.TrimPrefix(o.Namespace+"/"+o.Name, "/") }

// Of returns an object's owner. Flux's comes before the Helm release that Flux has made.
func Of(object cluster.Object) (Owner, bool) {
	for _, kind := range []Kind{ArgoApplication, FluxKustomization, FluxHelmRelease, HelmRelease} {
		if found, marked := OfKind(kind, object); marked {
			return found, true
		}
	}
	return Owner{}, false
}

// OfKind returns the owner of one kind that has marked an object.
func OfKind(kind Kind, object cluster.Object) (Owner, bool) {
	found := Owner{Kind: kind}
	switch kind {
	case ArgoApplication:
		found.Namespace, found.Name = splitApplication(argoApplication(object))
	case FluxKustomization:
		found.Namespace, found.Name = fluxLabels(object, "kustomize.toolkit.fluxcd.io")
	case FluxHelmRelease:
		found.Namespace, found.Name = fluxLabels(object, "helm.toolkit.fluxcd.io")
	case HelmRelease:
		annotations := object.GetAnnotations()
		found.Namespace = annotations["meta.helm.sh/release-namespace"]
		found.Name = annotations["meta.helm.sh/release-name"]
	}
	return found, found.Name != ""
}

// Owns reports whether an object has the owner's marks.
func (o Owner) Owns(object cluster.Object) bool {
	found, marked := OfKind(o.Kind, object)
	return marked && o.Is(found)
}

// HasInstanceLabel reports whether an object has the label that was Argo CD's mark before version 3.
// Charts set that label too, so it counts only on an object that has no other owner.
func (o Owner) HasInstanceLabel(object cluster.Object) bool {
	const maxLabelLength = 63
	_, owned := Of(object)
	label := object.GetLabels()["app.kubernetes.io/instance"]
	if o.Kind != ArgoApplication || owned || label == "" {
		return false
	}
	namespace, name := splitApplication(label)
	cutShort := len(label) == maxLabelLength &&
		strings.HasPrefix(strings.ReplaceAll(o.QualifiedName(), "/", "_"), label)
	return cutShort || o.Is(Owner{Kind: o.Kind, Namespace: namespace, Name: name})
}

// Is reports whether found is the owner that o asks for.
func (o Owner) Is(found Owner) bool {
	return found.Kind == o.Kind && found.Name == o.Name && (o.Namespace == "" || found.Namespace == o.Namespace)
}

// WithoutMarks returns labels or annotations less those that would make a tool take another object for its own.
func WithoutMarks(keys map[string]string) map[string]string {
	marks := []string{
		"app.kubernetes.io/managed-by", "app.kubernetes.io/instance", "meta.helm.sh/", "argocd.argoproj.io/",
		"kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/",
	}
	keys = maps.Clone(keys)
	maps.DeleteFunc(keys, func(key, _ string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(key, mark) })
	})
	return keys
}

func fluxLabels(object cluster.Object, group string) (namespace, name string) {
	labels := object.GetLabels()
	return labels[group+"/namespace"], labels[group+"/name"]
}

func argoApplication(object cluster.Object) string {
	// Operators copy the tracking ID to their children, so it counts only if it names this very object.
	ref := object.Ref()
	self := fmt.Sprintf(":%s/%s:%s/%s", ref.GroupKind().Group, ref.Kind, ref.Namespace, ref.Name)
	trackingID := object.GetAnnotations()["argocd.argoproj.io/tracking-id"]
	if application, tracked := strings.CutSuffix(trackingID, self); tracked {
		return application
	}
	return object.GetLabels()["argocd.argoproj.io/instance"]
}

// splitApplication reads NAMESPACE_NAME, which marks an application outside Argo CD's own namespace.
func splitApplication(mark string) (namespace, name string) {
	if namespace, name, qualified := strings.Cut(mark, "_"); qualified {
		return namespace, name
	}
	return "", mark
}
