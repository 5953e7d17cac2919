package timeline

import (
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// WayBack says how to take back the workload's current change.
func (t Timeline) WayBack() reconcile.WayBack {
	previous, _ := t.Previous()
	return t.WayBackTo(previous)
}

// WayBackTo says how to return to the template of an earlier change, which is the zero Change if none is known.
// A change goes back the way that it came: any other would be undone by its tool, or make that conflict.
func (t Timeline) WayBackTo(good Change) reconcile.WayBack {
	current, object := t.Current(), t.workload.Holder
	_, controlled := object.Controller()
	found, owned := owner.Of(object)
	switch {
	case current.Created, controlled:
		return reconcile.WayBack{}
	case current.Write != nil && current.Write.ID != "" && !current.Write.TakesBack():
		command := fmt.Sprintf("kubectl deploy undo --run %s %s", reconcile.ShellWord(current.Write.ID), t.args())
		return reconcile.WayBack{Command: command, ContextFlag: "--context"}
	case owned && !current.isByHand():
		return ownersWayBack(found, t.othersChangesAfter(good) > 1)
	case !owned && !current.isByHand() && hasApplier(object):
		return reconcile.WayBack{Caveat: fmt.Sprintf("apply the earlier manifest of %s again", t.workload.Ref())}
	}
	way := t.rolloutUndo(good)
	if owned && way.Command != "" {
		way.Caveat = fmt.Sprintf("as the change was made by hand, and not by %s %s", found.Kind, found.Name)
	}
	return way
}

func (t Timeline) othersChangesAfter(good Change) (count int) {
	for _, change := range t.Changes {
		if good.Revision > 0 && change.SortTime.After(good.SortTime) && change.Write == nil {
			count++
		}
	}
	return count
}

func hasApplier(object cluster.Object) bool {
	_, applied := reconcile.ManagingTool(object)
	return applied
}

func (t Timeline) args() string { return t.workload.Ref().Args() }

func (t Timeline) rolloutUndo(good Change) reconcile.WayBack {
	way := reconcile.WayBack{ContextFlag: "--context"}
	switch w := t.workload; {
	case w.Is(cluster.Deployments), w.Is(cluster.StatefulSets), w.Is(cluster.DaemonSets):
		if _, kept := t.Previous(); !kept && t.Err == nil {
			return reconcile.WayBack{}
		}
		way.Command = "kubectl rollout undo " + t.args()
	case w.Is(cluster.DeploymentConfigs) && workload.LatestVersion(w.Object) > 1:
		way.Command = "oc rollout undo " + t.args()
	case w.Is(cluster.ArgoRollouts):
		way.Command = fmt.Sprintf("kubectl argo rollouts undo %s -n %s", w.GetName(), w.GetNamespace())
	default:
		return reconcile.WayBack{}
	}
	// Without a number, a second person who runs the command would bring the change back.
	if good.Revision > 0 {
		way.Command += fmt.Sprintf(" --to-revision=%d", good.Revision)
	}
	return way
}

// ownersWayBack is how an owner takes back its own last change. With further, that alone may not be enough.
func ownersWayBack(o owner.Owner, further bool) reconcile.WayBack {
	target := reconcile.ShellWord(o.Name)
	if o.Namespace != "" {
		target += " -n " + reconcile.ShellWord(o.Namespace)
	}
	switch o.Kind {
	case owner.HelmRelease:
		way := reconcile.WayBack{Command: "helm rollback " + target, ContextFlag: "--kube-context"}
		if further {
			way.Caveat = "name the last good revision in helm history, as the one before is bad too"
		}
		return way
	case owner.ArgoApplication:
		return reconcile.WayBack{
			Caveat:  "revert the commit, unless its sync is manual",
			Command: "argocd app rollback " + reconcile.ShellWord(o.QualifiedName()),
		}
	default:
		kind := strings.ToLower(strings.TrimPrefix(string(o.Kind), "Flux "))
		return reconcile.WayBack{
			Caveat:      "revert the commit first",
			Command:     fmt.Sprintf("flux reconcile %s %s --with-source", kind, target),
			ContextFlag: "--context",
		}
	}
}
