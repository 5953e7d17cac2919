package record

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Memory is what one workload remembers.
type Memory struct {
	// Err says why the history cannot be read. The next write starts a new one.
	Err error

	workload            workload.Workload
	annotations, labels map[string]string
	writes              []Write
	// rewound says that kubectl rollout undo has replaced the annotations with older ones.
	// recovered says that those from before were found again, and are the ones held here.
	rewound, recovered bool
}

// Of returns what a workload's own labels and annotations say.
func Of(w workload.Workload) Memory {
	m := Memory{workload: w, annotations: w.Holder.GetAnnotations(), labels: w.Holder.GetLabels()}
	m.writes, m.Err = decodeHistory(m.annotations)
	written, labelled := m.labels[lastWriteLabel]
	m.rewound = labelled && (len(m.writes) == 0 || m.writes[0].Template != written)
	return m
}

// Read is Of, but also finds what kubectl rollout undo has taken from a Deployment.
// The ReplicaSet that was undone keeps a copy of the annotations from its time.
func Read(ctx context.Context, reads cluster.Reader, w workload.Workload) Memory {
	m := Of(w)
	if !m.Incomplete() {
		return m
	}
	query, _ := workload.RevisionQuery(w.Holder)
	replicaSets, _ := reads.List(ctx, query) // Without them it stays Incomplete.
	return m.recoverFrom(replicaSets)
}

func (m Memory) recoverFrom(replicaSets []cluster.Object) Memory {
	for _, replicaSet := range replicaSets {
		writes, _ := decodeHistory(replicaSet.GetAnnotations())
		endsWithLastWrite := len(writes) > 0 && writes[0].Template == m.labels[lastWriteLabel]
		if !endsWithLastWrite || !metav1.IsControlledBy(replicaSet, m.workload.Holder) {
			continue
		}
		if !m.recovered || writes[0].Time.After(m.writes[0].Time) {
			m.writes, m.annotations, m.recovered = writes, replicaSet.GetAnnotations(), true
		}
	}
	return m
}

// Incomplete reports whether the history is known to lack its newest writes.
func (m Memory) Incomplete() bool {
	return m.rewound && !m.recovered && m.Err == nil && m.workload.Holder.Is(cluster.Deployments)
}

// Doubt returns a warning if the workload may have had runs that its history does not show.
func (m Memory) Doubt() (reconcile.Finding, bool) {
	switch ref := m.workload.Holder.Ref(); {
	case m.Err != nil:
		return reconcile.Warning(code.HistoryUnreadable, ref, "%s", m.Err), true
	case m.Incomplete():
		return reconcile.Warning(code.HistoryIncomplete, ref,
			"its history has lost its newest runs, as after kubectl rollout undo, "+
				"and no ReplicaSet that could be read has them"), true
	default:
		return reconcile.Finding{}, false
	}
}

// LastWrite returns the plugin's last write, if the template is still the one that it wrote.
func (m Memory) LastWrite() (Write, bool) {
	if len(m.writes) == 0 || m.rewound || !workload.HasTemplate(m.workload.Holder, m.writes[0].Template) {
		return Write{}, false
	}
	return m.writes[0], true
}

// Newest returns the plugin's last write, whatever has become of it, or the zero Write.
func (m Memory) Newest() Write {
	if len(m.writes) == 0 {
		return Write{}
	}
	return m.writes[0]
}

// Writes returns the plugin's writes, the newest first.
func (m Memory) Writes() []Write { return m.writes }

// LastMove returns the newest recorded move of a container, and the write that made it.
func (m Memory) LastMove(container string) (Move, Write, bool) {
	for move, write := range m.movesOf(container) {
		return move, write, true
	}
	return Move{}, Write{}, false
}

// movesOf yields a container's own moves, the newest first.
func (m Memory) movesOf(container string) iter.Seq2[Move, Write] {
	return func(yield func(Move, Write) bool) {
		for _, write := range m.writes {
			for _, move := range write.Moves {
				if move.Container == container && !move.Inherited && !yield(move, write) {
					return
				}
			}
		}
	}
}

// Store adds a write to holder, which is a copy of the workload's that has the new images. It returns what it stored.
func (m Memory) Store(holder cluster.Object, write Write) (Write, error) {
	write.Time = write.Time.UTC().Truncate(time.Millisecond)
	write.Template = workload.TemplateHash(holder)
	if m.recovered {
		m.restoreRejections(holder)
	}
	rememberWrite(holder, write)
	return write, storeHistory(holder, append([]Write{write}, m.writes...))
}

// StoreFailedCanary rejects the images of a write that was never made. It touches only metadata.
// It stores the write with its rollback, so that every release of the plugin reads the rejection from it.
func (m Memory) StoreFailedCanary(holder cluster.Object, write Write) error {
	write.Canary, write.Time = true, write.Time.UTC().Truncate(time.Millisecond)
	rollback := Write{Run: write.Run, Time: write.Time, Canary: true, Rollback: true}
	write.Verdict, write.Template = verdict.Failed, workload.TemplateHash(holder)
	for i, move := range write.Moves {
		write.Moves[i].Blamed = true
		rollback.Moves = append(rollback.Moves,
			Move{Container: move.Container, From: move.To, To: move.From, Undoes: write.ID, Rejected: true})
	}
	m.writes = append([]Write{write}, m.writes...)
	_, err := m.Store(holder, rollback)
	return err
}

// WithVerdict returns the memory with judged in the place of the same write, if that changes anything.
func (m Memory) WithVerdict(judged Write) (_ Memory, changed bool) {
	i := slices.IndexFunc(m.writes, judged.Is)
	if i < 0 || judged.Verdict == "" || reflect.DeepEqual(m.writes[i], judged) {
		return m, false
	}
	m.writes = slices.Clone(m.writes)
	m.writes[i] = judged
	return m, true
}

// StoreVerdicts writes the history to holder, and adds no write. It touches only metadata, so no rollout starts.
func (m Memory) StoreVerdicts(holder cluster.Object) error {
	// A rollback's own verdict can clear the image that it had rejected.
	for _, move := range m.Newest().Moves {
		if m.Newest().Rollback && !move.Rejected && m.annotations[rejectedPrefix+move.Container] == move.From {
			rememberRejection(holder, move)
		}
	}
	return storeHistory(holder, m.writes)
}

func storeHistory(holder cluster.Object, writes []Write) error {
	text, err := encodeHistory(writes, roomForHistory(holder.GetAnnotations()))
	holder.Annotate(historyAnnotation, text)
	return err
}
