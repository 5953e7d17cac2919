package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// observation is everything that a plan is made from.
type observation struct {
	cluster.Object
	entry entry
	// changed says that the object is no longer the one that was selected, shown and backed up.
	changed bool
	index   *index
	// err says why the index is incomplete.
	err error
}

// plan deletes a withdrawn plan or class only if complete lists show that nothing needs it.
func plan(o observation) Plan {
	e := o.entry
	ref := o.Ref()
	p := Plan{Data: Details{Plan: e.Spec.ExternalName, Class: e.className(), Broker: e.broker()}}
	for _, kind := range []cluster.Type{Instances, scopeOf(ref.Namespace).plans} {
		p.DependsOn = append(p.DependsOn, cluster.Query{Resource: kind.Resource, Namespace: ref.Namespace})
	}
	if e.isClass() {
		p.Data.Plan = ""
		p.Data.Class = e.Spec.ExternalName
	}
	switch {
	case !e.Status.Withdrawn:
		return keep(p, "offered", reconcile.Note(code.StillOffered, ref, "its broker offers it"))
	case o.changed:
		note := reconcile.Note(code.ChangedMeanwhile, ref, "it has changed since it was read")
		return keep(p, "changed", note.WithHint("run the command again"))
	case o.err != nil:
		failure := reconcile.Failure(Instances.Ref(ref.Namespace, ""), o.err)
		failure.Message = "nothing is deleted without a complete list: " + failure.Message
		return p.Fail(failure)
	}
	p.Data.Class = cmp.Or(o.index.classes[e.className()].Spec.ExternalName, p.Data.Class)
	holders := o.index.holders(e)
	left := o.plansLeft()
	p.Data.Holders = holders
	p.Data.Instances = new(len(holders))
	switch {
	case len(holders) > 0:
		p.Data.Alternatives = o.index.activePlans(e.className())
		return keep(p, "in use", heldFinding(ref, e, p.Data))
	case len(left) > 0:
		note := reconcile.Note(code.ClassHasPlans, ref,
			"%s still has the plans %s", e.Spec.ExternalName, reconcile.Some(left))
		return keep(p, "has plans", note)
	case o.GetDeletionTimestamp() != nil:
		return keep(p, "terminating", reconcile.Note(code.BeingDeleted, ref, "it is already being deleted"))
	}
	p.Message = "withdrawn and unused"
	p.Changes = []reconcile.Change{{Action: reconcile.Delete, Object: o.Object}}
	return p
}

func keep(p Plan, reason string, finding reconcile.Finding) Plan {
	// -o name may be piped into a delete, so it leaves out what is kept.
	p.Data.Kept = reason
	p.Shown = []cluster.Object{}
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
	for _, plan := range o.index.plans[o.GetName()] {
		names = append(names, plan.Spec.ExternalName)
	}
	return names
}

func (x *index) activePlans(class string) (names []string) {
	for _, plan := range x.plans[class] {
		if !plan.Status.Withdrawn && plan.Metadata.DeletionTimestamp == "" {
			names = append(names, plan.Spec.ExternalName)
		}
	}
	slices.Sort(names)
	return names
}
