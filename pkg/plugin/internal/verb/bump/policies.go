package bump

import (
	"cmp"
	"context"
	"errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const withoutPolicy = "no digest or policy"

// Policies is the Source by which each place follows a policy.
type Policies struct {
	// Track, if set, overrides every policy but off.
	Track          *image.Policy
	AllowDowngrade bool
}

func (Policies) check([]*file) error           { return nil }
func (Policies) concerns(*manifest.Place) bool { return true }
func (Policies) follows() bool                 { return true }

func (s Policies) want(ctx context.Context, p *placePlan) (image.Reference, bool) {
	policy, err := image.ParsePolicy(cmp.Or(p.Comment, p.Annotation, string(image.Digest)))
	if err != nil {
		return p.fail("bad policy", reconcile.Error(code.InvalidPolicy, cluster.Ref{}, "%s", err))
	}
	if s.Track != nil {
		policy = *s.Track
	}
	p.row.Policy = policy.String()
	tag := p.Image.Tag
	if p.IsWhole() {
		tag = p.Image.FollowedTag()
	}
	switch {
	case policy.Kind == image.Off:
		return p.leave("policy is off")
	case !policy.ChoosesTag() && p.Image.Digest == "" && !p.Pin:
		return p.leave(withoutPolicy)
	case p.Doubt != "":
		return p.unclear(p.Doubt)
	case tag == "":
		p.add(reconcile.Note(code.DigestOnly, cluster.Ref{}, "it has no tag to follow; --image sets one"))
		return p.leave("no tag")
	case s.Track != nil && !policy.StartsFrom(tag):
		p.add(reconcile.Note(code.NotAVersion, cluster.Ref{}, "%s is no version for %s to start from", tag, policy))
		return p.leave("no version")
	}
	return s.lookUp(ctx, p, image.Ranking{Policy: policy, Current: tag, AllowDowngrade: s.AllowDowngrade})
}

func (s Policies) lookUp(ctx context.Context, p *placePlan, ranking image.Ranking) (image.Reference, bool) {
	var err error
	if ranking.Policy.ChoosesTag() {
		ranking.Tags, err = p.Content.Tags(ctx, p.Image)
	}
	var choice image.Choice
	if err == nil {
		choice, err = ranking.Policy.Choose(ranking.Current, ranking.Tags, s.AllowDowngrade)
	}
	wanted := image.Reference{Repository: p.Image.Repository, Tag: choice.Tag}
	if err == nil {
		var found registry.Manifest
		found, err = p.Content.Manifest(ctx, wanted)
		wanted.Digest = found.Digest
	}
	switch {
	case lookup.IsNotAllowed(err):
		p.add(reconcile.Note(code.RegistryNotAllowed, cluster.Ref{}, "%s", err))
		return p.leave("registry not allowed")
	// One range or pattern for a whole tree is not meant for each of its repositories.
	case errors.Is(err, image.ErrNoTag) && s.Track != nil:
		p.add(reconcile.Note(code.NoMatchingTag, cluster.Ref{}, "%s", err))
		return p.leave("no matching tag")
	case err != nil:
		return p.failLookUp(err)
	}
	if choice.Lower != "" {
		p.add(reconcile.Note(code.DowngradeRefused, cluster.Ref{}, "the best tag is the lower %s", choice.Lower).
			WithHint("pass --allow-downgrade to go down"))
	}
	if choice.PassedOver != "" {
		p.add(reconcile.Note(code.TagPassedOver, cluster.Ref{}, "passed over %s, as %s", choice.PassedOver, choice.Why))
	}
	p.ranking = &ranking
	return wanted, true
}
