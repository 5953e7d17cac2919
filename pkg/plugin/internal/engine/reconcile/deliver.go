package reconcile

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	maxUnanswered = 3
	maxThrottled  = 10
)

var (
	// errStale means that the change was not made, and that what it was planned from no longer holds.
	errStale = errors.New("the object has changed")
	// errUnknown means that the change may or may not have been made.
	errUnknown = errors.New("cannot tell whether the write happened")
)

type delivery struct {
	Applied
	// inferred is set when no reply came, and the object itself showed the change.
	inferred bool
}

// deliver sends one change until the server has taken or refused it.
func (e Engine) deliver(ctx context.Context, change Change) (delivery, error) {
	unanswered, throttled := 0, 0
	for {
		reply, err := e.send(ctx, change)
		conflict := apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || replaced(err)
		switch {
		case err == nil:
			return delivered(change, reply)
		case apierrors.IsTooManyRequests(err):
			throttled++
			if throttled == maxThrottled {
				return delivery{}, err
			}
		case cluster.Unanswered(err), conflict && unanswered > 0:
			// After a lost reply, a conflict may be with our own first attempt.
			if settled, done, err := e.investigate(ctx, change, err); done {
				return settled, err
			}
			unanswered++
			if unanswered == maxUnanswered {
				return delivery{}, e.givenUp(err)
			}
		case conflict:
			return delivery{}, fmt.Errorf("%w: %w", errStale, err)
		default:
			return delivery{}, err
		}
		if !cluster.Sleep(ctx, cluster.RetryDelay(err, unanswered+throttled)) {
			return delivery{}, err
		}
	}
}

// givenUp is the error of a write that has not shown up so far. After a timeout or a cut it still might.
func (e Engine) givenUp(err error) error {
	refused := apierrors.IsInternalError(err) || apierrors.IsServiceUnavailable(err) || !cluster.Unanswered(err)
	if e.DryRun != NoDryRun || refused {
		return err
	}
	return fmt.Errorf("%w: %s", errUnknown, cluster.Explain(err))
}

// replaced recognises a failed UID guard in a patch, which the server reports as an attempt to change the UID.
func replaced(err error) bool {
	cause, found := apierrors.StatusCause(err, metav1.CauseTypeFieldValueInvalid)
	return found && cause.Field == "metadata.uid"
}

func (e Engine) send(ctx context.Context, change Change) (cluster.Object, error) {
	options := cluster.WriteOptions{DryRun: e.DryRun == ServerDryRun, FieldManager: e.FieldManager}
	switch change.Action {
	case Create:
		return e.Writer.Create(ctx, change.Object, options)
	case Delete:
		preconditions := metav1.Preconditions{UID: ptr.To(change.Object.GetUID())}
		if change.Guard == SameVersion {
			preconditions.ResourceVersion = ptr.To(change.Object.GetResourceVersion())
		}
		if err := e.Writer.Delete(ctx, change.Object, preconditions, options); !apierrors.IsNotFound(err) {
			return cluster.Object{}, err
		}
		return cluster.Object{}, nil
	default:
		patch, err := change.guardedPatch()
		if err != nil {
			return cluster.Object{}, err
		}
		return e.Writer.Patch(ctx, change.Object, change.Subresource, patch, options)
	}
}

func delivered(change Change, reply cluster.Object) (delivery, error) {
	applied := Applied{Change: change, After: reply, Reply: reply}
	if change.Subresource == cluster.ScaleSubresource {
		scaled, err := change.Preview()
		if err != nil {
			return delivery{}, err
		}
		applied.After = scaled
		applied.After.SetResourceVersion(reply.GetResourceVersion())
	}
	return delivery{Applied: applied}, nil
}

// investigate reads the object to learn what became of an unanswered write.
// If done is false, the write has not happened and can safely be sent again.
func (e Engine) investigate(ctx context.Context, change Change, cause error) (_ delivery, done bool, _ error) {
	if e.DryRun != NoDryRun {
		return delivery{}, false, nil
	}
	live, err := e.Writer.Refresh(ctx, change.Object)
	gone := apierrors.IsNotFound(err)
	written := live
	if err == nil && change.Subresource == cluster.ScaleSubresource {
		written, err = e.Writer.GetScale(ctx, live)
	}
	if err != nil && !gone {
		return delivery{}, true, fmt.Errorf("%w: %s", errUnknown, cluster.Explain(cause))
	}
	if landed(change, live, written) {
		settled, err := delivered(change, written)
		settled.inferred = true
		return settled, true, err
	}
	if gone || written.GetResourceVersion() == change.Object.GetResourceVersion() {
		return delivery{}, false, nil
	}
	// The new spec may hold our write and another's after it. Writing again would repeat ours or undo theirs.
	specChanged := live.GetGeneration() != change.Object.GetGeneration() || live.OlderThan(written.GetResourceVersion())
	switch {
	case specChanged && (change.Once || change.Guard == SameObject):
		return delivery{}, true, fmt.Errorf("%w: its reply was lost, and the object has changed since", errUnknown)
	case change.Guard == SameObject:
		return delivery{}, false, nil
	default:
		return delivery{}, true, errStale
	}
}

// landed reports whether the live object shows the change. written is the part of it that was written to.
func landed(change Change, live, written cluster.Object) bool {
	switch change.Action {
	case Create:
		return live.Exists() && sameOwners(live, change.Object)
	case Delete:
		return !live.Exists() || live.GetUID() != change.Object.GetUID() || live.GetDeletionTimestamp() != nil
	default:
		return live.Exists() && live.GetUID() == change.Object.GetUID() && satisfies(written, change.Patch)
	}
}

func sameOwners(live, intended cluster.Object) bool {
	return satisfies(live, FieldPatch(intended.GetOwnerReferences(), "metadata", "ownerReferences"))
}
