package latest

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// tracking says where each selected container gets its image from.
type tracking struct {
	sources []source
	// triggers are those that bear on the selected containers.
	triggers []track.Trigger
	findings []reconcile.Finding
}

// source is one container and what it follows: a registry, triggers, or nothing.
type source struct {
	workload.Container
	policy   image.Policy
	ref      image.Reference
	triggers []track.Trigger
	// assumesDockerHub says that ref is looked up there only for want of a host.
	assumesDockerHub bool
	// state and reason are set for a container that follows nothing.
	state  rollout.State
	reason string
}

func (s source) followsRegistry() bool { return s.state == "" && len(s.triggers) == 0 }

func (s source) untracked(reason string) source {
	return source{Container: s.Container, state: rollout.Untracked, reason: reason}
}

func trackingOf(w workload.Workload, options Options) tracking {
	var t tracking
	all := track.Triggers(w)
	for _, container := range w.Containers {
		if options.Containers.Selects(container.Name) {
			t.sources = append(t.sources, t.sourceFor(w, container, all, options))
		}
	}
	if options.Again {
		return t
	}
	for _, candidate := range all {
		inUse := slices.ContainsFunc(t.sources, func(s source) bool {
			return slices.ContainsFunc(s.triggers, func(used track.Trigger) bool {
				return used.Field == candidate.Field
			})
		})
		// A trigger that names no container may have been meant for any of them.
		if inUse || len(candidate.Containers) == 0 {
			t.triggers = append(t.triggers, candidate)
		}
	}
	t.checkPolicyNames(w)
	t.checkOneRepository(w, options)
	if len(options.Containers) == 0 {
		t.noteImageVolumes(w)
	}
	return t
}

func (t *tracking) sourceFor(
	w workload.Workload, container workload.Container, triggers []track.Trigger, options Options,
) source {
	s := source{Container: container}
	if options.Again {
		return s.untracked("not looked up")
	}
	var explicit bool
	var err error
	if s.policy, explicit, err = policyFor(w, container, options); err != nil {
		return t.broken(s, "bad policy", reconcile.Error(code.InvalidPolicy, w.Ref(),
			"annotation %s%s: %s", track.PolicyPrefix, s.Name, err))
	}
	s.triggers = slices.DeleteFunc(slices.Clone(triggers), func(tr track.Trigger) bool {
		return !slices.Contains(tr.Containers, s.Name)
	})
	switch {
	case s.policy.Kind == image.Off:
		return s.untracked("policy is off")
	case s.Placeholder():
		return s.untracked("placeholder")
	case len(s.triggers) > 0:
		if explicit {
			t.add(reconcile.Warning(code.PolicyIgnored, w.Ref(),
				"container %s follows its image trigger, not the policy %s", s.Name, s.policy))
		}
		return s
	case len(triggers) > 0 && !explicit:
		return s.untracked("no trigger")
	case s.PullPolicy == corev1.PullNever:
		t.add(reconcile.Note(code.NeverPulled, w.Ref(),
			"container %s is left alone: its imagePullPolicy is Never", s.Name))
		return s.untracked("never pulled")
	}
	if s.ref, err = image.Parse(s.Image); err != nil {
		return t.broken(s, "bad image name",
			reconcile.Error(code.InvalidImage, w.Ref(), "container %s: %s", s.Name, err))
	}
	if s.ref.FollowedTag() == "" {
		t.add(reconcile.Note(code.DigestOnly, w.Ref(),
			"container %s is left alone: its image has a digest and no tag to follow", s.Name))
		return s.untracked("digest only")
	}
	if options.access.None {
		return s.untracked("not looked up")
	}
	if err := options.access.Refusal(s.ref); err != nil {
		t.add(reconcile.Note(code.RegistryNotAllowed, w.Ref(), "container %s is left alone: %s", s.Name, err))
		return s.untracked("registry not allowed")
	}
	s.assumesDockerHub = options.access.AssumesDockerHub(s.ref)
	return s
}

func policyFor(
	w workload.Workload, container workload.Container, options Options,
) (policy image.Policy, explicit bool, err error) {
	if options.Track != nil {
		return *options.Track, true, nil
	}
	return track.Policy(w, container.Name)
}

func (t *tracking) add(finding reconcile.Finding) { t.findings = append(t.findings, finding) }

func (t *tracking) broken(s source, reason string, finding reconcile.Finding) source {
	t.add(finding)
	return source{Container: s.Container, state: rollout.Unresolved, reason: reason}
}

// checkPolicyNames catches a misspelt container, which would leave the real one on the default policy.
func (t *tracking) checkPolicyNames(w workload.Workload) {
	for _, key := range slices.Sorted(maps.Keys(w.Annotations())) {
		name, isPolicy := strings.CutPrefix(key, track.PolicyPrefix)
		if _, found := w.Container(name); isPolicy && !found {
			t.add(reconcile.Warning(code.PolicyIgnored, w.Ref(), "annotation %s names no container", key))
		}
	}
}

// noteImageVolumes keeps "up to date" from being taken to cover them.
func (t *tracking) noteImageVolumes(w workload.Workload) {
	for _, volume := range w.Template.Spec.Volumes {
		if volume.Image != nil {
			t.add(reconcile.Note(code.ImageVolumeNotTracked, w.Ref(),
				"volume %s is left on %s: image volumes are not tracked", volume.Name, volume.Image.Reference))
		}
	}
}

// checkOneRepository keeps a policy meant for the application away from its sidecars.
func (t *tracking) checkOneRepository(w workload.Workload, options Options) {
	repositories := sets.New[string]()
	var names []string
	for _, s := range t.sources {
		if s.followsRegistry() {
			repositories.Insert(s.ref.Repository)
			names = append(names, s.Name)
		}
	}
	if options.Track == nil || len(options.Containers) > 0 || repositories.Len() < 2 {
		return
	}
	t.add(reconcile.Error(code.AmbiguousTrack, w.Ref(),
		"--track needs -c here, as the containers come from %d repositories", repositories.Len()).
		WithHint("choose among %s", strings.Join(names, ", ")))
	for i, s := range t.sources {
		if s.followsRegistry() {
			t.sources[i] = source{Container: s.Container, state: rollout.Unresolved, reason: "needs -c"}
		}
	}
}
