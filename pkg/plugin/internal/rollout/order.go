package rollout

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Order is how release and promote give containers the images that the user has chosen, whatever their policies.
type Order struct {
	Containers ContainerNames
	// Named says that the user has named each workload, which overrides what would leave its containers alone.
	Named bool
	// Force ships an image that was rejected.
	Force bool
}

// Wanted is the image that one container is to have, or why it cannot.
type Wanted struct {
	// Image has a digest, and the container's own spelling of the repository.
	Image image.Reference
	// Failure, if set, is why there is no Image. Reason says that in a few words.
	Failure *reconcile.Finding
	Reason  string
}

// Exempt reports whether a container is to be left alone, and if so adds it as such.
func (o Order) Exempt(r *Resolution, w workload.Workload, c workload.Container) bool {
	reason, warning := o.exemption(w, c)
	if warning != nil {
		r.Add(*warning)
	}
	if reason != "" {
		r.LeaveAlone(c, reason)
	}
	return reason != ""
}

func (o Order) exemption(w workload.Workload, c workload.Container) (reason string, warning *reconcile.Finding) {
	policy, _, _ := track.Policy(w, c.Name)
	trigger, triggered := track.AutomaticTrigger(w, c.Name)
	const hint = "name the workload to change it all the same"
	switch {
	case c.Placeholder():
		return "placeholder", nil
	case policy.Kind == image.Off && !o.Named:
		return "policy is off", new(reconcile.Warning(code.PolicyOff, w.Ref(),
			"container %s is left alone: its policy is off", c.Name).WithHint(hint))
	case triggered && !o.Named:
		return "automatic trigger", new(reconcile.Warning(code.AutomaticTrigger, w.Ref(),
			"container %s is left alone: it follows the automatic trigger on %s", c.Name, trigger).WithHint(hint))
	case triggered:
		return "", new(reconcile.Warning(code.AutomaticTrigger, w.Ref(),
			"the automatic trigger on %s will put its own image back in container %s", trigger, c.Name).
			WithCommand("run oc set triggers %s --manual", w.Ref().Args()))
	case c.PullPolicy == corev1.PullNever:
		return "", new(reconcile.Warning(code.NeverPulled, w.Ref(),
			"container %s never pulls, so its nodes must have the image under its digest already", c.Name))
	default:
		return "", nil
	}
}

// Present is what is known of a workload before it is given images.
type Present struct {
	Workload workload.Workload
	Memory   record.Memory
	// Pods matter only for a bare tag.
	Pods []corev1.Pod
}

// Assign adds a container that is to have an image, and its move if it has not.
func (o Order) Assign(r *Resolution, present Present, c workload.Container, wanted Wanted) {
	w, pods := present.Workload, present.Pods
	assigned := Container{Name: c.Name, Init: c.Init, Current: c.Image}
	if image.DigestOf(c.Image) == "" {
		assigned.Running = image.ServingDigest(pods, c.Name)
	}
	if wanted.Failure != nil {
		assigned.State, assigned.Reason = Unresolved, wanted.Reason
		r.Add(*wanted.Failure)
		r.Containers = append(r.Containers, assigned)
		return
	}
	assigned.Latest = wanted.Image.String()
	assigned.State = stateAgainst(c, wanted.Image, pods)
	switch {
	case assigned.State == Current:
		assigned.Latest = c.Image
	case !o.Force && present.Memory.IsRejected(c.Name, assigned.Latest):
		assigned.State, assigned.Reason = Rejected, "rejected before"
		r.Add(reconcile.Error(code.ImageRejected, w.Ref(),
			"container %s has had %s before, and it was rejected", c.Name, assigned.Latest).
			WithHint("ship a newer image, or pass --force"))
	}
	r.Containers = append(r.Containers, assigned)
}

// HasImage reports whether a container needs no write. An image without a tag takes none away.
func HasImage(c workload.Container, wanted image.Reference) bool {
	now, _ := image.Parse(c.Image)
	return now.Digest == wanted.Digest && (wanted.Tag == "" || wanted.Tag == now.Tag)
}

func stateAgainst(c workload.Container, wanted image.Reference, pods []corev1.Pod) State {
	now, _ := image.Parse(c.Image)
	runsOther := slices.ContainsFunc(image.RunningDigests(pods, c.Name), func(digest string) bool {
		return digest != "" && digest != wanted.Digest
	})
	switch {
	case HasImage(c, wanted):
		return Current
	case now.Digest == "" && now.FollowedTag() == wanted.Tag && !runsOther:
		return Unpinned
	default:
		return Behind
	}
}
