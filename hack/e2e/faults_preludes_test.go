package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox"
	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
)

const migrationCronJob = `
apiVersion: batch/v1
kind: CronJob
metadata: {name: migrate}
spec:
  schedule: "0 0 29 2 *"
  suspend: true
  jobTemplate:
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "$EARLIER", args: [--task]}]}}}
`

// preludeScenarios have a good image, with a migration before its canary, and a broken one.
var preludeScenarios = []rolloutScenario{
	{name: "good", verb: "release $APP:1 --canary 1 --migrate cronjob/migrate"},
	{name: "broken", verb: "release $APP:1 --canary 1", broken: true},
}

// TestFaultsInPreludes kills a run at each of its requests, and breaks each of its writes in every way.
func TestFaultsInPreludes(t *testing.T) {
	t.Parallel()
	seed, box := faultSeed(), fullSandbox(t)
	t.Logf("repeat these trials with -fault-seed=%s", seed)
	for _, s := range preludeScenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			undisturbed := newPreludeTrial(t, box, s)
			undisturbed.runToGoal()
			cases := undisturbed.faultCases()
			if !*allFaults {
				cases = sampleOf(cases, rolloutSampleSize, randomFor(t, seed))
			}
			for _, c := range cases {
				t.Run(c.String(), func(t *testing.T) {
					t.Parallel()
					newPreludeTrial(t, box, s).testFault(c)
				})
			}
		})
	}
}

type preludeTrial struct {
	*rolloutTrial
	serving objectRef
}

func newPreludeTrial(t *testing.T, box *sandbox.Sandbox, s rolloutScenario) preludeTrial {
	s.objects, s.targets = rollingDeployment+"---"+migrationCronJob, "deploy/web"
	r := newRolloutTrial(t, box, s)
	return preludeTrial{r, refOf(r.observe().livePods()[0])}
}

// madeUpName matches the random end of a canary's name, or the digest in a migration's.
var madeUpName = regexp.MustCompile(`(canary|migrate)-\w+`)

// faultCases goes by the requests of the trial's last run. Kills go by position, as the number of polls varies.
func (r preludeTrial) faultCases() (cases []faultCase) {
	for position := range r.w.pluginRequests(proxy.Request.FromPlugin) {
		cases = append(cases, faultCase{fault: "SIGKILL", pattern: "^", skip: position})
	}
	var writes []string
	for _, line := range r.w.pluginRequests(proxy.Request.Writes) {
		writes = append(writes, madeUpName.ReplaceAllString(r.pathPattern(line), `$1-\w+`)+`(\?|$)`)
	}
	return append(cases, slices.DeleteFunc(faultCasesFor(writes), func(c faultCase) bool {
		return !slices.Contains(rolloutWriteFaults, c.fault)
	})...)
}

func (r preludeTrial) testFault(c faultCase) {
	got := r.run(r.args, r.inject(c)...)
	if r.w.proxy.Fired() == 0 {
		r.t.Skip("this run has needed fewer requests")
	}
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("the run with the fault exited %d:\n%s", got.code, got.text)
		}
	})
	if got.code == 0 && (r.broken || imageOf(r.web()) != r.newer) {
		r.t.Fatal("it exited 0 without a good rollout")
	}
	r.expireLeases()
	r.runToGoal()
}

func (r preludeTrial) web() *unstructured.Unstructured { return r.get("deployments.v1.apps/web") }

// expireLeases stands in for the passing of a lease, which the transcript canary-lease really waits for.
func (r preludeTrial) expireLeases() {
	for ref, job := range r.canaries("jobs.v1.batch") {
		if _, leased, _ := unstructured.NestedInt64(job.Object, "spec", "activeDeadlineSeconds"); !leased {
			r.t.Fatalf("%s has no deadline", ref)
		}
		// It may have gone since.
		_ = r.patch("jobs.v1.batch/"+ref.Name, types.MergePatchType, `{"spec":{"activeDeadlineSeconds":1}}`)
	}
	r.awaitNoCanary()
}

func (r preludeTrial) awaitNoCanary() {
	must(r.t, poll(func() error {
		for ref := range r.canaries("jobs.v1.batch", "replicasets.v1.apps", "pods.v1.") {
			return fmt.Errorf("%s stays", ref)
		}
		return nil
	}))
}

func (r preludeTrial) canaries(resources ...string) snapshot {
	found := snapshot{}
	for ref, object := range r.snapshotOf(resources...) {
		if object.GetLabels()["kubectl-deploy/canary"] != "" {
			found[ref] = object
		}
	}
	return found
}

// runToGoal requires one migration and a rollout of a good image, and no harm from a broken one.
func (r preludeTrial) runToGoal() {
	r.w.proxy.Reset()
	got := r.run(r.args)
	r.awaitNoCanary()
	pods, migrations := r.snapshotOf("pods.v1."), 0
	for ref := range pods {
		if strings.HasPrefix(ref.Name, "migrate-") {
			migrations++
		}
	}
	switch web := r.web(); {
	case r.broken && (got.code != 1 || rejectedIn(web) != r.newer):
		r.t.Fatalf("exit code %d, and %q is rejected:\n%s", got.code, rejectedIn(web), got.text)
	case r.broken && (imageOf(web) != r.earlier || pods[r.serving] == nil):
		r.t.Fatalf("the serving pod was replaced:\n%s", got.text)
	case !r.broken && (got.code != 0 || imageOf(web) != r.newer || rejectedIn(web) != ""):
		r.t.Fatalf("exit code %d, with %s:\n%s", got.code, imageOf(web), got.text)
	case !r.broken && migrations != 1:
		r.t.Fatalf("the migration has run %d times:\n%s", migrations, got.text)
	}
}
