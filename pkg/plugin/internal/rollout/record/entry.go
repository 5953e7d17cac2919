package record

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// State says what has become of a move.
type State string

// The states, as reports spell them.
const (
	Current    State = "current"
	Replaced   State = "replaced"
	RolledBack State = "rolledBack"
	Undone     State = "undone"
)

// Entry is what one run did to one workload.
type Entry struct {
	Run
	Time time.Time
	// SortTime is Time, moved past that of the entry before where their machines' clocks disagree.
	SortTime time.Time
	// Rollback marks a run that only finished the rollback which an earlier one owed.
	Rollback  bool
	Moves     []MoveState
	Verdict   verdict.Verdict
	RunPassed bool
	// IgnoredFreeze says that it was shipped to a frozen namespace.
	IgnoredFreeze bool
	// Canary says that only a canary has tried its moves.
	Canary bool
	// SkippedChecks are the names of those that the user went without.
	SkippedChecks []string
}

func (e Entry) String() string {
	text := fmt.Sprintf("%s by %s at %s", cmp.Or(e.Verb, "a write"), cmp.Or(e.User, "an unknown user"),
		e.Time.UTC().Format(time.RFC3339))
	if e.Reason != "" {
		text += ": " + e.Reason
	}
	return text
}

// TakesBack returns the ID of the run that a rollback or an undo has taken back.
func (e Entry) TakesBack() (run string, takesBack bool) {
	return e.Moves[0].Undoes, e.Rollback || e.Moves[0].Undoes != ""
}

// MoveState is a move, and what has become of it.
type MoveState struct {
	Move
	State State
}

// Entries returns the workload's runs, the newest first. A run's own rollback shows in the states of its moves.
func (m Memory) Entries() []Entry {
	var entries []Entry
	trails := map[string]*trail{}
	writes := withRolledBackWrites(m.writes)
	for i, write := range writes {
		entry := Entry{Run: write.Run, Time: write.Time, SortTime: write.Time, Rollback: write.Rollback}
		entry.Canary, entry.IgnoredFreeze = write.Canary, write.IgnoredFreeze
		entry.Verdict, entry.RunPassed, entry.SkippedChecks = write.Verdict, write.RunPassed, write.SkippedChecks
		for _, move := range write.Moves {
			if move.Inherited {
				continue
			}
			if trails[move.Container] == nil {
				container, _ := m.workload.Container(move.Container)
				trails[move.Container] = &trail{image: container.Image, takenBack: map[string]State{}}
			}
			entry.Moves = append(entry.Moves, MoveState{Move: move, State: trails[move.Container].stateOf(move, write)})
		}
		ownRollback := write.Rollback && hasWriteOf(writes[i+1:], write.ID)
		if !ownRollback && len(entry.Moves) > 0 {
			entries = append(entries, entry)
		}
	}
	for i := len(entries) - 2; i >= 0; i-- {
		if earlier := entries[i+1].SortTime; !entries[i].SortTime.After(earlier) {
			entries[i].SortTime = earlier.Add(time.Nanosecond)
		}
	}
	return entries
}

func hasWriteOf(writes []Write, run string) bool {
	return slices.ContainsFunc(writes, func(write Write) bool { return write.ID == run && !write.Rollback })
}

// withRolledBackWrites puts back each write that has been trimmed away while its run's rollback was kept.
// That rollback would otherwise pass for what the run set out to do, and an undo would restore the failed image.
func withRolledBackWrites(writes []Write) (whole []Write) {
	for i, write := range writes {
		whole = append(whole, write)
		if !write.Rollback || write.ID == "" || hasWriteOf(writes[i+1:], write.ID) {
			continue
		}
		trimmed := Write{Run: write.Run, Time: write.Time}
		for _, move := range write.Moves {
			if move.Undoes == write.ID {
				trimmed.Moves = append(trimmed.Moves, Move{Container: move.Container, From: move.To, To: move.From})
			}
		}
		if len(trimmed.Moves) > 0 {
			whole = append(whole, trimmed)
		}
	}
	return whole
}

// Entry returns what one run did to the workload.
func (m Memory) Entry(run string) (Entry, bool) {
	for _, entry := range m.Entries() {
		if entry.ID == run && run != "" {
			return entry, true
		}
	}
	return Entry{}, false
}

// RolledBackMoves returns the moves that rollbacks have taken back, the newest first.
func (m Memory) RolledBackMoves() (moves []Move) {
	for _, entry := range m.Entries() {
		for _, move := range entry.Moves {
			if move.State == RolledBack {
				moves = append(moves, move.Move)
			}
		}
	}
	return moves
}

// trail follows one container from its newest move to its oldest.
type trail struct {
	// image is what the container has now.
	image string
	// takenBack holds the runs that a later move has taken back.
	takenBack map[string]State
	// replaced says that a later move forwards still stands.
	replaced bool
	// accountedFor says that a later move explains the image, or has been replaced by one that is not on record.
	accountedFor bool
}

func (t *trail) stateOf(move Move, write Write) State {
	// A move that was taken back has no effect on those before it, so undoing an undo brings its run back.
	if state, taken := t.takenBack[write.ID]; taken {
		delete(t.takenBack, write.ID)
		// A person or another tool may have put its image back since.
		if t.image == move.To && !t.accountedFor {
			state, t.accountedFor, t.replaced = Current, true, true
		}
		return state
	}
	state := Replaced
	switch {
	case t.replaced:
	case t.image == move.To:
		state = Current
	case write.TakesBack() && t.image == move.From, move.leftAsBefore(t.image):
		state = Undone
	}
	t.accountedFor = t.accountedFor || state != Undone
	switch {
	case write.Rollback:
		t.takenBack[move.Undoes] = RolledBack
	case move.Undoes != "":
		t.takenBack[move.Undoes] = Undone
	default:
		t.replaced = state != Undone
	}
	return state
}

// leftAsBefore reports whether an image is the one from before the move, as after kubectl rollout undo.
// A bare tag is not, if it is the tag that the move pinned: it names the newer image by now.
func (m Move) leftAsBefore(now string) bool {
	ref, err := image.Parse(now)
	to, _ := image.Parse(m.To)
	earlier := now == m.From || now == m.Back.Image
	return err == nil && earlier && (ref.Digest != "" || ref.FollowedTag() != to.Tag)
}
