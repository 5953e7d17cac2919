package rollout

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// planContainer compares one container with its source, and adds to p what is worth saying about it.
func planContainer(p *Plan, o observation, s source, resolved resolvedTriggers, options Options) Container {
	c := Container{Name: s.Name, Init: s.Init, Current: s.Image, State: s.state, Reason: s.reason}
	if c.serving = servingInstead(o.pods, s.Container); s.needsPods() {
		c.Running = servingDigest(o.pods, s.Name)
	}
	switch {
	case s.followsRegistry():
		c = fromRegistry(p, o, s, c, options)
	case len(s.triggers) > 0:
		c = fromTriggers(p, o, s, c, resolved)
	}
	rejected := o.workload.Holder.GetAnnotations()[rejectedPrefix+c.Name]
	if c.Moves() && image.Same(rejected, c.Latest) && !options.Force {
		p.Add(reconcile.Note(code.ImageRejected, o.workload.Ref(), "container %s skips %s, which was rolled back", c.Name, c.Latest).
			WithHint("push a newer image, or pass --force"))
		c.State = Rejected
	}
	return c
}

func fromRegistry(p *Plan, o observation, s source, c Container, options Options) Container {
	found, ref := o.lookups[s.Name], o.workload.Ref()
	c.Policy = s.policy.String()
	if found.err != nil {
		finding, reason := lookupFailure(ref, s.Name, found.err)
		p.Add(finding)
		c.State, c.Reason = Unresolved, reason
		return c
	}
	if found.Lower != "" {
		p.Add(reconcile.Note(code.DowngradeRefused, ref, "container %s stays on %s, as the best tag for %s is the lower %s", s.Name, found.Tag, s.policy, found.Lower).
			WithHint("pass --allow-downgrade to go down"))
	}
	c.Latest = image.Reference{Repository: s.ref.Repository, Tag: found.Tag, Digest: found.digest}.String()
	switch {
	case c.Latest == c.Current:
		c.State = Current
	case s.ref.Digest != "" || found.Tag != s.ref.FollowedTag():
		c.State = Behind
	default:
		c.State = unpinnedState(runningDigests(o.pods, s.Name), found, options)
		if apierrors.IsForbidden(o.podsErr) {
			p.Add(reconcile.NotChecked(ref, "what its pods run", o.podsErr).WithHint("the tag is pinned, as it is when there are no pods"))
		} else if o.podsErr != nil {
			// Pinning on a passing failure would restart pods that may be up to date.
			p.Add(reconcile.Failure(ref, o.podsErr))
			c.State, c.Reason = Unresolved, "pods unknown"
		}
	}
	return c
}

// unpinnedState judges a bare tag by what the pods run. An empty digest is a pod that does not say.
func unpinnedState(running []string, found lookup, options Options) State {
	outdated := func(digest string) bool {
		return digest != "" && digest != found.digest && !slices.Contains(found.children, digest)
	}
	switch {
	case slices.ContainsFunc(running, outdated):
		return Behind
	case len(running) == 0 || slices.Contains(running, "") || options.Pin || options.Force:
		return Unpinned
	default:
		return Current
	}
}

var lookupReasons = map[code.Code]string{
	code.UnknownTag: "unknown tag", code.RegistryDenied: "denied", code.RegistryRateLimited: "rate-limited",
	code.RegistryUnreachable: "unreachable", code.RegistryReplyRefused: "refused",
}

func lookupFailure(ref cluster.Ref, container string, err error) (finding reconcile.Finding, reason string) {
	finding = reconcile.Error(code.NoMatchingTag, ref, "container %s: %s", container, err)
	var failure *registry.Error
	if !errors.As(err, &failure) {
		return finding, "no matching tag"
	}
	finding.Code, finding.Hint = failure.Code, failure.Hint
	return finding, lookupReasons[failure.Code]
}

// runningDigests returns what each pod runs in the container, or "" where it does not say.
func runningDigests(pods []corev1.Pod, container string) []string {
	digests := make([]string, len(pods))
	for i, pod := range pods {
		for _, status := range workload.ContainerStatuses(pod) {
			if status.Name == container {
				digests[i] = image.DigestOf(status.ImageID)
			}
		}
	}
	return digests
}

// servingInstead returns the image of a ready pod if no ready pod has the template's, as after a rollout that never came up.
func servingInstead(pods []corev1.Pod, container workload.Container) (serving string) {
	for i, digest := range runningDigests(pods, container.Name) {
		name := imageIn(pods[i], container.Name)
		ref, err := image.Parse(name)
		switch {
		case err != nil || !workload.PodReady(pods[i]):
		case sameImage(container.Image, name):
			return ""
		case ref.Digest == "" && digest != "":
			serving = ref.Pinned(digest).String()
		default:
			serving = name
		}
	}
	return serving
}

// servingDigest returns the digest that most pods run, with any ready pod outweighing all that are not.
func servingDigest(pods []corev1.Pod, container string) (best string) {
	weights := map[string]int{}
	for i, digest := range runningDigests(pods, container) {
		if digest == "" {
			continue
		}
		if weights[digest]++; workload.PodReady(pods[i]) {
			weights[digest] += len(pods)
		}
		if weights[digest] > weights[best] {
			best = digest
		}
	}
	return best
}
