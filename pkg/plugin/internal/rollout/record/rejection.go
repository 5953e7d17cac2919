package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// What a workload remembers of each container, which stays readable in every release. Its name follows each prefix.
// kubectl rollout undo replaces a Deployment's annotations with those of an older ReplicaSet and leaves its
// labels alone, so on a Deployment a label holds a fingerprint of whatever must not be forgotten.
const (
	// rejectedPrefix is for an image that was taken back: in an annotation, and on a Deployment in a label too.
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

// IsRejected reports whether an image was found to be bad in a container, and taken back.
func (m Memory) IsRejected(container, candidate string) bool {
	return m.markedAsRejected(container, candidate) || m.rejectedEarlier(container, candidate)
}

// markedAsRejected reads the mark that lasts until the container's next move.
func (m Memory) markedAsRejected(container, candidate string) bool {
	annotation, annotated := m.annotations[rejectedPrefix+container]
	label, labelled := m.labels[rejectedPrefix+container]
	if !labelled {
		return image.Same(annotation, candidate)
	}
	// An undo takes the rollback out of the history together with the annotation. Only a person removes it alone.
	move, write, _ := m.LastMove(container)
	liftedByHand := !annotated && write.TakesBack() && fingerprint(move.From) == label
	return label == fingerprint(candidate) && !liftedByHand
}

// rejectedEarlier looks past the last move, for an image that has not been shipped again since it was rejected.
func (m Memory) rejectedEarlier(container, candidate string) bool {
	isLast := true
	for move := range m.movesOf(container) {
		if image.Same(move.To, candidate) {
			return false
		}
		if move.Rejected && image.Same(move.From, candidate) {
			return !isLast
		}
		isLast = false
	}
	return false
}

// RejectedImages returns those that were taken back from a container, and have not been shipped again since.
func (m Memory) RejectedImages(container string) []string {
	images := []string{m.annotations[rejectedPrefix+container]}
	for move := range m.movesOf(container) {
		if move.Rejected && !slices.Contains(images, move.From) {
			images = append(images, move.From)
		}
	}
	return slices.DeleteFunc(images, func(image string) bool { return image == "" || !m.IsRejected(container, image) })
}

// BlamedImages returns the images that have failed in the workload's pods, and have not been shipped again since.
// An undo rejects an image too, but is no evidence against it.
func (m Memory) BlamedImages() (images []string) {
	for _, container := range m.workload.Containers {
		marked, recorded := m.annotations[rejectedPrefix+container.Name], false
		for move, write := range m.movesOf(container.Name) {
			recorded = recorded || move.Rejected && move.From == marked
			if move.Rejected && write.Rollback && m.IsRejected(container.Name, move.From) {
				images = append(images, move.From)
			}
		}
		// The first release marked an image that it rolled back, and kept no history.
		if marked != "" && !recorded && m.IsRejected(container.Name, marked) {
			images = append(images, marked)
		}
	}
	return images
}

// WasUndone reports whether the plugin last moved a container to an image, which someone has since replaced.
// Taking away a digest that was only added to the tag undoes nothing.
func (m Memory) WasUndone(container, candidate string) bool {
	now, _ := m.workload.Container(container)
	shipped, pin := strings.CutSuffix(m.lastShipped(container), pinSuffix)
	unpinned := pin && image.DigestOf(now.Image) == ""
	return shipped == fingerprint(candidate) && !image.Same(now.Image, candidate) && !unpinned
}

// lastShipped returns what the shipped label holds, or would hold on a kind that keeps its annotations.
func (m Memory) lastShipped(container string) string {
	if m.workload.Holder.Is(cluster.Deployments) {
		return m.labels[shippedPrefix+container]
	}
	if move, write, found := m.LastMove(container); found {
		return shippedLabel(move, write)
	}
	for _, move := range m.movesInChangeCause() {
		if move.Container == container {
			move.Pin = image.DigestOf(move.From) == "" || image.Same(move.From, move.To)
			return shippedLabel(move, Write{})
		}
	}
	return ""
}

func shippedLabel(move Move, write Write) string {
	switch {
	case write.TakesBack():
		return none
	case move.Pin:
		return fingerprint(move.To) + pinSuffix
	default:
		return fingerprint(move.To)
	}
}

// rememberWrite marks what a write rejects, and labels a Deployment with what an undo would take out of its history.
func rememberWrite(holder cluster.Object, write Write) {
	labels := map[string]string{lastWriteLabel: write.Template}
	for _, move := range write.Moves {
		if !move.Inherited {
			rememberRejection(holder, move)
			labels[shippedPrefix+move.Container] = shippedLabel(move, write)
		}
	}
	if holder.Is(cluster.Deployments) {
		for key, value := range labels {
			holder.Label(key, value)
		}
	}
}

// rememberRejection marks the image that a move rejects. Any other move clears the mark.
func rememberRejection(holder cluster.Object, move Move) {
	key := rejectedPrefix + move.Container
	_, annotated := holder.GetAnnotations()[key]
	_, labelled := holder.GetLabels()[key]
	label := none
	holder.RemoveAnnotation(key)
	if move.Rejected {
		holder.Annotate(key, move.From)
		label = fingerprint(move.From)
	}
	if holder.Is(cluster.Deployments) && (annotated || labelled || move.Rejected) {
		holder.Label(key, label)
	}
}

// restoreRejections goes with a recovered history. Without it, they would seem to have been lifted by hand.
func (m Memory) restoreRejections(holder cluster.Object) {
	for key, rejected := range m.annotations {
		if strings.HasPrefix(key, rejectedPrefix) && m.labels[key] == fingerprint(rejected) {
			holder.Annotate(key, rejected)
		}
	}
}
