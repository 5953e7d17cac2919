// Package overview gathers the verbs' own previews into one read-only page.
package overview

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/catalog"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/expose"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/scale"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/trigger"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Result is one verb's result, with the details of its section.
type Result = reconcile.Result[Details]

// Details is the page's part of a report. It holds the details of the verbs that the item comes from.
type Details struct {
	// Section is workloads, jobs, triggers or plans.
	Section string `json:"section"`
	// Unchecked is set on an item that stands for a kind which could not be listed.
	Unchecked bool             `json:"unchecked,omitempty"`
	Ready     *int32           `json:"ready,omitempty"`
	Desired   *int32           `json:"desired,omitempty"`
	Paused    bool             `json:"paused,omitempty"`
	Rollout   *rollout.Details `json:"rollout,omitempty"`
	Scale     *scale.Details   `json:"scale,omitempty"`
	Expose    *expose.Details  `json:"expose,omitempty"`
	Trigger   *trigger.Details `json:"trigger,omitempty"`
	Catalog   *catalog.Details `json:"catalog,omitempty"`

	// scalingUnknown says that an autoscaler could have been missed.
	scalingUnknown bool
}

func (d Details) parked() bool {
	return d.Scale != nil && d.Scale.Parked != nil && d.Desired != nil && *d.Desired == 0
}

// Survey says what to look at.
type Survey struct {
	Client *cluster.Client
	Engine *reconcile.Engine
	// Scope gives the namespaces and the selector.
	Scope   cluster.Selection
	Answers *rollout.Answers
	Images  rollout.Options
}

// Run surveys every section side by side, so that a slow one holds up no other.
func (s Survey) Run(ctx context.Context) ([]Result, error) {
	surveys := []func(Survey, context.Context) ([]Result, error){Survey.workloads, Survey.jobs, Survey.triggers, Survey.plans}
	found, failures := make([][]Result, len(surveys)), make([]error, len(surveys))
	var running sync.WaitGroup
	for i, survey := range surveys {
		// Each section has slots of its own, or a silent registry would fill them all.
		own := s
		own.Engine = s.Engine.Previewing()
		running.Go(func() { found[i], failures[i] = survey(own, ctx) })
	}
	running.Wait()
	// Workloads are served everywhere, so a failure there is the cluster's.
	return slices.Concat(found...), failures[0]
}

// selectKinds returns the objects of kinds, and an item for each kind that could not be listed.
func (s Survey) selectKinds(ctx context.Context, section, narrower string, kinds ...cluster.Type) (targets []cluster.Target, unchecked []Result, err error) {
	selection := s.Scope
	selection.DefaultTypes, selection.Selector = kinds, strings.Trim(selection.Selector+","+narrower, ",")
	all, err := s.Client.Select(ctx, selection)
	if err != nil {
		all = []cluster.Target{{Object: kinds[0].Stub("", ""), Err: err}}
	}
	for _, target := range all {
		if target.Err == nil {
			targets = append(targets, target)
			continue
		}
		finding := reconcile.NotChecked(target.Ref(), "them", target.Err)
		// A drift check must not pass because the server had a bad moment.
		if !apierrors.IsForbidden(target.Err) {
			finding = reconcile.Failure(target.Ref(), target.Err)
		}
		unchecked = append(unchecked, uncheckedItem(section, finding))
	}
	return targets, unchecked, err
}

func uncheckedItem(section string, finding reconcile.Finding) Result {
	return Result{
		Target: finding.Object, Outcome: reconcile.Skipped, Message: finding.Message,
		Findings: []reconcile.Finding{finding}, Details: Details{Section: section, Unchecked: true},
	}
}

// Forbidden reports whether a result stands for a kind that the user may not list.
func Forbidden(result Result) bool {
	_, failed := reconcile.FirstError(result.Findings)
	return result.Details.Unchecked && !failed
}

// adopt restates a verb's result. What the verb could not do is a finding here, and no failure of the page.
func adopt[D any](from reconcile.Result[D], details Details) Result {
	result := Result{Target: from.Target, Outcome: from.Outcome, Message: from.Message, Applied: from.Applied, Objects: from.Objects, Details: details}
	if result.Outcome == reconcile.Failed {
		result.Outcome = reconcile.Skipped
	}
	for _, finding := range from.Findings {
		if finding.Code == code.Forbidden {
			finding.Severity, finding.Code = reconcile.SeverityNote, code.NotChecked
		}
		if finding.Severity != reconcile.SeverityNote || finding.Code == code.NotChecked {
			result.Add(finding)
		}
	}
	return result
}

