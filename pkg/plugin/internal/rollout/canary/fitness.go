package canary

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/autoscaling"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Inspect returns an error for a Deployment whose versions must not overlap, and warns of what a canary disturbs.
func Inspect(ctx context.Context, reads cluster.Reader, deployment workload.Workload) []reconcile.Finding {
	ref := deployment.Ref()
	refuse := func(format string, args ...any) []reconcile.Finding {
		refusal := reconcile.Error(code.CanaryRefused, ref, "it can have no canary, as "+format, args...)
		return []reconcile.Finding{refusal.WithHint("ship it without --canary")}
	}
	spec, _ := cluster.Decode[appsv1.DeploymentSpec](deployment.Object, "spec") // The server has checked it.
	if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return refuse("its strategy Recreate says that two versions must not run at once")
	}
	for _, volume := range spec.Template.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		name := volume.PersistentVolumeClaim.ClaimName
		claim, err := cluster.As[corev1.PersistentVolumeClaim](
			reads.Get(ctx, cluster.VolumeClaims.Resource, ref.Namespace, name))
		if err != nil {
			return refuse("it is not known whether claim %s can be shared: %s", name, cluster.Explain(err))
		}
		if modes := claim.Spec.AccessModes; !slices.ContainsFunc(modes, isShared) {
			return refuse("its claim %s is %s", name, modes[0])
		}
	}
	return autoscalerWarnings(ctx, reads, ref)
}

func isShared(mode corev1.PersistentVolumeAccessMode) bool {
	return mode == corev1.ReadWriteMany || mode == corev1.ReadOnlyMany
}

func autoscalerWarnings(ctx context.Context, reads cluster.Reader, ref cluster.Ref) []reconcile.Finding {
	var unread []reconcile.Finding
	// KEDA's own HorizontalPodAutoscaler is not the one to name.
	for _, kind := range []cluster.Type{autoscaling.ScaledObjects, autoscaling.Horizontal} {
		all, err := autoscaling.Read(ctx, reads, kind, ref.Namespace)
		if found := all[autoscaling.TargetOf(ref)]; len(found) > 0 {
			return []reconcile.Finding{reconcile.Warning(code.CanaryDisturbsAutoscaler, ref,
				"%s counts the canary's pods too, and may scale the Deployment or hold back while they run",
				found[0].Ref())}
		}
		if err != nil && kind == autoscaling.Horizontal {
			unread = append(unread, reconcile.NotChecked(cluster.Ref{}, "for autoscalers", err))
		}
	}
	return unread
}
