package task

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestOnlyTheTasksOwnExitIsEvidence(t *testing.T) {
	const (
		failed  = "{type: Failed, status: 'True', reason: BackoffLimitExceeded}"
		late    = "{type: Failed, status: 'True', reason: DeadlineExceeded}"
		sidecar = ", {name: mesh, state: {running: {}}}"
		evicted = "conditions: [{type: DisruptionTarget, status: 'True'}], "
	)
	exits := func(code, others string) string {
		return "containerStatuses: [{name: main, state: {terminated: {exitCode: " + code + "}}}" + others + "]"
	}
	for _, c := range []struct {
		job, pod string
		want     State
	}{
		{"", "", Running},
		{"{type: Complete, status: 'True'}", "", Succeeded},
		{"", exits("0", sidecar), Succeeded},
		{"", exits("1", sidecar), Failed},
		{"", exits("1", ""), Running}, // Its Job may try again.
		{failed, exits("1", ""), Failed},
		{failed, evicted + exits("137", ""), CutShort},
		{late, exits("143", ""), CutShort},
		{failed, "", CutShort},
	} {
		job := fixture.Object(t, "{apiVersion: batch/v1, kind: Job, status: {conditions: ["+c.job+"]}}")
		pod, err := cluster.Decode[corev1.Pod](fixture.Object(t, "{apiVersion: v1, kind: Pod, status: {"+c.pod+"}}"))
		if got := Observe(job, []corev1.Pod{pod}, []string{"main"}); got.State != c.want || err != nil {
			t.Errorf("%q with %q: got %+v, %v; want %d", c.job, c.pod, got, err, c.want)
		}
	}
}

func TestAJobsNameFitsInALabel(t *testing.T) {
	cronJob := cluster.CronJobs.Stub("shop", strings.Repeat("a", 49)+"-bc")
	cronJob.Set(3, "spec", "jobTemplate", "spec", "backoffLimit")
	job := FromCronJob(cronJob, "0123456789ab")
	limit, _ := cluster.Decode[int](job, "spec", "backoffLimit")
	if want := strings.Repeat("a", 49) + "-0123456789ab"; job.GetName() != want || limit != 3 {
		t.Errorf("got %s with the limit %d", job.GetName(), limit)
	}
}
