package latest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

var imageStreams = cluster.NewType("image.openshift.io/v1", "ImageStream", "imagestreams")

// observation is everything that a resolution is made from.
type observation struct {
	workload workload.Workload
	tracking
	// lookups are keyed by container.
	lookups map[string]answer
	streams map[track.StreamName]streamLookup
	pods    []corev1.Pod
	podsErr error
	// memory is read only if a container may move.
	memory record.Memory
}

// answer is a registry's answer for one container.
type answer struct {
	image.Choice
	ranking image.Ranking
	digest  string
	// children are fetched only when pods run something other than the index itself.
	children []string
	err      error
}

type streamLookup struct {
	image.Stream
	err error
}

// resolver is the verb's rollout.Source.
type resolver struct {
	answers *lookup.Answers
	options Options
}

// resolve starts from the answers that other workloads got, and asks again before it acts on one that is too old.
func (r resolver) resolve(ctx context.Context, reads cluster.Reader, w workload.Workload) rollout.Resolution {
	shared := r.answers.NotBefore(time.Time{})
	o := r.observe(ctx, reads, shared, w)
	resolved, oldest := resolve(o, r.options), r.answers.UnchangedSince(w.GetUID(), o.state(), reads.Created())
	_, failed := reconcile.FirstError(resolved.Findings)
	if !resolved.HasMoves() && !resolved.Restart && !failed || r.options.Settled {
		return resolved
	}
	if expiry := reads.Created().Add(-failureLife); o.lookupFailed() && oldest.Before(expiry) {
		oldest = expiry
	}
	if newer := r.answers.NotBefore(oldest); newer != shared {
		return resolve(r.observe(ctx, reads, newer, w), r.options)
	}
	return resolved
}

// state differs once the workload has another spec, or its pods run other images.
func (o observation) state() string {
	w := o.workload
	state := fmt.Sprint(w.GetGeneration(), w.Holder.GetGeneration(), w.Containers)
	for _, s := range o.sources {
		if s.needsPods() {
			state += fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(image.RunningDigests(o.pods, s.Name)))))
		}
	}
	return state
}

// failureLife is how long a failed look-up answers for the retries of a watch.
const failureLife = 5 * time.Second

func (o observation) lookupFailed() bool {
	return slices.ContainsFunc(o.sources, func(s source) bool { return o.lookups[s.Name].err != nil })
}

func (r resolver) observe(
	ctx context.Context, reads cluster.Reader, registries *registry.Client, w workload.Workload,
) observation {
	o := observation{workload: w, tracking: trackingOf(w, r.options)}
	var keyring registry.Keyring
	var reading sync.WaitGroup
	reading.Go(func() { o.streams = readStreams(ctx, reads, o.triggers) })
	if slices.ContainsFunc(o.sources, source.followsRegistry) {
		reading.Go(func() { keyring = lookup.ReadKeyring(ctx, reads, w) })
	}
	if slices.ContainsFunc(o.sources, func(s source) bool { return s.needsPods() || s.assumesDockerHub }) {
		reading.Go(func() { o.pods, o.podsErr = rollout.ReadPods(ctx, reads, w) })
	}
	reading.Wait()
	o.checkShortNames()
	var images lookup.Registry = registries.For(keyring)
	if r.options.Settled {
		images = r.answers.Settle(images)
	}
	o.lookups = lookUpAll(ctx, images, o, r.options)
	if slices.ContainsFunc(o.sources, o.mayMove) {
		o.memory = record.Read(ctx, reads, w)
	}
	return o
}

func (o observation) mayMove(s source) bool {
	found := o.lookups[s.Name]
	return len(s.triggers) > 0 || found.digest != "" && (found.digest != s.ref.Digest || found.Tag != s.ref.Tag)
}

// needsPods reports whether only the pods can tell what the container runs.
func (s source) needsPods() bool { return s.state == "" && !s.Blank() && image.DigestOf(s.Image) == "" }

func readStreams(
	ctx context.Context, reads cluster.Reader, triggers []track.Trigger,
) map[track.StreamName]streamLookup {
	streams := map[track.StreamName]streamLookup{}
	for _, t := range triggers {
		if t.Fault != nil {
			continue
		}
		var found streamLookup
		found.Stream, found.err = cluster.As[image.Stream](reads.Get(ctx, imageStreams.Resource, t.Stream.Namespace,
			t.Stream.Name))
		streams[t.Stream] = found
	}
	return streams
}

func lookUpAll(ctx context.Context, registry lookup.Registry, o observation, options Options) map[string]answer {
	found := make([]answer, len(o.sources))
	var asking sync.WaitGroup
	for i, s := range o.sources {
		if s.followsRegistry() {
			asking.Go(func() { found[i] = lookUp(ctx, registry, s, image.RunningDigests(o.pods, s.Name), options) })
		}
	}
	asking.Wait()
	lookups := map[string]answer{}
	for i, s := range o.sources {
		lookups[s.Name] = found[i]
	}
	return lookups
}

func lookUp(ctx context.Context, registry lookup.Registry, s source, running []string, options Options) answer {
	var found answer
	var tags []string
	if s.policy.ChoosesTag() {
		if tags, found.err = registry.Tags(ctx, s.ref); found.err != nil {
			return found
		}
	}
	if found.Choice, found.err = s.policy.Choose(s.ref.FollowedTag(), tags, options.AllowDowngrade); found.err != nil {
		return found
	}
	found.ranking = image.Ranking{
		Policy:         s.policy,
		Current:        s.ref.FollowedTag(),
		Tags:           tags,
		AllowDowngrade: options.AllowDowngrade,
	}
	ref := image.Reference{Repository: s.ref.Repository, Tag: found.Tag}
	manifest, err := registry.Manifest(ctx, ref)
	found.digest, found.err = manifest.Digest, err
	runsOther := slices.ContainsFunc(running, func(digest string) bool {
		return digest != "" && digest != found.digest
	})
	if manifest.Index && runsOther && s.needsPods() && found.Tag == s.ref.FollowedTag() {
		found.children, found.err = registry.Children(ctx, ref.Pinned(found.digest))
	}
	return found
}
