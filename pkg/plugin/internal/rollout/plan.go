package rollout

import (
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
)

// resolution is a ship.Resolution in the making.
type resolution struct{ ship.Resolution }

func (r *resolution) add(finding reconcile.Finding) { r.Findings = append(r.Findings, finding) }

// resolve compares each container with its source, and returns the moves that follow.
func resolve(o observation, options Options) ship.Resolution {
	var r resolution
	ref := o.workload.Ref()
	for stream := range o.streams {
		r.DependsOn = append(r.DependsOn, imageStreams.Stub(stream.namespace, stream.name).Query())
	}
	if len(o.sources) == 0 {
		names := strings.Join(options.Containers, " or ")
		r.add(reconcile.Note(code.NoSuchContainer, ref, "it has no container named %s", names))
		return r.Resolution
	}
	r.Findings = slices.Clone(o.findings)
	r.TriggerImages = r.resolveTriggers(o)
	for _, s := range o.sources {
		r.Containers = append(r.Containers, r.resolveContainer(o, s, options))
	}
	r.Moves = ship.MovesOf(ref, r.Containers)
	r.Restart = options.Force || options.Again
	r.Causes = r.causes(o)
	return r.Resolution
}
