package reconcile

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// maxDisownAttempts allows for a controller whose status updates keep reordering managedFields.
const maxDisownAttempts = 8

var errStillOwned = errors.New("the server did not remove them")

// handBack gives up the fields that the plugin owns on objects that have an applier,
// as that applier's next apply would otherwise end in a conflict.
func handBack[D any](ctx context.Context, e Engine, plan Plan[D], result *Result[D]) {
	if e.DryRun != NoDryRun || e.FieldManager != "" {
		return
	}
	handled := map[cluster.Ref]bool{}
	for _, applied := range slices.Backward(result.Applied) {
		ref := applied.Object.Ref()
		if handled[ref] || applied.Subresource == "status" {
			continue
		}
		handled[ref] = true
		// A Scale does not show the entries of the object that it belongs to.
		unseen := applied.Subresource == cluster.ScaleSubresource
		if applied.Action == Patch && hasApplier(ref, result.Applied) && (unseen || applied.Reply.PartlyOurs()) {
			if _, err := e.disown(ctx, applied.After, unseen); err != nil {
				result.Add(stillOwned(ref, err))
			}
		}
	}
	for _, object := range plan.Maintains {
		if handled[object.Ref()] || !object.PartlyOurs() || len(object.Appliers()) == 0 {
			continue
		}
		if removed, err := e.disown(ctx, object, false); err != nil {
			result.Add(stillOwned(object.Ref(), err))
		} else if removed {
			result.Add(Note(code.OwnershipGivenUp, object.Ref(),
				"gave up the fields that an earlier run still owned, so the next apply meets no conflict"))
		}
	}
}

// hasApplier also looks at the object as it was, as an applier that loses its last field loses its entry.
func hasApplier(object cluster.Ref, applied []Applied) bool {
	return slices.ContainsFunc(applied, func(a Applied) bool {
		return a.Object.Ref() == object && len(a.Object.Appliers())+len(a.Reply.Appliers()) > 0
	})
}

// disown repeats until the server shows none of the plugin's entries. A stale object is read first.
func (e Engine) disown(ctx context.Context, object cluster.Object, stale bool) (removed bool, err error) {
	for attempt := range maxDisownAttempts {
		var live cluster.Object
		if stale {
			live, err = e.Writer.Refresh(ctx, object)
			if apierrors.IsNotFound(err) || err == nil && !live.PartlyOurs() {
				return false, nil
			}
			if err != nil {
				return false, err
			}
			object = live
		}
		live, err = e.Writer.Disown(ctx, object)
		switch {
		case err == nil && !live.PartlyOurs():
			return true, nil
		case err == nil:
			err = errStillOwned
		case cluster.Unanswered(err), apierrors.IsTooManyRequests(err):
			cluster.Sleep(ctx, cluster.RetryDelay(err, min(attempt, 3)))
		case !apierrors.IsInvalid(err) && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err):
			return false, err
		}
		stale = true
	}
	return false, err
}

func stillOwned(object cluster.Ref, err error) Finding {
	reason := cluster.Explain(err)
	if apierrors.IsForbidden(err) {
		reason = "permission denied"
	}
	return Warning(code.OwnershipKept, object,
		"could not give up the fields that the plugin wrote (%s), "+
			"so the next server-side apply may need --force-conflicts", reason).
		WithHint("run the command again as a user who may get and patch it")
}
