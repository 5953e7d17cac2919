package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// finalizerTimeout is how long a create waits for the deleted object of its name to go.
const finalizerTimeout = 30 * time.Second

// apply makes changes in order and records them. On a failure it returns the change at fault.
func apply[D any](ctx context.Context, e Engine, changes []Change, result *Result[D]) (Change, error) {
	var done []Applied
	for _, change := range changes {
		applied, err := e.applyAfter(ctx, change, done)
		if err != nil && change.Optional != nil {
			finding := *change.Optional
			finding.Message += ": " + cluster.Explain(err)
			result.Add(finding)
			continue
		}
		if err != nil {
			return change, err
		}
		done = append(done, applied.Applied)
		result.Record(applied.Applied)
		if applied.inferred && change.Once {
			result.Add(replyLost(change))
		}
		if change.Expect != nil && e.DryRun != ClientDryRun && !satisfies(applied.Reply, change.Expect) {
			return change, fmt.Errorf("%w %s", errDropped, change.Expect)
		}
	}
	return Change{}, nil
}

// rehearse has the server check changes. The first needs no check, as nothing is written if it fails,
// unless it is a delete: a create of the same name has to be judged as its replacement.
func (e Engine) rehearse(ctx context.Context, changes []Change) (Change, error) {
	if changes[0].Action != Delete {
		changes = changes[1:]
	}
	required := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return change.Optional != nil })
	e.DryRun = ServerDryRun
	return apply(ctx, e, required, &Result[struct{}]{})
}

// applyAfter makes one change, in the light of earlier ones to the same object.
func (e Engine) applyAfter(ctx context.Context, change Change, earlier []Applied) (delivery, error) {
	previous, follows := lastChangeTo(change.Object.Ref(), earlier)
	replaces := follows && previous.Action == Delete
	if replaces {
		if err := e.awaitGone(ctx, previous.Object); err != nil {
			return delivery{}, err
		}
	} else if follows {
		change.Object = previous.After
	}
	if e.DryRun == ClientDryRun {
		return previewed(change)
	}
	delivered, err := e.deliver(ctx, change)
	// In a dry run the server has not kept the earlier change, so its reply lacks it,
	// and a replacement meets the old object, though only after validation and admission.
	if follows && e.DryRun == ServerDryRun && (err == nil || replaces && apierrors.IsAlreadyExists(err)) {
		return previewed(change)
	}
	return delivered, err
}

func lastChangeTo(object cluster.Ref, applied []Applied) (Applied, bool) {
	for _, candidate := range slices.Backward(applied) {
		if candidate.Object.Ref() == object {
			return candidate, true
		}
	}
	return Applied{}, false
}

func previewed(change Change) (delivery, error) {
	after, err := change.Preview()
	return delivery{Applied: Applied{Change: change, After: after, Reply: after}}, err
}

func (e Engine) awaitGone(ctx context.Context, deleted cluster.Object) error {
	if e.DryRun != NoDryRun {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, finalizerTimeout)
	defer cancel()
	for attempt := 0; ; attempt++ {
		live, err := e.Writer.Refresh(ctx, deleted)
		// A user who may not get it finds out by trying the create.
		gone := apierrors.IsNotFound(err) || err == nil && live.GetUID() != deleted.GetUID()
		if gone || apierrors.IsForbidden(err) {
			return nil
		}
		if !cluster.Sleep(ctx, cluster.RetryDelay(nil, min(attempt, 3))) {
			return errStillTerminating
		}
	}
}

var (
	errDropped          = errors.New("the server accepted the write but did not keep")
	errStillTerminating = errors.New(
		"it was deleted to be replaced, but has not gone yet, so its replacement was not created")
)

func replyLost(change Change) Finding {
	const message = "the server's reply was lost, but the object holds the intended values"
	return Warning(code.ReplyLost, change.Object.Ref(), message).
		WithHint("do not run the command again for it, unless another writer set the same values at that moment")
}

func writeFailure(change Change, err error) Finding {
	ref := change.Object.Ref()
	switch {
	case errors.Is(err, errUnknown):
		finding := Error(code.OutcomeUnknown, ref, "%s", err)
		if change.Once {
			return finding.WithHint("look at the object first: running the command again could repeat the change")
		}
		return finding.WithHint("running the command again is safe")
	case errors.Is(err, errDropped):
		return Error(code.WriteDropped, ref, "%s", err)
	case errors.Is(err, errStillTerminating):
		return Error(code.StillTerminating, ref, "%s", err).
			WithHint("see what holds its finalizers, then run the command again")
	case errors.Is(err, errStale):
		return Error(code.Conflict, ref, "gave up after %d conflicts with other writers", maxPlans)
	default:
		return Failure(ref, err)
	}
}
