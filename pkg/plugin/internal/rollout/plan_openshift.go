package rollout

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// resolvedTriggers holds the image of each working trigger, by its index.
type resolvedTriggers map[int]string

// resolveTriggers looks up every trigger, and adds a finding to p for each that is broken.
func resolveTriggers(p *Plan, o observation) resolvedTriggers {
	resolved := resolvedTriggers{}
	for _, t := range o.triggers {
		if t.quirk != nil {
			p.Add(*t.quirk)
		}
		if t.fault != nil {
			p.Add(*t.fault)
		} else if image := resolveTrigger(p, o, t); image != "" {
			resolved[t.index] = image
		}
	}
	return resolved
}

func resolveTrigger(p *Plan, o observation, t trigger) string {
	ref, stream := o.workload.Ref(), o.streams[t.stream]
	if apierrors.IsNotFound(stream.err) {
		p.Add(reconcile.Error(code.NoSuchImageStream, ref, "%s.from: there is no image stream %s in namespace %s", t.field, t.stream.name, t.stream.namespace))
		return ""
	}
	if stream.err != nil {
		failure := reconcile.Failure(ref, stream.err)
		failure.Message = t.field + ".from: " + failure.Message
		p.Add(failure)
		return ""
	}
	tag, streamRef := stream.Resolve(t.tag), imageStreams.Ref(t.stream.namespace, t.stream.name)
	if tag.ImportFailure != "" {
		p.Add(reconcile.Warning(code.ImportFailed, streamRef, "the last import of tag %s failed: %s", t.tag, tag.ImportFailure))
	}
	if tag.ImportPending {
		p.Add(reconcile.Warning(code.ImportPending, streamRef, "an import of tag %s is pending, so a newer image may be on its way", t.tag))
	}
	if tag.Image == "" {
		p.Add(reconcile.Error(code.NoImageForTag, ref, "%s.from: %s has no image", t.field, t))
	}
	return tag.Image
}

// fromTriggers compares with the container's own image rather than lastTriggeredImage, so that drift is repaired.
func fromTriggers(p *Plan, o observation, s source, c Container, resolved resolvedTriggers) Container {
	first := s.triggers[0]
	c.Stream, c.Latest, c.State = first.String(), resolved[first.index], Behind
	if c.Latest == c.Current {
		c.State = Current
	}
	for _, t := range s.triggers {
		c.Automatic = c.Automatic || t.automatic
		image, works := resolved[t.index]
		if !works {
			c.State, c.Reason = Unresolved, "broken trigger"
		} else if c.Latest != "" && image != c.Latest {
			p.Add(reconcile.Error(code.TriggersDisagree, o.workload.Ref(), "%s and %s disagree about container %s: %s has %s, and %s has %s",
				first.field, t.field, s.Name, first, c.Latest, t, image))
			c.State, c.Reason = Unresolved, "triggers disagree"
		}
	}
	if c.State == Unresolved {
		c.Latest = ""
	}
	return c
}

// causes names each trigger that moved a container. A first version is caused by them all.
func causes(details Details, o observation, resolved resolvedTriggers) []Cause {
	firstVersion := o.workload.Is(cluster.DeploymentConfigs) && details.Revision == 0
	var causes []Cause
	for _, t := range o.triggers {
		moved := slices.ContainsFunc(details.Containers, func(c Container) bool { return c.Moves() && slices.Contains(t.containers, c.Name) })
		if _, works := resolved[t.index]; works && (moved || firstVersion) {
			causes = append(causes, t.cause())
		}
	}
	return causes
}

// refuseRollout returns the reasons why a DeploymentConfig cannot have a new version now.
func refuseRollout(p *Plan, o observation) []reconcile.Finding {
	w := o.workload
	if !w.Is(cluster.DeploymentConfigs) {
		return nil
	}
	var refusals []reconcile.Finding
	for _, container := range w.Containers {
		filled := slices.ContainsFunc(p.Details.Containers, func(c Container) bool { return c.Name == container.Name && c.Moves() })
		if container.Blank() && !filled {
			refusals = append(refusals, reconcile.Error(code.InvalidImage, w.Ref(), "container %s has no image yet", container.Name))
		}
	}
	inProgress := o.lastRollout().State == workload.Pending
	switch {
	case apierrors.IsForbidden(o.versionErr):
		p.Add(reconcile.NotChecked(w.Ref(), "its ReplicationController", o.versionErr).WithHint("its Progressing condition was used instead"))
		inProgress = progressing(w.Object)
	case o.versionErr != nil && !apierrors.IsNotFound(o.versionErr):
		refusals = append(refusals, reconcile.Failure(w.Ref(), o.versionErr))
	}
	if inProgress {
		refusals = append(refusals, reconcile.Error(code.RolloutInProgress, w.Ref(), "rollout #%d is still in progress", p.Details.Revision).
			WithHint("wait for it, or end it with oc rollout cancel %s", w.Ref().Args()))
	}
	return refusals
}

func progressing(config cluster.Object) bool {
	condition := workload.Condition(config, "Progressing")
	return condition.Status != "" && condition.Status != metav1.ConditionFalse && condition.Reason != "NewReplicationControllerAvailable"
}
