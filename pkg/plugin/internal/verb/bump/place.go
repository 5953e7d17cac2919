package bump

import (
	"cmp"
	"context"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/gate"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// placePlan is one place on its way to a move.
type placePlan struct {
	*manifest.Place
	Options
	row      Image
	findings []reconcile.Finding
	// where is the file and the line.
	where   string
	ranking *image.Ranking
}

func (p *placePlan) resolve(ctx context.Context) (image.Reference, bool) {
	if p.IsOff() {
		return p.leave("policy is off")
	}
	wanted, found := p.Source.want(ctx, p)
	if !found {
		return wanted, false
	}
	if to := p.fit(wanted); to == p.Image {
		return p.current()
	}
	verdict := p.Gates.Pass(ctx, p.Content, gate.Request{
		Place:       p.where,
		Runs:        p.Image.String(),
		Wanted:      wanted.String(),
		Follows:     p.Source.follows(),
		Ranking:     p.ranking,
		ForArtifact: p.IsArtifact,
	}, p.Now)
	p.findings, p.row.Due = append(p.findings, verdict.Findings...), verdict.Due
	passed, _ := image.Parse(verdict.Image)
	_, refused := reconcile.FirstError(verdict.Findings)
	switch to := p.fit(passed); {
	case refused && verdict.Reason != gate.HeldReason:
		p.row.State, p.row.Reason = rollout.Unresolved, verdict.Reason
	case verdict.Image != "" && to != p.Image:
		return p.move(ctx, to, passed)
	case verdict.Held:
		p.row.State, p.row.Latest = rollout.Held, p.fit(wanted).String()
	default:
		return p.current()
	}
	return image.Reference{}, false
}

func (p *placePlan) wantsDigest() bool { return p.Image.Digest != "" || p.Pin && p.TakesDigest() }

// fit returns what the place would say of an image.
func (p *placePlan) fit(to image.Reference) image.Reference {
	to.Repository = p.Image.Repository
	if !p.wantsDigest() {
		to.Digest = ""
	}
	// Beside a digest of its own, a tag has to be something, and a place without one keeps to its digest.
	if !p.TakesTag() || !p.IsWhole() && to.Tag == "" {
		to.Tag = p.Image.Tag
	}
	if p.IsWhole() && to.Digest == "" && p.Image.Tag == "" && to.Tag == p.Image.FollowedTag() {
		to.Tag = ""
	}
	return to
}

func (p *placePlan) move(ctx context.Context, to, checked image.Reference) (image.Reference, bool) {
	p.row.State, p.row.Latest = rollout.Behind, to.String()
	if p.Image.Digest == "" && to.Tag == p.Image.FollowedTag() {
		p.row.State = rollout.Unpinned
	}
	p.warnIfUnpinned()
	if to.Digest == "" && (p.Gates.Signed != nil || p.Gates.MinAge > 0) {
		p.add(reconcile.Note(code.NotPinned, cluster.Ref{},
			"only the tag is written, which can move to an unchecked image").
			WithHint("pass --pin"))
	}
	if p.Compare {
		// Without either of them there is only no link.
		old, _ := lookup.Provenance(ctx, p.Content, p.Image.Pinned(p.Image.Digest), p.Now)
		newer, _ := lookup.Provenance(ctx, p.Content, checked, p.Now)
		p.row.Compare = old.CompareLink(newer)
	}
	return to, true
}

func (p *placePlan) warnIfUnpinned() {
	if p.Pin && !p.TakesDigest() {
		p.add(reconcile.Warning(
			code.NotPinned,
			cluster.Ref{},
			"it gets no digest, as %s",
			cmp.Or(p.Unpinnable, "it has no value for one, and the chart may add to its tag"),
		))
	}
}

func (p *placePlan) add(finding reconcile.Finding) {
	finding.Message = p.where + ": " + finding.Message
	p.findings = append(p.findings, finding)
}

// These settle a place that does not move.

func (p *placePlan) current() (image.Reference, bool) {
	p.row.State = rollout.Current
	p.warnIfUnpinned()
	return image.Reference{}, false
}

func (p *placePlan) leave(reason string) (image.Reference, bool) {
	p.row.State, p.row.Latest, p.row.Reason = rollout.Untracked, "", reason
	return image.Reference{}, false
}

func (p *placePlan) fail(reason string, finding reconcile.Finding) (image.Reference, bool) {
	p.add(finding)
	p.row.State, p.row.Latest, p.row.Reason = rollout.Unresolved, "", reason
	return image.Reference{}, false
}

func (p *placePlan) failLookUp(err error) (image.Reference, bool) {
	finding, reason := lookup.Failure(cluster.Ref{}, "", err)
	finding.Message = err.Error()
	return p.fail(reason, finding)
}

// unclear is a failure if the user has ordered an image for the place's repository.
func (p *placePlan) unclear(why string) (image.Reference, bool) {
	finding := reconcile.Error(code.UnclearPlace, cluster.Ref{}, "%s", why)
	if !p.Source.follows() && p.Image.Repository != "" {
		return p.fail("unclear", finding)
	}
	p.add(finding.As(reconcile.SeverityWarning))
	return p.leave("unclear")
}
