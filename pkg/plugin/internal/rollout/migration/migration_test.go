package migration

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

func pinned(name, digit string) string { return name + "@sha256:" + strings.Repeat(digit, 64) }

func newCronJob(t *testing.T) workload.Workload {
	object := fixture.Object(t, `
apiVersion: batch/v1
kind: CronJob
metadata: {name: migrate}
spec:
  suspend: true
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 0
      template:
        spec:
          initContainers: [{name: scripts, image: "reg.example/sql:1"}]
          containers: [{name: flyway, image: "reg.example/flyway:9"}, {name: app, image: "reg.example/app:1"}]`)
	cronJob, err := workload.Read(object, object)
	if err != nil {
		t.Fatal(err)
	}
	return cronJob
}

func TestForMatchesByRepository(t *testing.T) {
	app, newer := pinned("reg.example/app:2", "a"), pinned("reg.example/app:3", "b")
	for _, c := range []struct {
		shipped []string
		want    map[string]string
		refusal string
	}{
		{shipped: []string{app, pinned("reg.example/web:2", "c")}, want: map[string]string{"app": app}},
		{shipped: []string{pinned("reg.example/web:2", "c")}},
		{shipped: []string{app, newer}, refusal: "could get either"},
		{shipped: []string{"reg.example/app:2"}, refusal: "has no digest"},
	} {
		m, err := For(newCronJob(t), c.shipped)
		if c.refusal != "" && !strings.Contains(fmt.Sprint(err), c.refusal) ||
			c.refusal == "" && (err != nil || !maps.Equal(m.Images, c.want)) {
			t.Errorf("%v: got %v, %v", c.shipped, m.Images, err)
		}
	}
}

// A key is stored, so these values must never change.
func TestKeyGoesByDigestsAlone(t *testing.T) {
	for want, images := range map[string]map[string]string{
		"aaaaaaaaaaaa": {"one": pinned("app:2", "a"), "other": pinned("mirror.example/app:stable", "a")},
		"ccd722928bd9": {"one": pinned("app", "b"), "other": pinned("sql", "a")},
	} {
		if got := (Migration{Images: images}).Key(); got != want {
			t.Errorf("%v: got %s, want %s", images, got, want)
		}
	}
}

func TestAnInitContainersImageLeavesTheDecisionToTheMainContainer(t *testing.T) {
	cronJob := newCronJob(t)
	m, _ := For(cronJob, []string{pinned("reg.example/sql:2", "a")})
	job, err := m.newJob(cronJob.Object)
	if err != nil {
		t.Fatal(err)
	}
	if got := decidingContainers(job); len(got) != 1 || got[0] != "flyway" {
		t.Errorf("%v decide", got)
	}
	if job.Part("spec", "suspend") != true || job.Part("spec", "ttlSecondsAfterFinished") != nil {
		t.Errorf("it could run or go before it is on record: %v", job.Part("spec"))
	}
}

func TestRecordedState(t *testing.T) {
	for text, want := range map[string]State{
		"succeeded 2026-03-02T21:04:05Z": DoneBefore,
		"succeeded\n":                    DoneBefore,
		"failed 2026-03-02T21:04:05Z":    Failed,
		"started 2026-03-02T21:04:05Z":   Started,
		"":                               Started,
		"a later release's word":         Started,
	} {
		cronJob := newCronJob(t).Object
		cronJob.Annotate("migration.kubectl-deploy/abc", text)
		if got := recordedState(cronJob, "abc"); got != want || recordedState(cronJob, "other") != Due {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAFullRecordDropsItsOldest(t *testing.T) {
	cronJob := newCronJob(t).Object
	for i := range maxRecords + 1 {
		store(cronJob, fmt.Sprint(9999-i), Succeeded, time.Unix(int64(i), 0))
	}
	if keys := recordedKeys(cronJob); len(keys) != maxRecords || keys[0] != "9998" {
		t.Errorf("%d records, from %s", len(keys), keys[0])
	}
}
