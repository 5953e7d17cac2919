package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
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
	found, _ := owner.Of(object)
	name := fmt.Sprintf("%s %s", found.Kind, found.Name)
	switch {
	case found.Kind == owner.ArgoApplication:
		return Tool{found.String(), "at its next sync", code.ManagedByGitOps}, true
	case found.Kind == owner.FluxKustomization:
		const reconcile = "kustomize.toolkit.fluxcd.io/reconcile"
		disabled := annotations[reconcile] == "disabled" || labels[reconcile] == "disabled"
		return Tool{name, "at its next reconcile", code.ManagedByGitOps}, !disabled
	case found.Kind == owner.FluxHelmRelease:
		return Tool{name, "at its next upgrade, or sooner with drift detection", code.ManagedByGitOps}, true
	case found.Kind == owner.HelmRelease:
		return helm(name, object), true
	case labels["app.kubernetes.io/managed-by"] == "Helm":
		return helm("Helm", object), true
	default:
		return serverSideApplier(object)
	}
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
