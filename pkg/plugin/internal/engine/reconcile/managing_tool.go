package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Tool is a program that keeps an object as a manifest says, and so undoes a change to the live one.
type Tool struct {
	Name string
	// When says when it does so, as in "at its next sync".
	When string
	// Code is that of a warning about it.
	Code code.Code
}

// ManagingTool returns the tool that will apply an object's manifest again.
func ManagingTool(object cluster.Object) (Tool, bool) {
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	if application := argoApplication(object); application != "" {
		return Tool{"Argo CD application " + application, "at its next sync", code.ManagedByGitOps}, true
	}
	if name := labels["kustomize.toolkit.fluxcd.io/name"]; name != "" {
		const reconcile = "kustomize.toolkit.fluxcd.io/reconcile"
		disabled := annotations[reconcile] == "disabled" || labels[reconcile] == "disabled"
		return Tool{"Flux Kustomization " + name, "at its next reconcile", code.ManagedByGitOps}, !disabled
	}
	if name := labels["helm.toolkit.fluxcd.io/name"]; name != "" {
		const when = "at its next upgrade, or sooner with drift detection"
		return Tool{"Flux HelmRelease " + name, when, code.ManagedByGitOps}, true
	}
	if release := annotations["meta.helm.sh/release-name"]; release != "" {
		return helm("Helm release "+release, object), true
	}
	if labels["app.kubernetes.io/managed-by"] == "Helm" {
		return helm("Helm", object), true
	}
	return serverSideApplier(object)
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

func helm(name string, object cluster.Object) Tool {
	// Without server-side apply, Helm compares a custom resource with its last manifest, and not with the live one.
	builtIn := !strings.Contains(object.GroupVersionKind().Group, ".")
	if !builtIn && len(object.Appliers()) == 0 {
		return Tool{name, "at an upgrade that changes that field", code.ManagedByHelm}
	}
	return Tool{name, "at its next upgrade or rollback", code.ManagedByHelm}
}

// serverSideApplier passes over those that only add something, such as a label.
func serverSideApplier(object cluster.Object) (Tool, bool) {
	appliers := object.Appliers()
	i := slices.IndexFunc(appliers, func(applier cluster.Applier) bool { return applier.OwnsTemplate })
	switch {
	case i < 0:
		return Tool{}, false
	case appliers[i].Name == "kubectl":
		return Tool{"kubectl apply --server-side", "when it is next run", code.ManagedByApply}, true
	default:
		return Tool{"field manager " + appliers[i].Name, "at its next apply", code.ManagedByApply}, true
	}
}
