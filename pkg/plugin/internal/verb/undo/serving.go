package undo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// whatServes says which images are left once a run is taken back, and how to go further back.
// It names only a workload that the user has named, so that it is said once for many that are alike.
func (s source) whatServes(
	ctx context.Context, reads cluster.Reader, w workload.Workload, r rollout.Resolution, memory record.Memory,
	undone record.Entry,
) reconcile.Finding {
	left := map[string]string{}
	var names []string
	for _, c := range r.Containers {
		left[c.Name] = cmp.Or(c.Latest, c.Current)
		names = append(names, nameOf(left[c.Name]))
	}
	message := fmt.Sprintf("%s will serve once this has rolled out", listed(names))
	if !r.HasMoves() {
		pods, err := rollout.ReadPods(ctx, reads, w)
		message = fmt.Sprintf("the template has %s, and no pod was seen ready", listed(names))
		if serving := servedImages(pods, left); err == nil && len(serving) > 0 {
			message = listed(serving) + " serves now"
		}
	}
	about, selection := cluster.Ref{}, "-n "+w.GetNamespace()
	if s.selection.Names() {
		about, selection = w.Ref(), w.Ref().Args()
	}
	note := reconcile.Note(code.WhatServes, about, "%s", message)
	if run, found := runThatShipped(left, memory, undone); found {
		return note.WithCommand(
			"to go further back: kubectl deploy undo --run %s %s",
			reconcile.ShellWord(run),
			selection,
		)
	}
	return note.WithCommand("no run goes further back; see what else has changed: kubectl deploy history %s", selection)
}

// nameOf keeps the digest of a tag that is no version, as that tag may have named many images.
func nameOf(text string) string {
	ref, _ := image.Parse(text)
	if ref.Tag == "" || ref.Digest == "" || image.IsVersion(ref.Tag) {
		return image.ShortName(text)
	}
	return image.ShortName(text) + "@" + ref.Digest
}

func listed(images []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(images))), " with ")
}

// servedImages returns what the ready pods have in some containers, which is the keys of a map.
func servedImages(pods []corev1.Pod, containers map[string]string) (images []string) {
	for _, pod := range pods {
		for name := range containers {
			if container, has := workload.ContainerOf(pod, name); has && workload.PodReady(pod) {
				images = append(images, nameOf(container.Image))
			}
		}
	}
	return images
}

// runThatShipped returns the newest run before the undone one that has given a container the image that is left.
func runThatShipped(left map[string]string, memory record.Memory, undone record.Entry) (string, bool) {
	for _, entry := range memory.Entries() {
		shipped := slices.ContainsFunc(entry.Moves, func(move record.MoveState) bool {
			stands := move.State == record.Current || move.State == record.Replaced
			return stands && !move.Pin && image.Same(move.To, left[move.Container])
		})
		if _, takesBack := entry.TakesBack(); shipped && !takesBack && entry.SortTime.Before(undone.SortTime) {
			return entry.ID, entry.ID != ""
		}
	}
	return "", false
}
