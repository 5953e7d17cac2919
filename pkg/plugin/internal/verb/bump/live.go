package bump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Live is the Source that takes what the workloads of some clusters run. The zero value has seen none.
type Live struct {
	mu           sync.Mutex
	byRepository map[string][]liveContainer
	// unread says why some workload could not be looked at.
	unread error
}

type liveContainer struct {
	workload cluster.Ref
	name     string
	context  string
	ref      image.Reference
	// imageIDs are what its pods report, if ref has no digest.
	imageIDs []string
	// unfinished says why its pods may not run ref.
	unfinished string
}

func (c liveContainer) String() string {
	return strings.TrimSuffix(c.workload.Args()+" --context "+c.context, " --context ")
}

// Visit notes the workloads that were found in one cluster.
func (l *Live) Visit(ctx context.Context, member fleet.Member, found []cluster.Target) {
	reads := member.Client.NewReader(cluster.NewScope(found, rollout.RelatedQueries))
	unread := rollout.Keep(ctx, reads, found, func(w workload.Workload) bool {
		l.note(member.Context, w, func() ([]corev1.Pod, error) { return rollout.ReadPods(ctx, reads, w) })
		return false
	})
	for _, target := range unread {
		l.noteUnread(cmp.Or(target.Err, fmt.Errorf("cannot read the template of %s", target.Ref())))
	}
}

func (l *Live) noteUnread(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unread = cmp.Or(l.unread, err)
}

func (l *Live) note(context string, w workload.Workload, readPods func() ([]corev1.Pod, error)) {
	progress := workload.RolloutProgress(w.Object, cluster.Object{})
	for _, container := range w.Containers {
		ref, err := image.Parse(container.Image)
		if err != nil {
			continue
		}
		c := liveContainer{workload: w.Ref(), name: container.Name, context: context, ref: ref.Pinned(ref.Digest)}
		if progress.State == workload.Failed || progress.State == workload.Pending && !workload.Serving(w.Object) {
			c.unfinished = progress.Message
		}
		if ref.Digest == "" {
			pods, _ := readPods() // Without them there is no digest, which fails only a place that needs one.
			for _, pod := range pods {
				if id := image.IDInPod(pod, c.name); id != "" && !slices.Contains(c.imageIDs, id) {
					c.imageIDs = append(c.imageIDs, id)
				}
			}
		}
		l.mu.Lock()
		if l.byRepository == nil {
			l.byRepository = map[string][]liveContainer{}
		}
		l.byRepository[ref.FullName()] = append(l.byRepository[ref.FullName()], c)
		l.mu.Unlock()
	}
}

func (*Live) follows() bool                 { return false }
func (*Live) concerns(*manifest.Place) bool { return true }

func (l *Live) check(files []*file) error {
	inCluster := func(place *manifest.Place) bool { return len(l.answersFor(place)) > 0 }
	if l.unread == nil && !slices.ContainsFunc(placesOf(files), inCluster) {
		return errors.New("no selected workload runs an image that the files name; -n and -A look elsewhere")
	}
	return l.unread
}

// answersFor returns the container that a pod template is for, or else all of the place's repository.
func (l *Live) answersFor(place *manifest.Place) []liveContainer {
	own := place.Workload
	all := slices.DeleteFunc(slices.Clone(l.byRepository[place.Image.FullName()]), func(c liveContainer) bool {
		return len(place.Namespaces) > 0 && !slices.Contains(place.Namespaces, c.workload.Namespace)
	})
	exact := slices.DeleteFunc(slices.Clone(all), func(c liveContainer) bool {
		return c.workload.Kind != own.Kind || c.workload.Name != own.Name || c.name != place.Container
	})
	if len(exact) > 0 {
		return exact
	}
	return all
}

func (l *Live) want(ctx context.Context, p *placePlan) (image.Reference, bool) {
	answers := l.answersFor(p.Place)
	switch {
	case len(answers) == 0 && p.Image.Repository != "":
		return p.leave("not in the cluster")
	case p.Doubt != "":
		return p.unclear(p.Doubt)
	}
	for _, namespace := range p.Namespaces {
		if !slices.ContainsFunc(answers, func(c liveContainer) bool { return c.workload.Namespace == namespace }) {
			p.add(reconcile.Warning(code.UnclearPlace, cluster.Ref{},
				"it is also deployed to namespace %s, where no selected workload runs it", namespace))
			return p.leave("shared with " + namespace)
		}
	}
	var wanted image.Reference
	var from liveContainer
	for _, c := range answers {
		if c.unfinished != "" {
			return p.fail("rollout unfinished", reconcile.Error(code.SourceUnhealthy, cluster.Ref{},
				"%s has not finished its rollout: %s", c, c.unfinished))
		}
		for _, running := range c.running(ctx, p) {
			tagsDiffer := p.TakesTag() && running.Tag != wanted.Tag
			digestsDiffer := p.wantsDigest() && wanted.Digest != "" &&
				running.Digest != "" && running.Digest != wanted.Digest
			if wanted.Repository != "" && (tagsDiffer || digestsDiffer) {
				return p.fail("two answers", reconcile.Error(code.AnswersDisagree, cluster.Ref{},
					"%s runs %s, but %s runs %s", from, wanted, c, running).WithHint("narrow them down with -n or -l"))
			}
			if wanted.Digest == "" {
				wanted, from = running, c
			}
		}
	}
	switch {
	case wanted.Digest == "" && p.wantsDigest():
		return p.unclear(fmt.Sprintf("it needs a digest, and no pod of %s says which one it runs", from))
	case wanted.Tag == "" && !p.wantsDigest():
		return p.unclear(fmt.Sprintf("it has no digest, and %s has no tag; pass --pin", from))
	}
	return wanted, true
}

// running names an index, not the image of one platform, which is all that some runtimes report for a bare tag.
func (c liveContainer) running(ctx context.Context, p *placePlan) (images []image.Reference) {
	for _, id := range c.imageIDs {
		digest := image.DigestOf(id)
		if p.wantsDigest() {
			exact := lookup.Restore(ctx, p.Content, image.Earlier{Image: c.ref.String(), Ran: []string{id}})
			digest = cmp.Or(exact.Digest, digest)
		}
		images = append(images, c.ref.Pinned(digest))
	}
	if len(images) == 0 {
		return []image.Reference{c.ref}
	}
	return images
}
