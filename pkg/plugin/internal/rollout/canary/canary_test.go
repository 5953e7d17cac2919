package canary

import (
	"maps"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

func canaryOf(t *testing.T, name string) (batchv1.Job, appsv1.ReplicaSet) {
	deployment := fixture.Object(t, `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: `+name+`
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {argocd.argoproj.io/tracking-id: "shop:apps/Deployment:shop/web"}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, pod-template-hash: abc, kubectl-deploy/canary: copied}}
    spec: {containers: [{name: app, image: "app:1"}, {name: mesh, image: "mesh:1"}]}`)
	w, err := workload.Read(deployment, deployment)
	if err != nil {
		t.Fatal(err)
	}
	made, err := objectsFor(w, map[string]string{"app": "app:2"}, 3)
	job, jobErr := cluster.As[batchv1.Job](made.job, err)
	set, setErr := cluster.As[appsv1.ReplicaSet](made.replicaSet, err)
	if jobErr != nil || setErr != nil {
		t.Fatal(jobErr, setErr)
	}
	return job, set
}

func TestOnlyTheMovedImageChanges(t *testing.T) {
	_, set := canaryOf(t, "web")
	containers := set.Spec.Template.Spec.Containers
	if containers[0].Image != "app:2" || containers[1].Image != "mesh:1" || *set.Spec.Replicas != 3 {
		t.Errorf("%d pods with %v", *set.Spec.Replicas, containers)
	}
}

func TestItIsNoRevisionAndNoOtherToolsObject(t *testing.T) {
	job, set := canaryOf(t, "web")
	id := job.Labels[workload.CanaryLabel]
	want := map[string]string{"app": "web", workload.CanaryLabel: id}
	for _, got := range []map[string]string{set.Labels, set.Spec.Selector.MatchLabels, set.Spec.Template.Labels} {
		if !maps.Equal(got, want) {
			t.Errorf("labels %v, want %v", got, want)
		}
	}
	if len(job.Labels) != 1 || len(job.Annotations)+len(set.Annotations) > 0 {
		t.Errorf("labels %v, annotations %v and %v", job.Labels, job.Annotations, set.Annotations)
	}
}

func TestItsJobHasNoPodAndExpires(t *testing.T) {
	job, _ := canaryOf(t, strings.Repeat("long", 50))
	spec := job.Spec
	if *spec.Parallelism != 0 || *spec.TTLSecondsAfterFinished != 0 || *spec.ActiveDeadlineSeconds > 60 {
		t.Errorf("spec %+v", spec)
	}
	if len(job.Name) > 63 {
		t.Errorf("%s is too long for a label", job.Name)
	}
}
