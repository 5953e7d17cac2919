// Package verdict judges a rollout from the states that a wait shows it. It only reads, and is given the time.
package verdict

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
)

// Verdict says how a rollout ended. It is empty for one that came to rest before all its pods had the image.
type Verdict string

// The verdicts, as records and reports spell them.
const (
	// Passed means that the new pods were seen up for the soak.
	Passed Verdict = "passed"
	// Failed means that there is evidence: a new pod has failed, or the rollout has stopped advancing.
	Failed Verdict = "failed"
	// Unknown means that there is no evidence either way. It never takes anything back.
	Unknown Verdict = "unknown"
)

// DefaultLimits are those of a run that was given none.
var DefaultLimits = Limits{Soak: 15 * time.Second, MaxRestarts: 3, Grace: 20 * time.Second}

// Limits say how much a rollout may go through before it has failed, and how long it must hold to have succeeded.
type Limits struct {
	// Soak is how long the new pods must stay ready with no restart.
	Soak time.Duration
	// MaxRestarts is the number of restarts, or of failed pulls, that fails a changed container.
	MaxRestarts int32
	// Grace is how long a problem may last that the change need not have caused.
	Grace time.Duration
	// TimeoutFromProgress counts the timeout from the last pod that came up, as a progress deadline does.
	TimeoutFromProgress bool
}

// Rollout is what is judged.
type Rollout struct {
	// Workload is as the write left it, or as it was read if nothing was written.
	Workload workload.Workload
	// JustWritten says that the Workload's status is still that of the rollout before.
	JustWritten bool
	// Images maps containers to the images that they must keep. Any other change to the template is followed.
	Images map[string]string
	Trial  Trial
	// Changed are the containers that are on trial.
	Changed sets.Set[string]
	// FailedBefore are those among them that were crashing with the earlier image too.
	FailedBefore sets.Set[string]
	Standard     Standard
	// Earlier is the verdict that the rollout has had so far.
	Earlier  Verdict
	Blockers BlockerPolicy
}

// Trial says what a rollout's verdict is about.
type Trial int

const (
	// ImageTrial is about the images of the Changed containers. A later change by others can leave it unknown.
	ImageTrial Trial = iota
	// TemplateTrial is about the whole pod template, whoever writes it. A later change starts it anew.
	TemplateTrial
)

// OfTemplate returns the rollout of whatever template a workload has. images are those that it must keep.
func OfTemplate(w workload.Workload, images map[string]string) Rollout {
	changed := sets.New[string]()
	for _, container := range w.Containers {
		changed.Insert(container.Name)
	}
	return Rollout{
		Workload:    w,
		JustWritten: workload.StatusIsStale(w.Object, false),
		Images:      images,
		Trial:       TemplateTrial,
		Changed:     changed,
		Standard:    EveryPod,
	}
}

// Standard says how much of a workload must be up.
type Standard int

const (
	// OnePod lets a workload that has finished its rollout lack some pods, as long as none crashes.
	OnePod Standard = iota
	// EveryPod is for an image that has yet to prove itself, or that other workloads are to get.
	EveryPod
)

// Judgement is a verdict, together with how the wait ended and what was seen last.
type Judgement struct {
	Verdict Verdict
	workload.Progress
	Observation
	// Checks has the last result of each.
	Checks []check.Result
	// Futile says why going back would not mend a rollout that has failed. It is empty if it might.
	Futile string

	// condemned are the containers whose images a check, an analysis or a person has turned down.
	condemned []string
}

// Observation is what a Judge saw last.
type Observation struct {
	Object cluster.Object
	// Controller is how far its controller says that it has got.
	Controller workload.Progress
	// Problems keep the pods from being ready. When the rollout has failed, the first is the cause.
	Problems []workload.Problem
	// Suspects are those of the Problems that a changed container's image could have caused.
	Suspects []workload.Problem
	// NewPods are those with the rollout's template.
	NewPods []corev1.Pod
	// OldPods are the others. Neither has those that are terminating, or are on LostNodes.
	OldPods []corev1.Pod
	// LostNodes are those of its pods' nodes that have stopped answering.
	LostNodes []string
	// OnlyOldPods says that the Problems are those of pods which the rollout leaves as they are.
	OnlyOldPods bool
	// Blocking are the pods to delete when the progress is Blocked.
	Blocking []types.UID
	// PodsErr says why the pods could not be judged, and ByStatus that the workload's status stood in for some.
	PodsErr  error
	ByStatus bool
	// Degraded says what a workload lacks that has passed because it serves.
	Degraded string
}

// AtOneLook judges a workload that is not waited for. As there is no later look, a crash loop gets no grace.
func AtOneLook(ctx context.Context, reads cluster.Reader, rollout Rollout, limits Limits, now time.Time) Judgement {
	j, list := New(rollout, limits), wait.ListOrGet(reads)
	j.failures.hopelessGrace = 0
	return j.Conclude(j.look(wait.Snapshot{
		Object: rollout.Workload.Object,
		Now:    now,
		List:   func(query cluster.Query) ([]cluster.Object, error) { return list(ctx, query) },
	}))
}
