package latest

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// resolveTriggers returns the image of each working trigger, by its index, and adds a finding for each broken one.
func (r *resolution) resolveTriggers(o observation) map[int]string {
	resolved := map[int]string{}
	for _, t := range o.triggers {
		if t.Warning != nil {
			r.Add(*t.Warning)
		}
		if t.Fault != nil {
			r.Add(*t.Fault)
		} else if image := r.resolveTrigger(o, t); image != "" {
			resolved[t.Index] = image
		}
	}
	return resolved
}

func (r *resolution) resolveTrigger(o observation, t track.Trigger) string {
	ref, stream := o.workload.Ref(), o.streams[t.Stream]
	if apierrors.IsNotFound(stream.err) {
		r.Add(reconcile.Error(code.NoSuchImageStream, ref,
			"%s.from: there is no image stream %s in namespace %s", t.Field, t.Stream.Name, t.Stream.Namespace))
		return ""
	}
	if stream.err != nil {
		failure := reconcile.Failure(ref, stream.err)
		failure.Message = t.Field + ".from: " + failure.Message
		r.Add(failure)
		return ""
	}
	tag, streamRef := stream.Resolve(t.Tag), imageStreams.Ref(t.Stream.Namespace, t.Stream.Name)
	if tag.ImportFailure != "" {
		r.Add(reconcile.Warning(code.ImportFailed, streamRef,
			"the last import of tag %s failed: %s", t.Tag, tag.ImportFailure))
	}
	if tag.ImportPending {
		r.Add(reconcile.Warning(code.ImportPending, streamRef,
			"an import of tag %s is pending, so a newer image may be on its way", t.Tag))
	}
	if tag.Image == "" {
		r.Add(reconcile.Error(code.NoImageForTag, ref, "%s.from: %s has no image", t.Field, t))
	}
	return tag.Image
}

// fromTriggers compares with the container's own image rather than lastTriggeredImage, so that drift is repaired.
func (r *resolution) fromTriggers(o observation, s source, c rollout.Container) rollout.Container {
	first := s.triggers[0]
	c.Stream = first.String()
	c.Latest = r.TriggerImages[first.Index]
	c.State = rollout.Behind
	if c.Latest == c.Current {
		c.State = rollout.Current
	}
	for _, t := range s.triggers {
		c.Automatic = c.Automatic || t.Automatic
		image, works := r.TriggerImages[t.Index]
		if !works {
			c.State, c.Reason = rollout.Unresolved, "broken trigger"
		} else if c.Latest != "" && image != c.Latest {
			r.Add(reconcile.Error(code.TriggersDisagree, o.workload.Ref(),
				"%s and %s disagree about container %s: %s has %s, and %s has %s",
				first.Field, t.Field, s.Name, first, c.Latest, t, image))
			c.State, c.Reason = rollout.Unresolved, "triggers disagree"
		}
	}
	if c.State == rollout.Unresolved {
		c.Latest = ""
	}
	return c
}

// causes names each trigger that moved a container. A first version is caused by them all.
func (r *resolution) causes(o observation) []rollout.Cause {
	firstVersion := workload.AwaitsFirstVersion(o.workload.Object)
	var causes []rollout.Cause
	for _, t := range o.triggers {
		moved := slices.ContainsFunc(t.Containers, func(name string) bool { return r.Container(name).Moves() })
		if _, works := r.TriggerImages[t.Index]; works && (moved || firstVersion) {
			causes = append(causes, causeOf(t))
		}
	}
	return causes
}

func causeOf(t track.Trigger) rollout.Cause {
	from := cluster.Ref{Kind: "ImageStreamTag", Namespace: t.Stream.Namespace, Name: t.Stream.Name + ":" + t.Tag}
	return rollout.Cause{Type: "ImageChange", ImageTrigger: &rollout.ImageTrigger{From: from}}
}
