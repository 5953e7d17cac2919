package rollout

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// resolveTriggers returns the image of each working trigger, by its index, and adds a finding for each broken one.
func (r *resolution) resolveTriggers(o observation) map[int]string {
	resolved := map[int]string{}
	for _, t := range o.triggers {
		if t.warning != nil {
			r.add(*t.warning)
		}
		if t.fault != nil {
			r.add(*t.fault)
		} else if image := r.resolveTrigger(o, t); image != "" {
			resolved[t.index] = image
		}
	}
	return resolved
}

func (r *resolution) resolveTrigger(o observation, t trigger) string {
	ref, stream := o.workload.Ref(), o.streams[t.stream]
	if apierrors.IsNotFound(stream.err) {
		r.add(reconcile.Error(code.NoSuchImageStream, ref,
			"%s.from: there is no image stream %s in namespace %s", t.field, t.stream.name, t.stream.namespace))
		return ""
	}
	if stream.err != nil {
		failure := reconcile.Failure(ref, stream.err)
		failure.Message = t.field + ".from: " + failure.Message
		r.add(failure)
		return ""
	}
	tag, streamRef := stream.Resolve(t.tag), imageStreams.Ref(t.stream.namespace, t.stream.name)
	if tag.ImportFailure != "" {
		r.add(reconcile.Warning(code.ImportFailed, streamRef,
			"the last import of tag %s failed: %s", t.tag, tag.ImportFailure))
	}
	if tag.ImportPending {
		r.add(reconcile.Warning(code.ImportPending, streamRef,
			"an import of tag %s is pending, so a newer image may be on its way", t.tag))
	}
	if tag.Image == "" {
		r.add(reconcile.Error(code.NoImageForTag, ref, "%s.from: %s has no image", t.field, t))
	}
	return tag.Image
}

// fromTriggers compares with the container's own image rather than lastTriggeredImage, so that drift is repaired.
func (r *resolution) fromTriggers(o observation, s source, c ship.Container) ship.Container {
	first := s.triggers[0]
	c.Stream = first.String()
	c.Latest = r.TriggerImages[first.index]
	c.State = ship.Behind
	if c.Latest == c.Current {
		c.State = ship.Current
	}
	for _, t := range s.triggers {
		c.Automatic = c.Automatic || t.automatic
		image, works := r.TriggerImages[t.index]
		if !works {
			c.State, c.Reason = ship.Unresolved, "broken trigger"
		} else if c.Latest != "" && image != c.Latest {
			r.add(reconcile.Error(code.TriggersDisagree, o.workload.Ref(),
				"%s and %s disagree about container %s: %s has %s, and %s has %s",
				first.field, t.field, s.Name, first, c.Latest, t, image))
			c.State, c.Reason = ship.Unresolved, "triggers disagree"
		}
	}
	if c.State == ship.Unresolved {
		c.Latest = ""
	}
	return c
}

// causes names each trigger that moved a container. A first version is caused by them all.
func (r *resolution) causes(o observation) []ship.Cause {
	firstVersion := workload.AwaitsFirstVersion(o.workload.Object)
	var causes []ship.Cause
	for _, t := range o.triggers {
		moved := slices.ContainsFunc(r.Moves, func(move image.Move) bool {
			return slices.Contains(t.containers, move.Container)
		})
		if _, works := r.TriggerImages[t.index]; works && (moved || firstVersion) {
			causes = append(causes, t.cause())
		}
	}
	return causes
}
