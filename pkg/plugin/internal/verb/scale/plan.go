package scale

import (
	"fmt"
	"math"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// plan decides what to write to one object.
func plan(o observation, options Options) Plan {
	p := Plan{Data: Data{Details: Details{From: o.wanted, Ready: o.ready}, layout: o.layout}}
	p.Data.Parked, _ = parkedCount(o.target) // Only a restore fails on an annotation that is not a count.
	if scalers := slices.Concat(o.scaledObjects[o.key()], o.autoscalers[o.key()]); len(scalers) > 0 {
		p.Data.Autoscaler = scalers[0].Ref().String()
	}
	if options.Mode == Inspect {
		p.Add(o.uncheckedAutoscalers()...)
		return p
	}
	if refusal, refused := checkPreconditions(o, options); refused {
		return p.Fail(refusal)
	}
	p.Maintains = []cluster.Object{o.target}
	if scaler, _ := o.scaledObject(); scaler.Exists() {
		p.Maintains = append(p.Maintains, scaler)
	}
	switch options.Mode {
	case Park, Restore:
		if reason, left := leftAlone(o.target, options); left {
			return p.Skip(reason)
		}
		if options.Mode == Park {
			return planPark(p, o, options)
		}
		return planRestore(p, o, options)
	case By:
		return planStep(p, o, options)
	default:
		return o.scaleTo(p, options.Replicas, options)
	}
}

func checkPreconditions(o observation, options Options) (reconcile.Finding, bool) {
	ref := o.target.Ref()
	version := o.target.GetResourceVersion()
	needsCount := options.Mode != Set || options.CurrentReplicas != nil
	switch {
	case options.ResourceVersion != "" && options.ResourceVersion != version:
		return reconcile.Error(code.Conflict, ref,
			"expected resource version %s, but it is %s", options.ResourceVersion, version), true
	case needsCount && o.countErr != nil:
		return reconcile.Failure(ref, o.countErr), true
	case needsCount && o.wanted == nil:
		return reconcile.Error(code.CountUnset, ref, "it has no replica count yet").
			WithHint("give it one with --replicas"), true
	case options.CurrentReplicas != nil && *options.CurrentReplicas != *o.wanted && !o.halfRestored(options):
		return reconcile.Error(code.Conflict, ref,
			"expected replicas to be %d, but it has %d", *options.CurrentReplicas, *o.wanted), true
	default:
		return reconcile.Finding{}, false
	}
}

// halfRestored reports whether the count is back and only the record is left, as when a restore is planned again.
func (o observation) halfRestored(options Options) bool {
	remembered, _ := parkedCount(o.target)
	return options.Mode == Restore && ptr.Equal(remembered, o.wanted)
}

func planStep(p Plan, o observation, options Options) Plan {
	to, unbounded := options.Step.apply(*o.wanted)
	if unbounded > math.MaxInt32 && options.Step.Max == math.MaxInt32 {
		return p.Fail(reconcile.Error(code.Invalid, o.target.Ref(), "%d replicas do not fit in 32 bits", unbounded))
	}
	if int64(to) != max(unbounded, 0) {
		bound := fmt.Sprint("above --max ", options.Step.Max)
		if unbounded < int64(options.Step.Min) {
			bound = fmt.Sprint("below --min ", options.Step.Min)
		}
		p.Add(reconcile.Note(code.Bounded, o.target.Ref(),
			"the step would give %d, which is %s, so it ends at %d", max(unbounded, 0), bound, to))
	}
	return o.scaleTo(p, to, options)
}

// scaleTo adds the write to the scale subresource, if one is needed, and the warnings that go with it.
func (o observation) scaleTo(p Plan, to int32, options Options) Plan {
	p.Data.To = &to
	if ptr.Equal(o.wanted, &to) {
		p.Message = fmt.Sprintf("already at %d", to)
		return p
	}
	change := reconcile.Change{
		Action:      reconcile.Patch,
		Object:      o.target,
		Subresource: cluster.ScaleSubresource,
		Patch:       reconcile.FieldPatch(to, "spec", "replicas"),
		Once:        options.Mode == By,
		Reported:    true,
	}
	// An absolute count holds whatever else changes, and status updates alone would make it conflict.
	if options.Mode == Set && options.CurrentReplicas == nil && options.ResourceVersion == "" {
		change.Guard = reconcile.SameObject
	}
	if path := o.layout.wantedPath(o.target, o.wanted); path != nil {
		change.Effect = reconcile.FieldPatch(to, path...)
	}
	p.Changes = append(p.Changes, change)
	p.Supersedes = true // Whatever an earlier plan wrote, the count is still to be changed, and from this one.
	p.Message = fmt.Sprintf("to %d", to)
	if o.wanted != nil {
		p.Message = fmt.Sprintf("from %d to %d", *o.wanted, to)
	}
	p.Add(sideEffects(o, to, options.Mode)...)
	return p
}
