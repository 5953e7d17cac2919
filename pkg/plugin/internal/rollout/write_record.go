package rollout

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// recordMoves returns what a write stores of its moves, so that this run or a later one can take them back.
func (p pendingWrite) recordMoves(moves []image.Move) (recorded []record.Move) {
	var unproven map[string]record.Move
	if !p.step.isRollback() {
		unproven = p.unprovenMoves()
	}
	for _, move := range moves {
		entry := record.Move{Container: move.Container, From: strings.TrimSpace(move.From), To: move.To}
		entry.Pin = p.step.Container(move.Container).State == Unpinned
		if earlier, found := unproven[move.Container]; found {
			entry.Back = earlier.Back
		} else if !p.step.isRollback() {
			container, _ := p.workload.Container(move.Container)
			entry.Back = servedImage(container, p.pods)
			entry.FailedBefore = len(p.pods) > 0 && entry.Back.Image == container.Image &&
				p.crashesAsItIs(container.Name)
		}
		if r := p.step.Reversal; r != nil {
			entry.Undoes, entry.Rejected = r.Undoes[move.Container], slices.Contains(r.Rejects, move.Container)
		}
		delete(unproven, move.Container)
		recorded = append(recorded, entry)
	}
	for _, name := range slices.Sorted(maps.Keys(unproven)) {
		inherited := unproven[name]
		inherited.Inherited = true
		recorded = append(recorded, inherited)
	}
	return recorded
}

// crashesAsItIs reports whether a container crashes in the pods of the present template, none of which is ready.
func (o observation) crashesAsItIs(container string) bool {
	fromTemplate := verdict.MadeFromTemplate(o.workload, false)
	pods := slices.DeleteFunc(slices.Clone(o.pods), func(pod corev1.Pod) bool { return !fromTemplate(pod) })
	stable := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workload.Stable(pod, o.now) })
	return !stable && slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return slices.ContainsFunc(workload.ContainerStatuses(pod), func(status corev1.ContainerStatus) bool {
			return status.Name == container && status.RestartCount > 0 && !status.Ready
		})
	})
}

// templateSaysWhatRuns picks a workload that has settled on images which all have a digest.
func (o observation) templateSaysWhatRuns() bool {
	bare := func(c workload.Container) bool { return image.DigestOf(c.Image) == "" }
	return o.progress.State == workload.Done && !slices.ContainsFunc(o.workload.Containers, bare) &&
		o.writeOnTrial() == nil
}

// unprovenMoves returns the moves of the write on trial, by container, if pods have tried them and none is stable.
// After a pass, it takes a crash for that.
func (o observation) unprovenMoves() map[string]record.Move {
	write := o.writeOnTrial()
	if write == nil || write.TakesBack() || len(o.pods) == 0 && !o.neverCompleted() {
		return nil
	}
	unproven := map[string]record.Move{}
	for _, move := range write.Moves {
		pods := slices.DeleteFunc(slices.Clone(o.pods), func(pod corev1.Pod) bool {
			container, _ := workload.ContainerOf(pod, move.Container)
			return !image.SameInPod(move.To, container.Image)
		})
		stable := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workload.Stable(pod, o.now) })
		crashed := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return workload.Restarts(pod) > 0 })
		if !stable && (write.Verdict != verdict.Passed || crashed) {
			unproven[move.Container] = move
		}
	}
	return unproven
}

// servedImage returns the template's image, unless only pods with another are ready,
// as after a rollout that never came up.
func servedImage(container workload.Container, pods []corev1.Pod) image.Earlier {
	spelt := strings.TrimSpace(container.Image)
	ready := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !workload.PodReady(pod) })
	spelling := func(pod corev1.Pod) string {
		own, _ := workload.ContainerOf(pod, container.Name)
		return inTemplatesSpelling(spelt, own.Image)
	}
	if len(ready) > 0 && !slices.ContainsFunc(ready, func(pod corev1.Pod) bool { return spelling(pod) == spelt }) {
		spelt = cmp.Or(spelling(ready[0]), spelt)
	}
	if image.DigestOf(spelt) != "" {
		return image.Earlier{Image: spelt}
	}
	if len(ready) > 0 {
		pods = ready
	}
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return spelling(pod) != spelt })
	return image.Earlier{Image: spelt, Ran: imageIDs(pods, container.Name)}
}

// inTemplatesSpelling returns a pod's image as a template would have it. A webhook
// may have sent the pod to a mirror, and Knative replaces a tag with its digest.
func inTemplatesSpelling(template, pods string) string {
	wanted, wantedErr := image.Parse(template)
	actual, actualErr := image.Parse(pods)
	switch {
	case image.SameInPod(template, pods):
		return template
	case wantedErr != nil || actualErr != nil || path.Base(wanted.Repository) != path.Base(actual.Repository):
		return pods
	case actual.Tag == "" && actual.Digest != "" && wanted.Digest == "":
		return template
	case actual.Tag == "" && actual.Digest != "":
		return wanted.Pinned(actual.Digest).String()
	default:
		actual.Repository = wanted.Repository
		return actual.String()
	}
}

// maxImageIDs keeps the record small, however many different images a moving tag has left running.
const maxImageIDs = 3

// imageIDs returns what pods say that they run in a container, the most used first.
func imageIDs(pods []corev1.Pod, container string) []string {
	counts := map[string]int{}
	for _, pod := range pods {
		if id := image.IDInPod(pod, container); id != "" {
			counts[id]++
		}
	}
	ids := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
	return ids[:min(len(ids), maxImageIDs)]
}
