package scale

import (
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Our annotations stay readable in every release.
const (
	// pausedBefore, on a ScaledObject, is what kedaPause held before, or notPaused.
	pausedBefore = "kubectl-deploy/paused-replicas-before"
	notPaused    = "none"

	// parkPolicy is the annotation by which a workload stays out of a search.
	parkPolicy = "kubectl-deploy/park"

	kedaPause = "autoscaling.keda.sh/paused-replicas"
)

// leftAlone says why an object that was not named is not parked or restored.
func leftAlone(object cluster.Object, options Options) (reconcile.Finding, bool) {
	owner, controlled := object.Controller()
	switch policy := strings.TrimSpace(object.GetAnnotations()[parkPolicy]); {
	case !options.Searched && !options.FromFiles:
		return reconcile.Finding{}, false
	case controlled && options.Searched:
		return reconcile.Note(code.ControlledByOwner, object.Ref(), "controlled by %s", owner), true
	case options.Mode != Park || policy == "":
		return reconcile.Finding{}, false
	case strings.EqualFold(policy, "never"):
		return reconcile.Note(code.NeverParked, object.Ref(), "it is left running, as %s is never", parkPolicy), true
	default:
		return reconcile.Warning(code.InvalidAnnotation, object.Ref(),
			"it is left running, as %s is %q, and only never is known", parkPolicy, policy), true
	}
}

func (o observation) scaledObject() (scaler cluster.Object, pausedByUs bool) {
	// KEDA admits only one for a target.
	if scalers := o.scaledObjects[o.key()]; len(scalers) > 0 {
		scaler = scalers[0].Object
		_, pausedByUs = scaler.GetAnnotations()[pausedBefore]
	}
	return scaler, pausedByUs
}

// planPark remembers the count before it touches it, so that no failure in between can lose it.
func planPark(p Plan, o observation, options Options) Plan {
	ref := o.target.Ref()
	if o.scaledObjectsErr != nil && !apierrors.IsForbidden(o.scaledObjectsErr) {
		return p.Fail(reconcile.Failure(ref, o.scaledObjectsErr))
	}
	if loss, loses := volumeLoss(o, 0); loses && !options.Force {
		return p.Fail(loss.As(reconcile.SeverityError).WithHint("pass --force to park it all the same"))
	}
	scaler, pausedByUs := o.scaledObject()
	remembered := p.Data.Parked
	running := *o.wanted > 0
	firstPark := remembered == nil && (running || scaler.Exists())
	// A count that someone has set since the last park replaces the remembered one,
	// unless KEDA is only still on its way down to zero.
	if firstPark || running && !pausedByUs {
		remembered = o.wanted
	}
	p.Data.Parked = remembered
	if remembered != nil {
		p.Changes = append(p.Changes, remember(o.target, *remembered, scaler)...)
	}
	if scaler.Exists() {
		updates := map[string]*string{kedaPause: ptr.To("0")}
		if !pausedByUs {
			before, paused := scaler.GetAnnotations()[kedaPause]
			if !paused {
				before = notPaused
			}
			updates[pausedBefore] = &before
		}
		if differ(scaler.GetAnnotations(), updates) {
			p.Changes = append(p.Changes, reconcile.Annotate(scaler, updates))
		}
	}
	return o.scaleTo(p, 0, options)
}

// planRestore forgets the count last, and only if nothing has changed since it was put back.
func planRestore(p Plan, o observation, options Options) Plan {
	ref := o.target.Ref()
	remembered, err := parkedCount(o.target)
	if err != nil {
		return p.Fail(reconcile.Error(code.InvalidAnnotation, ref, "%s", err))
	}
	scaler, pausedByUs := o.scaledObject()
	if remembered == nil && !pausedByUs {
		p.Data.To = o.wanted
		p.Message = "not parked"
		if count, annotated := o.target.GetAnnotations()[parkedReplicas]; annotated && *o.wanted == 0 {
			p.Add(reconcile.Warning(code.ParkedCountOutdated, ref,
				"its annotation says that it was parked at %q, but its label that it has been restored", count).
				WithHint("an undo brings the annotation back; if an older release has parked it, use --replicas"))
		}
		return p
	}
	if mayHavePausedScaler(o.target) && o.scaledObjectsErr != nil {
		return p.Fail(reconcile.Failure(ref, o.scaledObjectsErr))
	}
	to := ptr.Deref(remembered, *o.wanted)
	switch moved := *o.wanted != 0 && *o.wanted != to; {
	case moved && scaler.Exists() && !pausedByUs:
		to = *o.wanted // KEDA is back in charge, and has chosen this count.
	case moved && !options.Force:
		return p.Skip(reconcile.Warning(code.ScaledSinceParked, ref,
			"it was parked at %d but has since been scaled to %d, so it is left as it is", to, *o.wanted).
			WithHint("pass --force to restore it all the same"))
	}
	p.Data.Parked = nil
	if pausedByUs {
		p.Changes = append(p.Changes, resume(scaler))
	}
	p = o.scaleTo(p, to, options)
	p.Changes = append(p.Changes, forget(o.target)...)
	return p
}

// resume puts back the pause that a ScaledObject had, unless someone has set another since.
func resume(scaler cluster.Object) reconcile.Change {
	annotations := scaler.GetAnnotations()
	updates := map[string]*string{pausedBefore: nil}
	if before := annotations[pausedBefore]; annotations[kedaPause] == "0" {
		if before == notPaused {
			updates[kedaPause] = nil
		} else {
			updates[kedaPause] = &before
		}
	}
	return reconcile.Annotate(scaler, updates)
}
