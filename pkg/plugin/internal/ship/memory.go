package ship

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// What a workload remembers, which stays readable in every release. A container's name follows each prefix.
// kubectl rollout undo replaces a Deployment's annotations with those of an older ReplicaSet and leaves its
// labels alone, so on a Deployment a label holds a fingerprint of whatever must not be forgotten.
const (
	// rejectedPrefix is for an image that was rolled back: in an annotation, and on a Deployment in a label too.
	rejectedPrefix = "rejected.kubectl-deploy/"
	// shippedPrefix is for the label with the image that the plugin last moved to.
	shippedPrefix = "shipped.kubectl-deploy/"
	// pinSuffix marks one that only got a digest added to its tag.
	pinSuffix = "-pin"
	// none, in either label, outvotes the annotation that an older ReplicaSet still has.
	none = "none"
	// lastWriteLabel holds the fingerprint of the template that the plugin last wrote.
	lastWriteLabel = "kubectl-deploy/last-write"
)

// fingerprint fits in a label, and is equal for images that are image.Same.
func fingerprint(reference string) string {
	sum := sha256.Sum256([]byte(cmp.Or(image.DigestOf(reference), reference)))
	return hex.EncodeToString(sum[:10])
}

// IsRejected reports whether an image was rolled back from a container.
func IsRejected(w workload.Workload, container, candidate string) bool {
	annotation, annotated := w.Holder.GetAnnotations()[rejectedPrefix+container]
	label, labelled := w.Holder.GetLabels()[rejectedPrefix+container]
	if !labelled {
		return image.Same(annotation, candidate)
	}
	// An undo takes the rollback out of the history together with the annotation. Only a person removes it alone.
	move, write, _ := lastMove(w.Holder, container)
	liftedByHand := !annotated && write.Rollback && fingerprint(move.From) == label
	return label == fingerprint(candidate) && !liftedByHand
}

// WasUndone reports whether the plugin last moved a container to an image, which someone has since replaced.
// Taking away a digest that was only added to the tag undoes nothing.
func WasUndone(w workload.Workload, container, candidate string) bool {
	now, _ := w.Container(container)
	shipped, pin := strings.CutSuffix(lastShipped(w.Holder, container), pinSuffix)
	unpinned := pin && image.DigestOf(now.Image) == ""
	return shipped == fingerprint(candidate) && !image.Same(now.Image, candidate) && !unpinned
}

// lastShipped returns what the shipped label holds, or would hold on a kind that keeps its annotations.
func lastShipped(holder cluster.Object, container string) string {
	if holder.Is(cluster.Deployments) {
		return holder.GetLabels()[shippedPrefix+container]
	}
	if move, write, found := lastMove(holder, container); found {
		return shippedLabel(move, write)
	}
	for _, move := range movesInChangeCause(holder) {
		if move.Container == container {
			move.Pin = image.DigestOf(move.From) == "" || image.Same(move.From, move.To)
			return shippedLabel(move, record{})
		}
	}
	return ""
}

func shippedLabel(move recordedMove, write record) string {
	switch {
	case write.Rollback:
		return none
	case move.Pin:
		return fingerprint(move.To) + pinSuffix
	default:
		return fingerprint(move.To)
	}
}

// lastMove returns the newest recorded move of a container, and the write that made it.
func lastMove(holder cluster.Object, container string) (recordedMove, record, bool) {
	h, _ := readHistory(holder)
	for _, write := range h.Runs {
		own := func(move recordedMove) bool { return move.Container == container && !move.Inherited }
		if i := slices.IndexFunc(write.Moves, own); i >= 0 {
			return write.Moves[i], write, true
		}
	}
	return recordedMove{}, record{}, false
}

// historyRewound reports whether an undo has replaced the history, and the change-cause, with older ones.
func historyRewound(holder cluster.Object) bool {
	written, labelled := holder.GetLabels()[lastWriteLabel]
	if !labelled {
		return false
	}
	h, _ := readHistory(holder)
	return len(h.Runs) == 0 || h.Runs[0].Template != written
}

// rememberRejection stores the image that a container must not come back to. An empty one lifts a rejection.
func rememberRejection(holder cluster.Object, container, rejected string) {
	key := rejectedPrefix + container
	_, annotated := holder.GetAnnotations()[key]
	_, labelled := holder.GetLabels()[key]
	label := none
	holder.RemoveAnnotation(key)
	if rejected != "" {
		holder.Annotate(key, rejected)
		label = fingerprint(rejected)
	}
	if holder.Is(cluster.Deployments) && (annotated || labelled || rejected != "") {
		holder.Label(key, label)
	}
}

// rememberWrite labels a Deployment with what an undo would take out of its history.
func rememberWrite(holder cluster.Object, write record) {
	if !holder.Is(cluster.Deployments) {
		return
	}
	holder.Label(lastWriteLabel, write.Template)
	for _, move := range write.Moves {
		if !move.Inherited {
			holder.Label(shippedPrefix+move.Container, shippedLabel(move, write))
		}
	}
}
