package workload

import (
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
)

// GitOpsManager names the Argo CD application or Flux object that keeps object as it is in Git.
func GitOpsManager(object cluster.Object) (string, bool) {
	labels := object.GetLabels()
	annotations := object.GetAnnotations()
	// Operators copy the tracking ID to their children, so it counts only if it names this very object.
	ref := object.Ref()
	self := fmt.Sprintf(":%s/%s:%s/%s", ref.GroupKind().Group, ref.Kind, ref.Namespace, ref.Name)
	if application, tracked := strings.CutSuffix(annotations["argocd.argoproj.io/tracking-id"], self); tracked {
		return "Argo CD application " + application, true
	}
	if application := labels["argocd.argoproj.io/instance"]; application != "" {
		return "Argo CD application " + application, true
	}
	const reconcile = "kustomize.toolkit.fluxcd.io/reconcile"
	disabled := annotations[reconcile] == "disabled" || labels[reconcile] == "disabled"
	if name := labels["kustomize.toolkit.fluxcd.io/name"]; name != "" && !disabled {
		return "Flux Kustomization " + name, true
	}
	if name := labels["helm.toolkit.fluxcd.io/name"]; name != "" {
		return "Flux HelmRelease " + name, true
	}
	return "", false
}

// HelmRelease names the Helm release that installed object.
func HelmRelease(object cluster.Object) (string, bool) {
	if release := object.GetAnnotations()["meta.helm.sh/release-name"]; release != "" {
		return "Helm release " + release, true
	}
	return "Helm", object.GetLabels()["app.kubernetes.io/managed-by"] == "Helm"
}
