package workload

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// LatestVersion returns the number of a DeploymentConfig's newest rollout.
func LatestVersion(config cluster.Object) int64 {
	version, _, _ := unstructured.NestedInt64(config.Object, "status", "latestVersion")
	return version
}

// AwaitsFirstVersion reports whether an object is a DeploymentConfig that has never been rolled out.
func AwaitsFirstVersion(object cluster.Object) bool {
	return object.Is(cluster.DeploymentConfigs) && LatestVersion(object) == 0
}

// VersionName returns the name of the ReplicationController of a DeploymentConfig's newest rollout.
func VersionName(config cluster.Object) string {
	return fmt.Sprintf("%s-%d", config.GetName(), LatestVersion(config))
}

// VersionQuery returns the query for that ReplicationController.
func VersionQuery(config cluster.Object) cluster.Query {
	return cluster.ReplicationControllers.Stub(config.GetNamespace(), VersionName(config)).Query()
}

// VersionProgress judges one rollout of a DeploymentConfig by its ReplicationController.
// The DeploymentConfig's own conditions can still describe the rollout before.
func VersionProgress(controller cluster.Object) Progress {
	annotations := controller.GetAnnotations()
	switch phase := cmp.Or(annotations["openshift.io/deployment.phase"], "New"); phase {
	case "Complete":
		return Done.Because("%s is complete", controller.Ref())
	case "Failed":
		if annotations["openshift.io/deployment.cancelled"] == "true" {
			return Failed.Because("%s was cancelled", controller.Ref())
		}
		return Failed.Because("%s failed; see kubectl logs %s-deploy", controller.Ref(), controller.GetName())
	default:
		return Pending.Because("%s is %s", controller.Ref(), phase)
	}
}
