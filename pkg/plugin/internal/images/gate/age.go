package gate

import (
	"context"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// HeldReason is the Reason of a Verdict that only waits.
const HeldReason = "held"

// isOldEnough tells of the first image that it holds, which is the newest.
func (p *passage) isOldEnough(ctx context.Context, ref image.Reference) bool {
	if p.MinAge == 0 {
		return true
	}
	born, since := p.Waiting.Since(ref.String()), "first seen"
	if p.TrustCreated {
		provenance, err := lookup.Provenance(ctx, p.content, ref, p.now)
		if err != nil {
			return p.refuse("age unknown",
				reconcile.Error(code.AgeUnknown, p.Owner, "cannot read the date of %s: %s", ref, err))
		}
		born, since = provenance.Created, "built"
	}
	due := born.Add(p.MinAge)
	if !born.IsZero() && !p.now.Before(due) {
		return true
	}
	finding := reconcile.Error(code.AgeUnknown, p.Owner, "%s is held, as it has no date that can be true", ref)
	if p.Owner != (cluster.Ref{}) { // A file keeps no such record.
		finding = finding.WithHint("without --age-from, its age runs from when it is first seen")
	}
	if !born.IsZero() {
		finding = reconcile.Error(code.TooYoung, p.Owner, "%s is held until %s, as it was %s at %s",
			ref, due.Format(time.RFC3339), since, born.Format(time.RFC3339))
		if p.Due.IsZero() || due.Before(p.Due) {
			p.Due = due
		}
	}
	if p.Follows {
		finding = finding.As(reconcile.SeverityNote)
	}
	if !p.Held {
		p.Held = true
		p.refuse(HeldReason, finding)
	}
	return false
}
