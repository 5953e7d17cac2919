package verdict

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const argoRecordings = "../../../../../hack/recorded/argo-rollouts"

const (
	argoPod = `{apiVersion: v1, kind: Pod, status: {%s}, metadata: {name: web-%[2]s-%[3]d, uid: web-%[2]s-%[3]d,
		ownerReferences: [{name: web-%[2]s, controller: true}], labels: {app: web, rollouts-pod-template-hash: %[2]q}}}`
	podIsUp    = `conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, state: {running: {}}}]`
	podCrashes = `containerStatuses: [{name: app, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}}}]`
)

// argoState is one state in a recording. A template is given only when it changes.
type argoState struct {
	At         float64
	Generation int64
	By         string
	Template   map[string]any
	Status     map[string]any
	// Deployment is set for a change to the one that the Rollout's workloadRef names.
	Deployment *argoState
}

// argoCluster shows a Rollout as its controller left it. The recordings have no pods, so they are made up.
type argoCluster struct {
	cluster.Reader
	t *testing.T
	// crashes says what the pods of the current revision do.
	crashes         bool
	rollout, holder cluster.Object
	version         int
}

func (c *argoCluster) enter(state argoState) {
	c.rollout, c.holder = c.rollout.Copy(), c.holder.Copy()
	changed := c.rollout
	if state.Deployment != nil {
		state, changed = *state.Deployment, c.holder
	}
	c.version++
	changed.SetResourceVersion(fmt.Sprint(c.version))
	changed.SetGeneration(state.Generation)
	if state.Template != nil {
		changed.Set(state.Template, "spec", "template")
	}
	if state.Status != nil {
		changed.Set(state.Status, "status")
	}
	if c.holder.Is(cluster.ArgoRollouts) {
		c.holder = c.rollout
	}
}

func (c *argoCluster) List(_ context.Context, query cluster.Query) (objects []cluster.Object, _ error) {
	if query.Resource == c.holder.Resource {
		return []cluster.Object{c.holder}, nil
	}
	if query.Resource != cluster.Pods.Resource {
		return nil, nil
	}
	status, _ := cluster.Decode[struct {
		Hash     string `json:"currentPodHash"`
		Replicas int    `json:"replicas"`
		Updated  int    `json:"updatedReplicas"`
	}](c.rollout, "status")
	for i := range status.Replicas {
		hash, life := status.Hash, podIsUp
		if i >= status.Updated {
			hash = "earlier"
		} else if c.crashes {
			life = podCrashes
		}
		objects = append(objects, fixture.Object(c.t, fmt.Sprintf(argoPod, life, hash, i)))
	}
	return objects, nil
}

// judgeArgo shows a Judge every state from one of the plugin's writes up to the next, or until it has seen enough.
func judgeArgo(t *testing.T, name string, write int) Judgement {
	t.Helper()
	var recording struct {
		Applied []map[string]any
		Before  argoState
		States  []argoState
	}
	text, err := os.ReadFile(filepath.Join(argoRecordings, name+".yaml"))
	if err == nil {
		err = yaml.Unmarshal(text, &recording)
	}
	if err != nil {
		t.Fatal(err)
	}
	c := &argoCluster{t: t, crashes: strings.HasSuffix(name, "crashing")}
	for _, applied := range recording.Applied {
		manifest, _ := yaml.Marshal(applied)
		if object := fixture.Object(t, string(manifest)); object.Is(cluster.ArgoRollouts) {
			c.rollout = object
		} else if object.Is(cluster.Deployments) {
			c.holder = object
		}
	}
	if !c.holder.Exists() {
		c.holder = c.rollout
	}
	c.enter(recording.Before)

	var judge *Judge
	var progress workload.Progress
	for _, state := range recording.States {
		c.enter(state)
		if state.By == "plugin" || state.Deployment != nil && state.Deployment.By == "plugin" {
			write--
			if write < 0 {
				break
			}
			w, _ := workload.Read(c.rollout, c.holder)
			images := map[string]string{"app": w.Containers[0].Image}
			r := Rollout{Workload: w, JustWritten: true, Images: images, Changed: sets.New("app"), Standard: EveryPod}
			judge = New(r, Limits{MaxRestarts: DefaultLimits.MaxRestarts})
		}
		progress = judge.look(wait.Snapshot{
			Object: c.rollout,
			Now:    time.Unix(1, 0).Add(time.Duration(state.At * float64(time.Second))),
			List:   func(query cluster.Query) ([]cluster.Object, error) { return c.List(t.Context(), query) },
		})
		if write == 0 && progress.State != workload.Pending {
			break
		}
	}
	if progress.State == workload.Pending {
		progress.State = workload.TimedOut
	}
	return judge.Conclude(progress)
}

func TestArgoRolloutsRecordings(t *testing.T) {
	const paused = "it is paused until it is promoted"
	judgedFiles := sets.New[string]()
	for _, c := range []struct {
		recording string
		// write counts the plugin's writes from 1. The second is an undo.
		write   int
		verdict Verdict
		blamed  bool
		says    string
	}{
		{"respelt-good", 1, Passed, false, "it is healthy"},
		{"respelt-crashing", 1, Failed, true, "CrashLoopBackOff"},
		{"workload-ref-crashing", 1, Failed, true, "CrashLoopBackOff"},
		{"abort", 1, Failed, true, "RolloutAborted"},
		{"analysis-failed", 1, Failed, true, `Metric "score" assessed Failed`},
		{"analysis-inconclusive", 1, Unknown, false, "its analysis is inconclusive"},
		{"analysis-running", 1, Unknown, false, "is still running"},
		{"blue-green-manual", 1, "", false, paused},
		{"blue-green-manual", 2, "", false, paused},
		{"undo-through-pause", 1, "", false, paused},
		{"undo-through-pause", 2, "", false, paused},
	} {
		judgedFiles.Insert(filepath.Join(argoRecordings, c.recording+".yaml"))
		got := judgeArgo(t, c.recording, c.write)
		blamed := slices.Contains(got.Blame(nil, nil), "app")
		if got.Verdict != c.verdict || blamed != c.blamed || !strings.Contains(got.Message, c.says) {
			t.Errorf("%+v: got verdict %q and blamed %t: %s", c, got.Verdict, blamed, got.Message)
		}
	}
	if files, _ := filepath.Glob(argoRecordings + "/*.yaml"); !judgedFiles.Equal(sets.New(files...)) {
		t.Errorf("the recordings are %v, and the cases have %v", files, sets.List(judgedFiles))
	}
}
