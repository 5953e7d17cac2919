package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// observation is everything that a plan is made from.
type observation struct {
	cluster.Object
	entry entry
	// changed says that the object is no longer the one that was selected, shown and backed up.
	changed bool
	leaving sets.Set[cluster.Ref]
	shelf   *shelf
	// err says why the shelf is incomplete.
	err error
}

// plan deletes a withdrawn plan or class only if complete lists show that nothing needs it.
func plan(o observation) Plan {
	e, ref := o.entry, o.Ref()
	p := Plan{Details: Details{Plan: e.Spec.ExternalName, Class: e.className(), Broker: e.broker()}}
	for _, kind := range []cluster.Type{Instances, scopeOf(ref.Namespace).plans} {
		p.DependsOn = append(p.DependsOn, cluster.Query{Resource: kind.Resource, Namespace: ref.Namespace})
	}
	if e.isClass() {
		p.Details.Plan, p.Details.Class = "", e.Spec.ExternalName
	}
	switch {
	case !e.Status.Withdrawn:
		return keep(p, "offered", reconcile.Note(code.StillOffered, ref, "its broker offers it"))
	case o.changed:
		return keep(p, "changed", reconcile.Note(code.ChangedMeanwhile, ref, "it has changed since it was read").WithHint("run the command again"))
	case o.err != nil:
		failure := reconcile.Failure(Instances.Ref(ref.Namespace, ""), o.err)
		failure.Message = "nothing is deleted without a complete list: " + failure.Message
		return p.Fail(failure)
	}
	p.Details.Class = cmp.Or(o.shelf.classes[e.className()].Spec.ExternalName, p.Details.Class)
	holders, left := o.shelf.holders(e), o.plansLeft()
	p.Details.Holders, p.Details.Instances = holders, new(len(holders))
	switch {
	case len(holders) > 0:
		p.Details.Alternatives = o.shelf.activePlans(e.className())
		return keep(p, "in use", heldFinding(ref, e, p.Details))
	case len(left) > 0:
		return keep(p, "has plans", reconcile.Note(code.ClassHasPlans, ref, "%s still has the plans %s", e.Spec.ExternalName, reconcile.Some(left)))
	case o.GetDeletionTimestamp() != nil:
		return keep(p, "terminating", reconcile.Note(code.BeingDeleted, ref, "it is already being deleted"))
	}
	p.Message, p.Changes = "withdrawn and unused", []reconcile.Change{{Action: reconcile.Delete, Object: o.Object}}
	return p
}

func keep(p Plan, reason string, finding reconcile.Finding) Plan {
	// -o name may be piped into a delete, so it leaves out what is kept.
	p.Details.Kept, p.Shown = reason, []cluster.Object{}
	return p.Skip(finding)
}

func heldFinding(ref cluster.Ref, e entry, details Details) reconcile.Finding {
	var holders []string
	for _, holder := range details.Holders {
		ways := slices.Clone(holder.Through)
		if holder.Terminating {
			ways = append(ways, "terminating")
		}
		holders = append(holders, fmt.Sprintf("%s/%s (%s)", holder.Namespace, holder.Name, strings.Join(ways, ", ")))
	}
	finding := reconcile.Note(code.InUse, ref, "%s is held by %s", e.Spec.ExternalName, reconcile.Some(holders))
	if len(details.Alternatives) == 0 {
		return finding.WithHint("class %s has no active plan to move to", details.Class)
	}
	return finding.WithHint("they could move to %s", reconcile.Some(details.Alternatives))
}

func (o observation) plansLeft() (names []string) {
	if !o.entry.isClass() {
		return nil
	}
	for _, plan := range o.shelf.plans[o.GetName()] {
		if !o.leaving.Has(scopeOf(o.GetNamespace()).plans.Ref(o.GetNamespace(), plan.Metadata.Name)) {
			names = append(names, plan.Spec.ExternalName)
		}
	}
	return names
}

func (s *shelf) activePlans(class string) (names []string) {
	for _, plan := range s.plans[class] {
		if !plan.Status.Withdrawn && plan.Metadata.DeletionTimestamp == "" {
			names = append(names, plan.Spec.ExternalName)
		}
	}
	slices.Sort(names)
	return names
}
