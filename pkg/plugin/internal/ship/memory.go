package ship

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// What a workload remembers of each container, under a prefix and the container's name. It stays readable in every
// release. kubectl rollout undo replaces a Deployment's annotations with those of an older ReplicaSet and leaves its
// labels alone, so on a Deployment a label holds a fingerprint of each image that must not be forgotten.
const (
	// rejectedPrefix is for an image that was rolled back: in an annotation, and on a Deployment in a label too.
	rejectedPrefix = "rejected.kubectl-deploy/"
	// shippedPrefix is for the label with the image that the plugin last moved to.
	shippedPrefix = "shipped.kubectl-deploy/"
	// noLongerRejected outvotes the annotation that an older ReplicaSet still has.
	noLongerRejected = "none"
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
func WasUndone(w workload.Workload, container, candidate string) bool {
	if now, _ := w.Container(container); image.Same(now.Image, candidate) {
		return false
	}
	if w.Holder.Is(cluster.Deployments) {
		return w.Holder.GetLabels()[shippedPrefix+container] == fingerprint(candidate)
	}
	move, write, found := lastMove(w.Holder, container)
	return found && !write.Rollback && !move.Pin && image.Same(move.To, candidate)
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

// broughtBack reports whether a write is at the top of the history only because an undo has dropped a later one.
func broughtBack(holder cluster.Object, write record) bool {
	labels := holder.GetLabels()
	return slices.ContainsFunc(write.Moves, func(move recordedMove) bool {
		shipped, labelled := labels[shippedPrefix+move.Container]
		return labelled && shipped != fingerprint(move.To)
	})
}

// rememberRejection stores the image that a container must not come back to. An empty one lifts a rejection.
func rememberRejection(holder cluster.Object, container, rejected string) {
	key := rejectedPrefix + container
	_, annotated := holder.GetAnnotations()[key]
	_, labelled := holder.GetLabels()[key]
	label := noLongerRejected
	holder.RemoveAnnotation(key)
	if rejected != "" {
		holder.Annotate(key, rejected)
		label = fingerprint(rejected)
	}
	if holder.Is(cluster.Deployments) && (annotated || labelled || rejected != "") {
		holder.Label(key, label)
	}
}

// rememberShipped labels a Deployment with the images that a write moves to. Other kinds keep their history.
func rememberShipped(holder cluster.Object, write record) {
	if !holder.Is(cluster.Deployments) {
		return
	}
	for _, move := range write.Moves {
		switch {
		case move.Inherited:
		case write.Rollback, move.Pin:
			holder.RemoveLabel(shippedPrefix + move.Container)
		default:
			holder.Label(shippedPrefix+move.Container, fingerprint(move.To))
		}
	}
}