func (s Survey) workloads(ctx context.Context) ([]Result, error) {
	targets, unchecked, err := s.selectKinds(ctx, "workloads", "", rollout.Types...)
	options := s.Images
	options.Inspect = true
	counter := &scale.Planner{Options: scale.Options{Mode: scale.Inspect}}
	counts := reconcile.Run(ctx, s.Engine, targets, reconcile.Steps[scale.Details]{Plan: counter.Plan})
	reads := s.Client.NewReader(targets)
	var results []Result
	for i, images := range reconcile.RunWith(ctx, s.Engine, reads, targets, reconcile.Steps[rollout.Details]{Plan: rollout.Planner(s.Answers, options, targets)}) {
		rollout.Examine(ctx, reads, targets[i].Object, &images)
		count := &counts[i].Details
		details := Details{Section: "workloads", Rollout: &images.Details, Scale: count, Ready: count.Ready, Desired: count.From, Paused: workload.Paused(targets[i].Object)}
		if targets[i].Is(cluster.DaemonSets) {
			details.Ready, details.Desired = workload.DaemonCounts(targets[i].Object)
		}
		if details.scalingUnknown = counts[i].Outcome != reconcile.Failed && len(counts[i].Findings) > 0; details.scalingUnknown {
			images.Add(counts[i].Findings...)
		}
		// Parking takes away the pods that vouched for a bare tag, which is no drift.
		if details.parked() && images.Outcome == reconcile.Planned && images.Details.OnlyPins() {
			images.Outcome, images.Message, images.Applied = reconcile.Skipped, "it is parked", nil
			images.Objects = []cluster.Object{targets[i].Object}
		}
		results = append(results, adopt(images, details))
	}
	return append(results, unchecked...), err
}

func (s Survey) jobs(ctx context.Context) ([]Result, error) {
	targets, unchecked, err := s.selectKinds(ctx, "jobs", "", cluster.Jobs)
	pods, uncheckedPods, _ := s.selectKinds(ctx, "jobs", expose.ExposedPods, cluster.Pods)
	targets, unchecked = append(targets, pods...), append(unchecked, uncheckedPods...)
	previews := reconcile.Run(ctx, s.Engine, targets, reconcile.Steps[expose.Details]{Plan: expose.Planner(expose.Options{Searched: true, OnlyAnnotated: true, Inspect: true})})
	reads := s.Client.NewReader(targets)
	var results []Result
	for _, preview := range previews {
		if expose.Describe(ctx, reads, &preview); expose.Concerns(preview) {
			results = append(results, adopt(preview, Details{Section: "jobs", Expose: &preview.Details}))
		} else if i := slices.IndexFunc(preview.Findings, expose.ServicesUnseen); i >= 0 {
			if unseen := preview.Findings[i]; !slices.ContainsFunc(unchecked, func(r Result) bool { return r.Target == unseen.Object }) {
				unchecked = append(unchecked, uncheckedItem("jobs", unseen))
			}
		}
	}
	return append(results, unchecked...), err
}

func (s Survey) triggers(ctx context.Context) ([]Result, error) {
	targets, unchecked, err := s.selectKinds(ctx, "triggers", "", trigger.Triggers)
	var results []Result
	for _, diagnosis := range reconcile.Run(ctx, s.Engine, targets, reconcile.Steps[trigger.Details]{Plan: trigger.Planner(trigger.Options{Now: time.Now})}) {
		if diagnosis.Details.Fixable {
			diagnosis.Outcome = reconcile.Planned
		}
		if diagnosis.Details.Cause != "" || diagnosis.Details.ComputedReady == "" && len(diagnosis.Findings) > 0 {
			results = append(results, adopt(diagnosis, Details{Section: "triggers", Trigger: &diagnosis.Details}))
		}
	}
	return append(results, unchecked...), err
}

func (s Survey) plans(ctx context.Context) ([]Result, error) {
	kinds := []cluster.Type{catalog.NamespacedPlans}
	if s.Scope.AllNamespaces {
		kinds = catalog.PlanTypes
	}
	targets, unchecked, err := s.selectKinds(ctx, "plans", "", kinds...)
	targets = catalog.Filter{}.Apply(ctx, s.Client.NewReader(targets), targets)
	var results []Result
	for _, preview := range reconcile.Run(ctx, s.Engine, targets, reconcile.Steps[catalog.Details]{Plan: catalog.Planner(targets, nil)}) {
		results = append(results, adopt(preview, Details{Section: "plans", Catalog: &preview.Details}))
	}
	return append(results, unchecked...), err
}
