// Package freezing sets, shows and lifts the freeze of a namespace.
package freezing

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
)

// Mode says what is done with the freeze.
type Mode int

// The modes.
const (
	Show Mode = iota
	Set
	Lift
)

// Options is what the user asked for.
type Options struct {
	Mode Mode
	// Freeze is the one to set. Its By is filled in for each cluster.
	Freeze freeze.Freeze
	Now    time.Time
}

// Details is one namespace's part of a report. It has the freeze that holds afterwards, if one does.
type Details struct {
	Frozen bool `json:"frozen"`
	freeze.Freeze
}

// Plan is the engine's, with this verb's data.
type Plan = reconcile.Plan[Details]

// Selection names the one object that the verb acts on.
var Selection = []string{"configmap/" + freeze.Name}

// Verb returns the verb for one context.
func Verb(selection cluster.Selection, options Options) run.Verb[Details] {
	return run.Verb[Details]{
		Selector: run.Selector{
			Phases: []run.Phase{{Selection: selection, Narrow: allowAbsence}},
			Remark: checkNamespace,
		},
		Planner: run.Always(func(ctx context.Context, reads cluster.Reader, configMap cluster.Object) Plan {
			own := options
			if own.Mode == Set {
				own.Freeze.By = reads.User(ctx)
			}
			return plan(configMap, own)
		}),
	}
}

// allowAbsence has a ConfigMap that does not exist planned for. It has no UID.
func allowAbsence(_ context.Context, _ cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	for i := range found {
		if apierrors.IsNotFound(found[i].Err) {
			found[i].Err = nil
		}
	}
	return found
}

// checkNamespace keeps a misspelt namespace from passing for one that is not frozen.
func checkNamespace(ctx context.Context, client *cluster.Client) []reconcile.Finding {
	return run.CheckNamespace(ctx, client, cluster.Selection{All: true})
}

func plan(configMap cluster.Object, o Options) (p Plan) {
	exists := configMap.GetUID() != ""
	before, err := freeze.Of(configMap)
	if before.Holds(o.Now) {
		p.Data = Details{Frozen: true, Freeze: before}
	}
	switch {
	case o.Mode == Show && exists && err != nil:
		return p.Fail(freeze.Unreadable(configMap.GetNamespace(), err))
	case o.Mode == Lift && exists:
		p.Data, p.Changes = Details{}, []reconcile.Change{{Action: reconcile.Delete, Object: configMap}}
	case o.Mode == Set:
		p.Data, p.Changes = Details{Frozen: true, Freeze: o.Freeze}, changesToSet(configMap, o.Freeze)
		if before.Until.After(o.Freeze.Until) {
			p.Add(reconcile.Warning(code.FreezeShortened, cluster.Ref{}, "this replaces a longer freeze, %s", before))
		}
	}
	p.Message = "not frozen"
	if p.Data.Frozen {
		p.Message = "frozen " + p.Data.String()
	}
	if !exists {
		p.Shown = []cluster.Object{}
	}
	return p
}

func changesToSet(configMap cluster.Object, wanted freeze.Freeze) []reconcile.Change {
	if configMap.GetUID() == "" {
		created := cluster.ConfigMaps.Stub(configMap.GetNamespace(), freeze.Name)
		wanted.Store(created)
		return []reconcile.Change{{Action: reconcile.Create, Object: created}}
	}
	change, _ := reconcile.Edit(configMap, func(edited cluster.Object) error { // This edit cannot fail.
		wanted.Store(edited)
		return nil
	})
	if change.Empty() {
		return nil
	}
	return []reconcile.Change{change}
}
