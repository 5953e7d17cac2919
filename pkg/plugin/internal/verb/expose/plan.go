package expose

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// observation is everything that a plan is made from.
type observation struct {
	desiredState
	// existing are the objects that carry the target's label or have a name that is wanted.
	existing []cluster.Object
	// readFindings tell of missing prerequisites, and of reads that failed.
	readFindings  []reconcile.Finding
	prerequisites prerequisites
}

// plan decides what to write for one Job or Pod.
func plan(o observation, options Options) Plan {
	p := Plan{Findings: slices.Concat(o.findings, o.readFindings), Rehearse: true, Data: Data{target: o.Object}}
	p.Data.gatewayReports = o.prerequisites.gatewayReports
	for _, kind := range append(slices.Clip(Generated), cluster.EndpointSlices) {
		p.DependsOn = append(p.DependsOn, labelled(kind, o.Object))
	}
	for _, wanted := range o.objects {
		p.DependsOn = append(p.DependsOn, wanted.Query())
	}
	p.Shown = slices.DeleteFunc(append([]cluster.Object{}, o.existing...), func(object cluster.Object) bool {
		return !o.owns(object)
	})
	if i := slices.IndexFunc(o.readFindings, ServicesNotChecked); options.Inspect && i >= 0 {
		p.Findings = nil
		return p.Skip(o.readFindings[i])
	}
	if options.Inspect && !o.remove && slices.ContainsFunc(p.Shown, overridden) {
		p.Findings = o.readFindings
		p.Declined = reconcile.Skipped
		p.Message = "it was exposed with flags"
		return p
	}
	reason, broken := reconcile.FirstError(p.Findings)
	if broken && reason.Code == code.NothingToExpose && options.Searched {
		p.Findings = nil
		return p.Skip(reason.As(reconcile.SeverityNote))
	}
	if broken {
		return p.Fail()
	}
	if o.keep {
		p.Declined = reconcile.Skipped
		p.Message = "it has no " + SpecAnnotation + " annotation"
		return p
	}
	if !o.remove {
		p.Changes = o.labelPod(true)
	}
	for i, wanted := range o.objects {
		if slices.ContainsFunc(o.objects[:i], sameAs(wanted)) {
			p.Add(reconcile.Error(code.InvalidSpec, o.Ref(),
				"the name %s is needed for two Services", wanted.GetName()))
		}
		o.planObject(&p, wanted)
	}
	if _, broken := reconcile.FirstError(p.Findings); broken {
		return p.Fail()
	}
	// Routes go before the Services behind them.
	for _, live := range slices.Backward(p.Shown) {
		if !slices.ContainsFunc(o.objects, sameAs(live)) && live.GetDeletionTimestamp() == nil {
			p.Changes = append(p.Changes, reconcile.Change{Action: reconcile.Delete, Object: live})
		}
	}
	return o.conclude(p, options)
}

func (o observation) planObject(p *Plan, wanted cluster.Object) {
	i := slices.IndexFunc(o.existing, sameAs(wanted))
	if i < 0 {
		p.Changes = append(p.Changes, reconcile.Change{Action: reconcile.Create, Object: wanted})
		return
	}
	if !o.owns(o.existing[i]) {
		p.Add(reconcile.Error(code.NameTaken, wanted.Ref(), "it exists, and was not made for this %s", o.Ref()).
			WithHint("delete it, or choose another name or type"))
		return
	}
	changes, err := update(o.existing[i], wanted)
	p.Changes = append(p.Changes, changes...)
	if err != nil {
		p.Add(reconcile.Failure(wanted.Ref(), err))
	}
}

func (o observation) conclude(p Plan, options Options) Plan {
	if !o.remove {
		p.Message = "exposed"
		return p
	}
	p.Changes = append(p.Changes, o.labelPod(false)...)
	p.Message = "not exposed"
	if options.Delete {
		return p
	}
	finished := reconcile.Note(code.Finished, o.Ref(), "it %s, so it is not exposed", o.ended)
	if len(p.Changes) == 0 {
		p.Declined = reconcile.Skipped
	}
	if len(p.Changes) > 0 || !options.Searched {
		p.Add(finished)
	}
	p.Message = finished.Message
	return p
}

// labelPod gives a Pod the label that selects it alone, or takes that away.
func (s podSource) labelPod(wanted bool) []reconcile.Change {
	uid := string(s.GetUID())
	if !s.Is(cluster.Pods) || wanted == (s.GetLabels()[ownerLabel] == uid) {
		return nil
	}
	var value *string // Nil removes the label.
	if wanted {
		value = &uid
	}
	patch := reconcile.FieldPatch(value, "metadata", "labels", ownerLabel)
	return []reconcile.Change{{Action: reconcile.Patch, Object: s.Object, Patch: patch, Guard: reconcile.SameObject}}
}

// owns needs both the label and the owner reference:
// a label can be copied, and others may give a Job objects of their own.
func (s podSource) owns(object cluster.Object) bool {
	return object.GetLabels()[ownerLabel] == string(s.GetUID()) && metav1.IsControlledBy(object, s)
}

// ServicesNotChecked picks the finding that leaves it open whether anything is exposed.
func ServicesNotChecked(finding reconcile.Finding) bool {
	return finding.Object == cluster.Services.Ref(finding.Object.Namespace, "")
}

func overridden(object cluster.Object) bool {
	return object.GetAnnotations()[overriddenAnnotation] != ""
}

func sameAs(object cluster.Object) func(cluster.Object) bool {
	name := object.GetName()
	return func(other cluster.Object) bool { return other.Resource == object.Resource && other.GetName() == name }
}
