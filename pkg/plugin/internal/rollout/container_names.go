package rollout

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// ContainerNames are the only containers to look at. Without any, all are.
type ContainerNames []string

// Selects reports whether a container is to be looked at.
func (names ContainerNames) Selects(container string) bool {
	return len(names) == 0 || slices.Contains(names, container)
}

// NoneIn is the reason to leave alone a workload that has none of the containers.
func (names ContainerNames) NoneIn(w cluster.Ref) reconcile.Finding {
	return reconcile.Note(code.NoSuchContainer, w, "it has no container named %s", strings.Join(names, " or "))
}

// Check refuses a name that none of the targets has, which is most likely a typing mistake.
func (names ContainerNames) Check(targets []cluster.Target) error {
	known := sets.New[string]()
	for _, target := range targets {
		if _, elsewhere := workload.TemplateSource(target.Object); elsewhere || len(names) == 0 {
			return nil
		}
		w, _ := workload.Read(target.Object, target.Object) // Planning reports what is not a workload.
		for _, container := range w.Containers {
			known.Insert(container.Name)
		}
	}
	for _, name := range names {
		if known.Len() > 0 && !known.Has(name) {
			return fmt.Errorf("no selected workload has a container named %q; they have %s", name,
				strings.Join(sets.List(known), ", "))
		}
	}
	return nil
}
