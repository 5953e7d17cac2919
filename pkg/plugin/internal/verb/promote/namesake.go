package promote

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// namesake is the workload that another is promoted from. The zero value is one that does not exist.
type namesake struct {
	workload workload.Workload
	// unread says why it could not be looked at, and unhealthy why it is not fit to be promoted from.
	unread    *reconcile.Finding
	unhealthy string
	// findings are about its checks.
	findings []reconcile.Finding
	// crashed tells of a crash that is too recent to rule out another.
	crashed string
	// running is keyed by container. A workload that never has pods of its own has none until others vouch for it.
	running map[string]running
}

func (n namesake) exists() bool { return n.workload.Exists() || n.unread != nil }

func (n namesake) podless() bool { return n.workload.Exists() && n.workload.PodSelector() == nil }

func (n namesake) sharesContainerWith(w workload.Workload, selected rollout.ContainerNames) bool {
	return slices.ContainsFunc(w.Containers, func(c workload.Container) bool {
		_, shared := n.workload.Container(c.Name)
		return shared && selected.Selects(c.Name)
	})
}

// running is what the pods run in one container.
type running struct {
	// Reference is the template's.
	image.Reference
	// imageIDs has one for each digest. Several can be the platforms of one index.
	imageIDs []string
}

// newNamesake notes what a workload's pods run, if its rollout has passed.
func newNamesake(w workload.Workload, judgement verdict.Judgement, soak time.Duration, now time.Time) namesake {
	n := namesake{workload: w, running: map[string]running{}}
	if n.podless() {
		return n
	}
	n.unhealthy = whyUnhealthy(w, judgement, soak)
	if n.unhealthy != "" {
		return n
	}
	if crash, found := workload.RecentCrash(judgement.NewPods, now); found {
		n.crashed = crash.String()
	}
	for _, c := range w.Containers {
		ref, _ := image.Parse(c.Image) // Its pods could not run otherwise.
		var ids []string
		for _, pod := range judgement.NewPods {
			ids = append(ids, image.IDInPod(pod, c.Name))
		}
		if !slices.Contains(ids, "") {
			n.running[c.Name] = running{Reference: ref, imageIDs: onePerDigest(ids)}
		}
	}
	return n
}

// runsInAll picks a container with the namesake's bare tag whose pods all run what the namesake's do.
// Adding the digest would only restart them.
func (n namesake) runsInAll(c rollout.Container, pods []corev1.Pod) bool {
	own, _ := image.Parse(c.Current)
	wanted, _ := image.Parse(c.Latest)
	digests := sets.New(wanted.Digest)
	for _, id := range n.running[c.Name].imageIDs {
		digests.Insert(image.DigestOf(id))
	}
	return c.Moves() && own.Digest == "" && own.FollowedTag() == wanted.Tag &&
		len(pods) > 0 && digests.HasAll(image.RunningDigests(pods, c.Name)...)
}

func onePerDigest(imageIDs []string) []string {
	byDigest := map[string]string{}
	for _, id := range imageIDs {
		byDigest[image.DigestOf(id)] = id
	}
	return slices.Sorted(maps.Values(byDigest))
}

func whyUnhealthy(w workload.Workload, judgement verdict.Judgement, soak time.Duration) string {
	switch {
	case w.GetDeletionTimestamp() != nil:
		return "it is being deleted"
	case judgement.State == workload.Failed:
		return judgement.Message
	case judgement.Soaking:
		return fmt.Sprintf("its pods have not yet been up for the soak of %s", soak)
	case judgement.State.AtRest() && len(judgement.NewPods) == 0 && len(judgement.OldPods) == 0:
		return "it has no pods"
	case judgement.Verdict != verdict.Passed, len(judgement.NewPods) == 0:
		return "its rollout is not complete: " + judgement.Message
	default:
		return ""
	}
}

// vouchedFor completes a podless namesake from the others in its namespace that have the very same images.
func (n namesake) vouchedFor(others []namesake) namesake {
	n.running = map[string]running{}
	for _, c := range n.workload.Containers {
		if ref, err := image.Parse(c.Image); err == nil && ref.Digest != "" {
			n.running[c.Name] = running{Reference: ref, imageIDs: []string{c.Image}}
		}
		for _, other := range others {
			i := slices.IndexFunc(other.workload.Containers, func(theirs workload.Container) bool {
				return image.Same(theirs.Image, c.Image)
			})
			if i < 0 || other.podless() || other.workload.GetNamespace() != n.workload.GetNamespace() {
				continue
			}
			// One that is only scaled to zero says nothing against the image.
			if other.unhealthy != "" && !workload.WantsNoPods(other.workload.Object) {
				n.unhealthy = fmt.Sprintf("%s has the same image, and %s", other.workload.Ref(), other.unhealthy)
			}
			if other.crashed != "" {
				n.crashed = fmt.Sprintf("%s has the same image, and %s", other.workload.Ref(), other.crashed)
			}
			theirs, known := other.running[other.workload.Containers[i].Name]
			if known && image.DigestOf(c.Image) == "" {
				theirs.imageIDs = onePerDigest(slices.Concat(n.running[c.Name].imageIDs, theirs.imageIDs))
				n.running[c.Name] = theirs
			}
		}
	}
	return n
}
