package outdated

import (
	"cmp"
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// observation is one container, and what was worth saying about its look-ups.
type observation struct {
	Container
	findings []reconcile.Finding
}

// observer looks at one container.
type observer struct {
	Options
	observation
	owner   cluster.Ref
	content lookup.Content
	// isArtifact says that its tags need not be container images.
	isArtifact bool
	// running has an empty digest for each pod that does not say.
	running []string
}

func observe(
	ctx context.Context, reads cluster.Reader, content lookup.Content, access lookup.Access,
	w workload.Workload, options Options,
) []observation {
	selected := options.selected(w)
	readPods := sync.OnceValues(func() ([]corev1.Pod, error) { return rollout.ReadPods(ctx, reads, w) })
	observations := make([]observation, len(selected))
	concurrent.Each(selected, concurrent.Unlimited, func(i int, c workload.Container) {
		o := &observer{Options: options, owner: w.Ref(), content: content}
		policy, _, _ := track.Policy(w, c.Name)
		o.Container = Container{Name: c.Name, Image: c.Image, Tag: Unknown, Off: policy.Kind == image.Off}
		if o.locate(c, access, readPods) {
			o.lookUp(ctx)
		} else {
			o.unchecked = true
		}
		observations[i] = o.observation
	})
	return observations
}

// locate finds what the container runs, and reports whether there is a registry to ask about it.
func (o *observer) locate(c workload.Container, access lookup.Access, readPods func() ([]corev1.Pod, error)) bool {
	var err error
	if o.ref, err = image.Parse(c.Image); err != nil {
		o.ref.Repository = c.Image
		o.add(reconcile.Error(code.InvalidImage, o.owner, "container %s: %s", c.Name, err))
		return false
	}
	if c.Placeholder() {
		o.add(reconcile.Note(code.NeverPulled, o.owner, "container %s is not checked: it has a placeholder", c.Name))
		return false
	}
	o.Running, o.running = o.ref.Digest, []string{o.ref.Digest}
	if o.ref.Digest == "" || access.AssumesDockerHub(o.ref) {
		pods, err := readPods()
		if err != nil {
			o.add(reconcile.NotChecked(o.owner, "what its pods run", err))
		}
		if o.ref.Digest == "" {
			o.Running, o.running = image.ServingDigest(pods, c.Name), image.RunningDigests(pods, c.Name)
		}
		warning, found := lookup.PulledElsewhere(o.owner, pods, c.Name, o.ref)
		if found && access.AssumesDockerHub(o.ref) {
			o.add(warning)
			return false
		}
	}
	if c.PullPolicy == corev1.PullNever {
		o.add(reconcile.Note(code.NeverPulled, o.owner, "container %s is not checked: it never pulls", c.Name))
		return false
	}
	if err := access.Refusal(o.ref); err != nil {
		o.add(reconcile.Note(code.RegistryNotAllowed, cluster.Ref{}, "not checked: %s", err))
		return false
	}
	return true
}

func (o *observer) add(finding reconcile.Finding) { o.findings = append(o.findings, finding) }

func (o *observer) lookUp(ctx context.Context) {
	var tagErr, listErr error
	var asking sync.WaitGroup
	if o.Running != "" {
		// What has been deleted from the registry has no date.
		asking.Go(func() { o.Provenance, _ = lookup.Provenance(ctx, o.content, o.ref.Pinned(o.Running), o.Now) })
	}
	if o.ref.FollowedTag() != "" {
		asking.Go(func() { o.Tag, tagErr = o.judgeTag(ctx) })
	}
	if (image.Policy{Kind: image.Major}).StartsFrom(o.ref.Tag) {
		listErr = o.findNewer(ctx)
	}
	asking.Wait()
	if err := cmp.Or(tagErr, listErr); err != nil {
		// It names no workload, so that it is said once however many have the image.
		failure, _ := lookup.Failure(cluster.Ref{}, o.Name, err)
		failure.Message, o.unchecked = err.Error(), true
		o.add(failure)
		return
	}
	o.chooseNext(ctx)
}

func (o *observer) judgeTag(ctx context.Context) (TagState, error) {
	manifest, err := o.content.Manifest(ctx, o.ref.Pinned(""))
	switch {
	case lookup.IsUnknown(err):
		return Gone, nil
	case err != nil || o.Running == "":
		return Unknown, err
	}
	for _, digest := range o.running {
		if digest != "" && !lookup.Covers(ctx, o.content, o.ref, manifest, digest) {
			return Moved, nil
		}
	}
	return Same, nil
}

// maxArtifacts bounds the tags that are passed over for being no images.
const maxArtifacts = 10

func (o *observer) findNewer(ctx context.Context) error {
	tags, err := o.content.Tags(ctx, o.ref)
	if err != nil {
		return err
	}
	var newest [3]string
	var failures [3]error
	kinds := []image.PolicyKind{image.Patch, image.Minor, image.Major}
	concurrent.Each(kinds, concurrent.Unlimited, func(i int, kind image.PolicyKind) {
		ranking := image.Ranking{Policy: image.Policy{Kind: kind}, Current: o.ref.Tag, Tags: tags}
		newest[i] = o.ref.Tag
		if ranking.Policy.StartsFrom(o.ref.Tag) {
			newest[i], failures[i] = o.firstImage(ctx, ranking)
		}
	})
	unless := func(tag, same string) string {
		if tag == same {
			return ""
		}
		return tag
	}
	o.Patch, o.Minor, o.Major = unless(newest[0], o.ref.Tag), unless(newest[1], newest[0]), unless(newest[2], newest[1])
	if choice, _ := (image.Policy{Kind: image.Major}).Choose(o.ref.Tag, tags, false); choice.PassedOver != "" {
		o.add(reconcile.Note(code.TagPassedOver, cluster.Ref{}, "%s: passed over %s, as %s",
			o.ref.Pinned(""), choice.PassedOver, choice.Why))
	}
	return cmp.Or(failures[:]...)
}

// firstImage returns the best tag that is a container image, which may be the current one.
func (o *observer) firstImage(ctx context.Context, ranking image.Ranking) (string, error) {
	passed := 0
	for tag := range ranking.Best() {
		passed++
		if tag == ranking.Current || passed > maxArtifacts {
			break
		}
		document, err := o.content.Document(ctx, image.Reference{Repository: o.ref.Repository, Tag: tag})
		if err == nil && (o.isArtifact || lookup.IsImage(document)) || err != nil && !lookup.IsUnknown(err) {
			return tag, err
		}
	}
	return ranking.Current, nil
}

func (o *observer) chooseNext(ctx context.Context) {
	next := image.Reference{Repository: o.ref.Repository, Tag: cmp.Or(o.Minor, o.Patch)}
	if next.Tag == "" && o.Tag == Moved {
		next.Tag = o.ref.FollowedTag()
	}
	next.Tag = cmp.Or(next.Tag, o.Major)
	if next.Tag == "" {
		return
	}
	o.Next, o.nextDigest = next.String(), o.digestOf(ctx, next)
	if o.WithLinks && o.Revision != "" {
		newer, _ := lookup.Provenance(ctx, o.content, next, o.Now) // Without it there is only no link.
		o.Compare = o.CompareLink(newer)
	}
}

// digestOf asks as the tag was asked about before, and so sends no request. It is empty after a failure.
func (o *observer) digestOf(ctx context.Context, next image.Reference) string {
	if next.Tag == o.ref.FollowedTag() {
		manifest, _ := o.content.Manifest(ctx, next)
		return manifest.Digest
	}
	document, _ := o.content.Document(ctx, next)
	return document.Digest
}
