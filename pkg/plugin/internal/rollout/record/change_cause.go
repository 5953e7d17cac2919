package record

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	changeCause = "kubernetes.io/change-cause"
	// firstReleaseCause starts the change-cause of the first release, which stored nothing else of a rollout.
	firstReleaseCause = "kubectl deploy rollout-latest: "
)

// SetChangeCause says what a verb has done, for kubectl rollout history.
func SetChangeCause(holder cluster.Object, verb, text string) {
	holder.Annotate(changeCause, "kubectl deploy "+verb+": "+text)
}

// OwnChangeCause returns an object's change-cause, if the plugin wrote it. Another tool's may quote a secret.
func OwnChangeCause(object cluster.Object) string {
	if cause := object.GetAnnotations()[changeCause]; strings.HasPrefix(cause, "kubectl deploy ") {
		return cause
	}
	return ""
}

var describedMove = regexp.MustCompile(`(?:^|; )(\S+) (?:from (\S+) )?to ([^\s;]+)`)

func (m Memory) movesInChangeCause() (moves []Move) {
	cause, own := strings.CutPrefix(m.annotations[changeCause], firstReleaseCause)
	if !own || strings.HasPrefix(cause, "rolled back ") || m.rewound {
		return nil
	}
	for _, parts := range describedMove.FindAllStringSubmatch(cause, -1) {
		moves = append(moves, Move{Container: parts[1], From: parts[2], To: parts[3]})
	}
	return moves
}

// UnrecordedMoves returns the moves in the change-cause whose images the template still holds.
func (m Memory) UnrecordedMoves() []Move {
	return slices.DeleteFunc(m.movesInChangeCause(), func(move Move) bool {
		container, _ := m.workload.Container(move.Container)
		return container.Image != move.To
	})
}
