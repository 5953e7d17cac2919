// Package record reads and writes what the plugin stores on a workload about its images.
package record

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

const (
	// historyAnnotation holds a history as JSON. It stays readable in every release.
	historyAnnotation = "kubectl-deploy/history"
	historyVersion    = 1
	maxRuns           = 10
	// maxHistoryBytes is an eighth of what the server allows for all of an object's annotations.
	maxHistoryBytes = 32 << 10
	// MaxTextBytes bounds a reason, and a user's name.
	MaxTextBytes = 512
)

type history struct {
	Version int `json:"version"`
	// Writes has the newest first.
	Writes []Write `json:"runs"`
}

// Run is one call of a verb. Each of its writes repeats it, so that any workload can tell of it.
type Run struct {
	ID     string `json:"id,omitempty"`
	Verb   string `json:"verb,omitempty"`
	User   string `json:"user,omitempty"`
	Reason string `json:"reason,omitempty"`
	// SpansNamespaces says that the run may have changed workloads in other namespaces too.
	SpansNamespaces bool `json:"spansNamespaces,omitempty"`
	// OtherKinds are those among its workloads that a search passes over.
	OtherKinds []string `json:"otherKinds,omitempty"`
	// Plan is a fingerprint of all that a run in waves set out to do. A later call with the same one goes on with it.
	Plan string `json:"plan,omitempty"`
}

// NewRunID returns an ID that is short enough to type. It has no vowels, so it spells no word.
func NewRunID() string { return rand.String(8) }

var runIDForm = regexp.MustCompile(`^[b-df-hj-np-tv-z0-9]{8}$`)

// IsRunID reports whether text has the form of a run's ID.
func IsRunID(text string) bool { return runIDForm.MatchString(text) }

// Shorten cuts text to MaxTextBytes, between two characters.
func Shorten(text string) string {
	const ellipsis = "..."
	if len(text) <= MaxTextBytes {
		return text
	}
	return strings.ToValidUTF8(text[:MaxTextBytes-len(ellipsis)], "") + ellipsis
}

// Write is one change to a workload's images.
type Write struct {
	Run
	Time time.Time `json:"time"`
	// Template is a fingerprint of the pod template that was written. Any other template is another rollout.
	Template string `json:"template"`
	// Rollback marks a write that took back a rollout which had failed.
	Rollback bool   `json:"rollback,omitempty"`
	Moves    []Move `json:"moves"`
	// Verdict says how the rollout ended. It is empty if no run has waited for that, or no pod has tried it.
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	// RunPassed says that all of a run in waves has passed, so no later call goes on with it.
	RunPassed bool `json:"runPassed,omitempty"`
	// IgnoredFreeze says that its namespace was frozen.
	IgnoredFreeze bool `json:"ignoredFreeze,omitempty"`
	// Migration names the Job that came before it.
	Migration string `json:"migration,omitempty"`
	// Canary marks moves that only a canary has tried. The template never had their images.
	Canary bool `json:"canary,omitempty"`
	// SkippedChecks are the names of those that the user went without.
	SkippedChecks []string `json:"skippedChecks,omitempty"`
	// ChecksFailedBefore are the names of those that the earlier images were failing, which so cannot blame these.
	ChecksFailedBefore []string `json:"checksFailedBefore,omitempty"`
}

// Is reports whether two writes are the same one, whatever has been learnt of it since.
func (w Write) Is(other Write) bool { return w.ID == other.ID && w.Time.Equal(other.Time) }

// TakesBack reports whether the write is a rollback or an undo.
func (w Write) TakesBack() bool {
	return w.Rollback || slices.ContainsFunc(w.Moves, func(move Move) bool { return move.Undoes != "" })
}

// Move is one container's part of a Write.
type Move struct {
	Container string `json:"container"`
	From      string `json:"from,omitempty"`
	To        string `json:"to"`
	// Back is what a rollback goes back to. It differs from From if that never came up.
	Back image.Earlier `json:"back,omitzero"`
	// Pin marks a move that only added a digest to the tag.
	Pin bool `json:"pin,omitempty"`
	// Inherited marks a move of an earlier write that had not come up, and that a rollback of this one takes back too.
	Inherited bool `json:"inherited,omitempty"`
	// FailedBefore says that the container was crashing with the earlier image too, so a crash cannot blame To.
	FailedBefore bool `json:"failedBefore,omitempty"`
	// Blamed says that a pod failed for a reason that could be To's.
	Blamed bool `json:"blamed,omitempty"`
	// Undoes is the ID of the run whose move this one takes back, and Rejected says that From was found to be bad.
	Undoes   string `json:"undoes,omitempty"`
	Rejected bool   `json:"rejected,omitempty"`
}

func decodeHistory(annotations map[string]string) ([]Write, error) {
	text, stored := annotations[historyAnnotation]
	if !stored {
		return nil, nil
	}
	var h history
	if err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &h); err != nil {
		return nil, fmt.Errorf("annotation %s is damaged: %w", historyAnnotation, err)
	}
	if h.Version != historyVersion {
		return nil, fmt.Errorf("annotation %s has version %d, and this release reads version %d",
			historyAnnotation, h.Version, historyVersion)
	}
	for _, write := range h.Writes {
		// Some times can be read but not written, and would make every later write fail.
		if _, err := write.Time.MarshalJSON(); err != nil {
			return nil, fmt.Errorf("annotation %s is damaged: %w", historyAnnotation, err)
		}
	}
	return h.Writes, nil
}

// encodeHistory drops the oldest writes until the rest fit in room. The newest always stays.
func encodeHistory(writes []Write, room int) (string, error) {
	for writes = trim(writes); ; writes = writes[:len(writes)-1] {
		text, err := json.Marshal(history{Version: historyVersion, Writes: writes})
		if err != nil || len(text) <= room || len(writes) == 1 {
			return string(text), err
		}
	}
}

// roomForHistory keeps a history from being what takes an object's annotations over the server's limit.
func roomForHistory(annotations map[string]string) int {
	// Controllers add a few annotations of their own.
	const spare = 1 << 10
	room := validation.TotalAnnotationSizeLimitB - spare
	for key, value := range annotations {
		if key != historyAnnotation {
			room -= len(key) + len(value)
		}
	}
	return min(room, maxHistoryBytes)
}

// trim keeps the writes of the newest runs, and beyond them the last that moved each container, which tells of an undo.
func trim(writes []Write) (kept []Write) {
	moved, runs := sets.New[string](), 0
	for i, write := range writes {
		if i == 0 || write.ID == "" || write.ID != writes[i-1].ID {
			runs++
		}
		known := moved.Len()
		for _, move := range write.Moves {
			if !move.Inherited {
				moved.Insert(move.Container)
			}
		}
		if runs <= maxRuns || moved.Len() > known {
			kept = append(kept, write)
		}
	}
	return kept
}
