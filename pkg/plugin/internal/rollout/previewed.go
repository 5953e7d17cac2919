package rollout

import (
	"cmp"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Destinations returns the image that each container has or is to get, apart from those that are left alone.
func (d Data) Destinations() map[string]string {
	images := map[string]string{}
	for _, c := range d.Containers {
		if c.State != Untracked {
			images[c.Name] = c.destination()
		}
	}
	return images
}

func (c Container) destination() string {
	if c.State == Held {
		return c.Current
	}
	return cmp.Or(c.Latest, c.Current)
}

// HasSightings reports whether there are images whose age runs from when they are first stored.
func (d Data) HasSightings() bool { return d.onlySightings }

// HasAnyOf reports whether a container has one of the images already.
func (d Data) HasAnyOf(images []string) bool {
	return slices.ContainsFunc(d.Containers, func(c Container) bool {
		return c.State == Current && image.Among(images, c.destination())
	})
}

// CanShowFailure reports whether a new image would soon be tried by a pod.
func (d Data) CanShowFailure() bool {
	return d.workload.Exists() && d.Before != workload.Passive && !workload.WantsNoPods(d.workload.Object)
}

// HalfWay reports whether the rollout has come to rest with old pods left, as at a canary step.
func (d Data) HalfWay() bool { return d.halfWay }

// Workload returns the workload as it was before any write.
func (d Data) Workload() workload.Workload { return d.workload }

// AwaitsVerdict reports whether the plugin's last write to the workload could still be held to have failed.
func (d Data) AwaitsVerdict() bool { return d.open }

// History returns the workload's runs from before this one, the newest first.
func (d Data) History() []record.Entry {
	if !d.workload.Exists() {
		return nil
	}
	return record.Of(d.workload).Entries()
}

// NotReached turns a preview into the result of a workload whose turn never came.
func NotReached(preview Result, why reconcile.Finding) Result {
	result := unwritten(preview)
	result.Outcome, result.Message, result.Data.notReached = reconcile.Skipped, why.Message, true
	result.Add(why)
	return result
}

// Refused turns a preview into a failure.
func Refused(preview Result, why reconcile.Finding) Result {
	result := unwritten(preview)
	result.Fail(why)
	return result
}

func unwritten(preview Result) Result {
	result := Result{Target: preview.Target, Data: preview.Data}
	result.Data.written, result.Data.Restart, result.Data.Causes = false, false, nil
	if w := preview.Data.workload; w.Exists() {
		result.Objects = []cluster.Object{w.Holder}
		result.Data.Revision = workload.LatestVersion(w.Object)
	}
	return result
}

// Amend returns a workload's result together with what a later look at it, or a later rollback, has to add.
func Amend(result, later Result) Result {
	d := &result.Data
	d.Rollout, d.halfWay = cmp.Or(later.Data.Rollout, d.Rollout), later.Data.halfWay
	result.Add(later.Findings...)
	result.Evidence = slices.Concat(result.Evidence, later.Evidence)
	for _, applied := range later.Applied {
		result.Record(applied)
	}
	if later.Outcome != reconcile.Failed {
		return result
	}
	result.Outcome, result.Message = later.Outcome, later.Message
	if later.Data.RolledBack {
		d.RolledBack, d.Run, d.Revision = true, later.Data.Run, later.Data.Revision
	}
	d.Containers = slices.Clone(d.Containers)
	for i, c := range d.Containers {
		theirs := containerNamed(later.Data.Containers, c.Name)
		d.Containers[i].Blamed = c.Blamed || theirs.Blamed
		d.Containers[i].Restored = cmp.Or(theirs.Restored, c.Restored)
	}
	return result
}
