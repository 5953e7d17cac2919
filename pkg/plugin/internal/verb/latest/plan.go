package latest

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// resolution is a rollout.Resolution in the making.
type resolution struct{ rollout.Resolution }

// resolve compares each container with its source, and returns the moves that follow.
func resolve(o observation, options Options) rollout.Resolution {
	var r resolution
	r.Follows, r.Rankings = true, map[string]*image.Ranking{}
	r.HoldUndone = options.HoldUndone
	ref := o.workload.Ref()
	for stream := range o.streams {
		r.DependsOn = append(r.DependsOn, imageStreams.Stub(stream.Namespace, stream.Name).Query())
	}
	if len(o.sources) == 0 {
		r.Add(options.Containers.NoneIn(ref))
		return r.Resolution
	}
	r.Findings = slices.Clone(o.findings)
	r.TriggerImages = r.resolveTriggers(o)
	for _, s := range o.sources {
		r.Containers = append(r.Containers, r.resolveContainer(o, s, options))
	}
	r.Restart = options.Force || options.Again
	r.Causes = r.causes(o)
	return r.Resolution
}
