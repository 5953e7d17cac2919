package ship

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

const (
	// historyAnnotation holds a history as JSON. It stays readable in every release.
	historyAnnotation = "kubectl-deploy/history"
	historyVersion    = 1
	maxRuns           = 10
)

// history lists the writes that changed a workload's images, the newest first.
type history struct {
	Version int      `json:"version"`
	Runs    []record `json:"runs"`
}

// record is one write.
type record struct {
	Time metav1.Time `json:"time"`
	// Template is a fingerprint of the pod template that was written. Any other template is another rollout.
	Template string `json:"template"`
	// Rollback marks a write that took back the one before.
	Rollback bool           `json:"rollback,omitempty"`
	Moves    []recordedMove `json:"moves"`
}

type recordedMove struct {
	Container string `json:"container"`
	From      string `json:"from,omitempty"`
	To        string `json:"to"`
	// Back is what a rollback goes back to. It differs from From if that never came up.
	Back earlierImage `json:"back,omitzero"`
	// Pin marks a move that only added a digest to the tag.
	Pin bool `json:"pin,omitempty"`
	// Inherited marks a move of an earlier write that had not come up, and that a rollback of this one takes back too.
	Inherited bool `json:"inherited,omitempty"`
}

// earlierImage is what a container had before a rollout.
type earlierImage struct {
	// Image is spelt as in the template.
	Image string `json:"image,omitempty"`
	// Ran holds the imageIDs that its pods reported, if Image has no digest. The most used comes first.
	Ran []string `json:"ran,omitempty"`
}

func readHistory(holder cluster.Object) (history, error) {
	var h history
	text, stored := holder.GetAnnotations()[historyAnnotation]
	if !stored {
		return h, nil
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &h); err != nil {
		return history{}, fmt.Errorf("annotation %s is damaged: %w", historyAnnotation, err)
	}
	if h.Version != historyVersion {
		return history{}, fmt.Errorf("annotation %s has version %d, and this release reads version %d",
			historyAnnotation, h.Version, historyVersion)
	}
	return h, nil
}

// addToHistory starts a new history in place of one that cannot be read.
func addToHistory(holder cluster.Object, write record) error {
	h, _ := readHistory(holder)
	text, err := json.Marshal(history{Version: historyVersion, Runs: trim(slices.Insert(h.Runs, 0, write))})
	holder.Annotate(historyAnnotation, string(text))
	return err
}

// trim keeps the newest runs, and beyond them the last that moved each container, which tells of an undo.
func trim(runs []record) (kept []record) {
	moved := sets.New[string]()
	for i, write := range runs {
		known := moved.Len()
		for _, move := range write.Moves {
			if !move.Inherited {
				moved.Insert(move.Container)
			}
		}
		if i < maxRuns || moved.Len() > known {
			kept = append(kept, write)
		}
	}
	return kept
}

// lastWrite returns the plugin's last write, if the template is still the one that it wrote.
func lastWrite(w workload.Workload) (record, bool) {
	h, _ := readHistory(w.Holder)
	if len(h.Runs) == 0 || h.Runs[0].Template != workload.TemplateHash(w.Holder) || historyRewound(w.Holder) {
		return record{}, false
	}
	return h.Runs[0], true
}

var describedMove = regexp.MustCompile(`(?:^|; )(\S+) (?:from (\S+) )?to ([^\s;]+)`)

// movesInChangeCause reads what the first release stored of a rollout, which was only the change-cause.
func movesInChangeCause(holder cluster.Object) (moves []recordedMove) {
	cause, own := strings.CutPrefix(holder.GetAnnotations()[changeCause], ownCause)
	if !own || strings.HasPrefix(cause, "rolled back ") || historyRewound(holder) {
		return nil
	}
	for _, parts := range describedMove.FindAllStringSubmatch(cause, -1) {
		moves = append(moves, recordedMove{Container: parts[1], From: parts[2], To: parts[3]})
	}
	return moves
}

// unrecordedMoves returns the moves in the change-cause whose images the template still holds.
func unrecordedMoves(w workload.Workload) []recordedMove {
	return slices.DeleteFunc(movesInChangeCause(w.Holder), func(move recordedMove) bool {
		container, _ := w.Container(move.Container)
		return container.Image != move.To
	})
}

// probation is how long after its write a rollout that the controller calls complete can still be held to
// have failed. Later trouble is no longer put down to it, and so never rolls back an image that served for weeks.
const probation = time.Hour

// openWrite returns the plugin's last write, if its rollout may still need a verdict.
func (o observation) openWrite() (record, bool) {
	if write, found := lastWrite(o.workload); found {
		return write, o.neverCompleted() || o.now.Sub(write.Time.Time) < probation
	}
	// A change-cause outlives its rollout, so it counts only while pods still serve an image from before it.
	var write record
	for _, move := range unrecordedMoves(o.workload) {
		container, _ := o.workload.Container(move.Container)
		move.Back = servedImage(container, o.pods)
		if move.Back.Image != container.Image {
			write.Moves = append(write.Moves, move)
		}
	}
	return write, len(write.Moves) > 0
}

func (o observation) neverCompleted() bool {
	if o.workload.Is(cluster.DeploymentConfigs) {
		state := o.lastRollout().State
		return state == workload.Pending || state == workload.Failed
	}
	return workload.NeverCompleted(o.workload.Object)
}
