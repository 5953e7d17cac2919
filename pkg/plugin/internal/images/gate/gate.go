// Package gate decides whether the image of a move may ship: it must be old enough, runnable and signed.
package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/signature"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Gates are those that the user has asked for. The zero value checks only that an image is runnable.
type Gates struct {
	// Force ships what does not look runnable. It opens no other gate.
	Force  bool
	Signed *signature.Verifier
	MinAge time.Duration
	// TrustCreated counts the age from the image's own date, and not from when it was first seen.
	TrustCreated bool
}

// NeedsFirstSeen reports whether the caller has to keep a record of when it saw each image.
func (g Gates) NeedsFirstSeen() bool { return g.MinAge > 0 && !g.TrustCreated }

// Request is one move, and what else its source would settle for.
type Request struct {
	// ForArtifact says that the place takes a chart or manifests, and so needs no container image.
	ForArtifact bool
	// Owner is what findings are about, and Place starts their messages, as in "container app".
	Owner cluster.Ref
	Place string
	// Runs is what the place has now, with the digest if that is known. Wanted has a digest.
	Runs, Wanted string
	// Follows says that the source takes whatever is newest, so that an earlier image will do, or none.
	Follows bool
	// Ranking is set if the source has chosen among a registry's tags.
	Ranking *image.Ranking
	// Rejected, if set, rules out images other than Wanted.
	Rejected func(name string) bool
	// Waiting must have Wanted, if the gates NeedsFirstSeen.
	Waiting Waiting
	// Misfit, if set, returns a platform that is needed and that is not among those of an image.
	Misfit func(context.Context, []image.Platform) (needed string, err error)
	// InCluster says that the image may be in a registry which only the cluster can reach.
	InCluster bool
}

// Verdict is what the gates make of a Request. If a finding is an error, nothing may be written.
type Verdict struct {
	// Image is what may ship. It is empty if nothing may, or if nothing newer is left.
	Image string
	// Held says that an image waits for its age, and Due when the first will have it, if that is known.
	Held bool
	Due  time.Time
	// Reason says in a few words why there is no Image.
	Reason   string
	Findings []reconcile.Finding
}

// passage is one Request on its way through the gates.
type passage struct {
	Gates
	Request
	Verdict
	content lookup.Content
	now     time.Time
}

// Pass chooses the best image that is old enough, and then checks that very digest.
func (g Gates) Pass(ctx context.Context, content lookup.Content, request Request, now time.Time) Verdict {
	p := &passage{Gates: g, Request: request, content: content, now: now}
	chosen, found := p.choose(ctx)
	if found && p.isRunnable(ctx, chosen) && p.isSigned(ctx, chosen) {
		p.Image = chosen.String()
	}
	return p.Verdict
}

// PassOverArtifacts only finds the best candidate that is an image, which is the one whose wait is to start.
func (g Gates) PassOverArtifacts(ctx context.Context, content lookup.Content, request Request) Verdict {
	p := &passage{Gates: Gates{Force: g.Force}, Request: request, content: content}
	if chosen, found := p.choose(ctx); found {
		p.Image = chosen.String()
	}
	return p.Verdict
}

func (p *passage) note(about code.Code, format string, args ...any) {
	p.Findings = append(p.Findings, reconcile.Note(about, p.Owner, "%s: %s", p.Place, fmt.Sprintf(format, args...)))
}

// refuse always returns false.
func (p *passage) refuse(reason string, finding reconcile.Finding) bool {
	finding.Message = p.Place + ": " + finding.Message
	p.Reason, p.Findings = reason, append(p.Findings, finding)
	return false
}

func (p *passage) isSigned(ctx context.Context, ref image.Reference) bool {
	if p.Signed == nil {
		return true
	}
	switch err := p.Signed.Verify(ctx, p.content, ref); {
	case err == nil:
		return true
	case errors.Is(err, signature.ErrUnsigned):
		return p.refuse("unsigned", reconcile.Error(code.Unsigned, p.Owner, "%s is not signed", ref).
			WithHint("sign this digest; an attestation, or a signature of one platform's image, does not count"))
	case errors.Is(err, signature.ErrWronglySigned):
		return p.refuse("wrongly signed",
			reconcile.Error(code.WronglySigned, p.Owner, "%s is refused, as %s", ref, err))
	default:
		return p.refuse("signature not checked",
			reconcile.Error(code.SignatureNotChecked, p.Owner, "cannot check the signatures of %s: %s", ref, err))
	}
}
