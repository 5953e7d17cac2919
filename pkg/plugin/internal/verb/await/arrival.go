package await

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// The pause between two readings of the selection is a tenth of the time so far, within these bounds.
const (
	leastPause = 500 * time.Millisecond
	mostPause  = 10 * time.Second
)

// arrival says how one template stands against the given images.
type arrival struct {
	// present maps the containers that have their image to their own spelling of it.
	present map[string]string
	// missing tells of each container that has another image from the same repository.
	missing []string
	// uncompared are the given images whose digest could not be compared, as a container has only their tag.
	uncompared []image.Reference
}

func (a arrival) applies() bool  { return len(a.present)+len(a.missing) > 0 }
func (a arrival) complete() bool { return len(a.missing) == 0 }

func (o Options) arrivalAt(containers []workload.Container) arrival {
	a := arrival{present: map[string]string{}}
	for _, container := range containers {
		own, err := image.Parse(container.Image)
		given, awaited := o.Images.From(own)
		switch {
		case err != nil || !awaited:
		case !names(own, given):
			a.missing = append(a.missing, fmt.Sprintf("container %s has %s, not %s", container.Name, own, given))
		case given.Digest != "" && own.Digest == "":
			a.uncompared = append(a.uncompared, given)
			fallthrough
		default:
			a.present[container.Name] = container.Image
		}
	}
	return a
}

// names reports whether a template's image is the given one from the same repository.
func names(own, given image.Reference) bool {
	if own.Digest != "" && given.Digest != "" {
		return own.Digest == given.Digest
	}
	return given.Tag != "" && own.FollowedTag() == given.Tag
}

// containersOf returns those of a workload's or a Job's template, and none for any other kind.
func containersOf(ctx context.Context, reads cluster.Reader, target cluster.Target) []workload.Container {
	if target.Is(cluster.Jobs) {
		return workload.ContainersOfJob(target.Object)
	}
	w, _ := rollout.ReadWorkload(ctx, reads, target.Object)
	return w.Containers
}

// selectOnceArrived reads the selection again and again, as a sync may create objects, and replaces a Job.
func (o Options) selectOnceArrived(ctx context.Context, members []fleet.Member) []*fleet.Site {
	members = slices.Clone(members)
	selector := func(int) run.Selector { return o.selector() }
	sites := fleet.Select(ctx, members, selector)
	for i, site := range sites {
		members[i].Err = site.Err // A failure at the start is a mistake in the command, and a later one may pass.
	}
	for len(o.Images) > 0 && o.reportMissing(ctx, members, sites) {
		elapsed := time.Since(o.Started)
		left := members[0].Timeout - elapsed
		if left <= 0 {
			break
		}
		select {
		case <-ctx.Done():
			return sites
		case <-time.After(min(max(elapsed/10, leastPause), mostPause, left)):
			sites = fleet.Select(ctx, members, selector)
		}
	}
	for _, member := range members {
		member.Progress.Done(cluster.Ref{})
	}
	return sites
}

// reportMissing shows what each member is still waiting for, and reports whether any is.
func (o Options) reportMissing(ctx context.Context, members []fleet.Member, sites []*fleet.Site) (waiting bool) {
	for i, member := range members {
		if member.Err != nil {
			continue
		}
		missing := o.missingIn(ctx, sites[i])
		if len(missing) == 0 {
			member.Progress.Done(cluster.Ref{})
			continue
		}
		message := "waiting for an image to arrive: " + missing[0]
		if len(missing) > 1 {
			message += fmt.Sprintf(", and %d more", len(missing)-1)
		}
		member.Progress.Update(cluster.Ref{}, workload.Pending.Because("%s", message), time.Since(o.Started))
		waiting = true
	}
	return waiting
}

func (o Options) missingIn(ctx context.Context, site *fleet.Site) (missing []string) {
	if site.Err != nil {
		return []string{cluster.Explain(site.Err)}
	}
	targets := site.Selected.Targets()
	// Waiting would not mend a role.
	if slices.ContainsFunc(targets, func(target cluster.Target) bool { return apierrors.IsForbidden(target.Err) }) {
		return nil
	}
	reads := site.Client.NewReader(cluster.NewScope(targets, nil))
	for _, target := range targets {
		state := o.arrivalAt(containersOf(ctx, reads, target))
		switch {
		case target.Err != nil:
			missing = append(missing, cluster.Explain(target.Err))
		case !state.complete():
			missing = append(missing, fmt.Sprintf("%s: %s", target.Ref(), strings.Join(state.missing, "; ")))
		}
	}
	for _, unused := range o.unused(ctx, site) {
		missing = append(missing, "nothing uses "+unused.Repository+" yet")
	}
	return missing
}

// unused returns the given images from whose repository no target has a container.
func (o Options) unused(ctx context.Context, site *fleet.Site) []image.Reference {
	targets := site.Selected.Targets()
	if site.Shared {
		return nil // Another context has the objects.
	}
	reads, unused := site.Client.NewReader(cluster.NewScope(targets, nil)), slices.Clone(o.Images)
	for _, target := range targets {
		for _, container := range containersOf(ctx, reads, target) {
			own, _ := image.Parse(container.Image)
			if given, used := unused.From(own); used {
				unused = slices.DeleteFunc(unused, func(other image.Reference) bool { return other == given })
			}
		}
	}
	return unused
}

func (o Options) unusedImages(ctx context.Context, site *fleet.Site) (findings []reconcile.Finding) {
	if rollout.Unread(site.Selected.Targets()) != nil {
		return nil // What could not be read may have them, and fails by itself.
	}
	for _, given := range o.unused(ctx, site) {
		findings = append(findings, reconcile.Error(code.ImageNeverArrived, cluster.Ref{},
			"%s never arrived: after %s, nothing that is selected %s uses its repository",
			given, site.Timeout, o.where(site.Client)))
	}
	return findings
}
