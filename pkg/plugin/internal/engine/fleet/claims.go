package fleet

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Claims gives each object to one context. An address does not tell whether two contexts are for one cluster,
// as a cluster can have several and a gateway can serve many at one, so objects go by their UIDs.
type Claims struct {
	owners sync.Map
}

// Owner returns the first context that has asked for an object.
func (c *Claims) Owner(uid types.UID, context string) string {
	if uid == "" {
		return context
	}
	owner, _ := c.owners.LoadOrStore(uid, context)
	return owner.(string)
}

// SharedWith is the note for a context that has left objects to another.
func SharedWith(owner string) reconcile.Finding {
	return reconcile.Note(code.SameObjects, cluster.Ref{},
		"it reaches the same objects as context %s, which is left to work on them", owner)
}

func (s *Site) claim(taken *Claims) {
	defer close(s.selected)
	for phase, targets := range s.Selected.Phases {
		s.Selected.Phases[phase] = slices.DeleteFunc(slices.Clone(targets), func(target cluster.Target) bool {
			owner := taken.Owner(target.GetUID(), s.Context)
			if note := SharedWith(owner); owner != s.Context && !slices.Contains(s.Selected.Findings, note) {
				s.Selected.Findings, s.Shared = append(s.Selected.Findings, note), true
			}
			return owner != s.Context
		})
	}
}

// twinWait is how long a context waits for an earlier one that seems to be its twin.
const twinWait = time.Second

// yieldTo lets the context that was named first have the objects, so that two runs print the same.
func (s *Site) yieldTo(earlier []*Site) {
	deadline := time.After(twinWait)
	for _, other := range earlier {
		if s.Client == nil || other.Client == nil || other.Client.Config.Host != s.Client.Config.Host {
			continue
		}
		if selection := s.Selector.Phases[0]; other.Client.Namespace == s.Client.Namespace || selection.AllNamespaces {
			select {
			case <-other.selected:
			case <-deadline:
				return
			}
		}
	}
}
