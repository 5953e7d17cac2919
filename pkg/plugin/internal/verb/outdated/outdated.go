// Package outdated compares the images that workloads run with what their registries have. It never writes.
package outdated

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Details is one workload's part of a report.
type Details struct {
	Containers []Container `json:"containers"`

	// rejected are the images that the workload has gone back from.
	rejected []string
	// uses is set in place of Containers in a row of the table.
	uses []use
}

// TagState says what has become of the tag that a container runs.
type TagState string

// The states, as reports spell them.
const (
	Same  TagState = "same"
	Moved TagState = "moved"
	Gone  TagState = "gone"
	// Unknown is also the state of a bare tag that no pod runs, and of a digest without a tag.
	Unknown TagState = "unknown"
)

// Container is what was found for one container.
type Container struct {
	Name string `json:"name"`
	// Line is set for an image in a file.
	Line int `json:"line,omitempty"`
	// Image is as in the template, and Running the digest that it has or that its pods run.
	Image   string `json:"image"`
	Running string `json:"running,omitempty"`
	image.Provenance
	Tag TagState `json:"tag"`
	// Patch, Minor and Major are the newest tags of the same variant, where they differ in just that way.
	Patch string `json:"patch,omitempty"`
	Minor string `json:"minor,omitempty"`
	Major string `json:"major,omitempty"`
	// Next is the image to take: the newest within the major version, or else the moved tag, or else the Major.
	Next string `json:"next,omitempty"`
	// Compare links to the changes between the two images' commits.
	Compare string `json:"compare,omitempty"`
	// Off says that the container's policy is off, so that it does not count as behind.
	Off bool `json:"off,omitempty"`
	// Rejected says that Next was rolled back or undone on some selected workload, so that it does not count either.
	Rejected bool `json:"rejected,omitempty"`

	ref        image.Reference
	nextDigest string
	// unchecked says that its tags could not be listed, and alone that no other container has its repository.
	unchecked, alone bool
}

func (c Container) behind() bool { return c.Next != "" && !c.Off && !c.Rejected }

// Result is the engine's, with this package's data.
type Result = reconcile.Result[Details]

// Options is what the user asked for.
type Options struct {
	Containers rollout.ContainerNames
	// WithLinks also reads the image to take, for the link to its changes.
	WithLinks bool
	Now       time.Time
}

// Verb returns the verb that looks at the selected workloads' images.
func Verb(selection cluster.Selection, answers *lookup.Answers, options Options) run.Verb[Details] {
	narrow := func(ctx context.Context, reads cluster.Reader, found, _ []cluster.Target) []cluster.Target {
		if selection.Names() {
			return found
		}
		return rollout.Keep(ctx, reads, found, func(w workload.Workload) bool { return len(options.selected(w)) > 0 })
	}
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[Details] {
		w, failure := rollout.ReadWorkload(ctx, reads, target)
		if failure != nil {
			return reconcile.Plan[Details]{}.Fail(*failure)
		}
		return plan(w, observe(ctx, reads, answers.Shared(ctx, reads, w), answers.Access, w, options))
	}
	return run.Verb[Details]{
		Selector: run.Selector{Phases: []run.Phase{{Selection: rollout.Workloads(selection), Narrow: narrow}}},
		Planner:  run.Always(planner),
		Related:  rollout.RelatedQueries,
		FollowUp: markBehind,
	}
}

func (o Options) selected(w workload.Workload) []workload.Container {
	return slices.DeleteFunc(slices.Clone(w.Containers), func(c workload.Container) bool {
		return c.Blank() || !o.Containers.Selects(c.Name)
	})
}

// markBehind gives a workload that could be updated the outcome which --exit-code looks for.
func markBehind(result *Result) run.Step[Details] {
	if result.Outcome == reconcile.Unchanged && slices.ContainsFunc(result.Data.Containers, Container.behind) {
		result.Outcome, result.Message = reconcile.Planned, "behind"
	}
	return nil
}

func plan(w workload.Workload, observations []observation) reconcile.Plan[Details] {
	p := reconcile.Plan[Details]{Message: "nothing newer was found", Data: Details{Containers: []Container{}}}
	memory := record.Of(w)
	for _, o := range observations {
		p.Data.rejected = append(p.Data.rejected, memory.RejectedImages(o.Name)...)
		o.alone = !slices.ContainsFunc(w.Containers, func(other workload.Container) bool {
			ref, _ := image.Parse(other.Image)
			return other.Name != o.Name && ref.FullName() == o.ref.FullName()
		})
		p.Data.Containers = append(p.Data.Containers, o.Container)
		p.Add(o.findings...)
	}
	if _, broken := reconcile.FirstError(p.Findings); broken {
		return p.Fail()
	}
	return p
}
