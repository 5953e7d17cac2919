package gate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Placement says where a workload's pods run.
type Placement struct {
	Reads    cluster.Reader
	Workload workload.Workload
	Pods     func() ([]corev1.Pod, error)
}

// Misfit is a Request's. It lists only the nodes that cannot run the image, which as a rule are none.
func (p Placement) Misfit(ctx context.Context, platforms []image.Platform) (needed string, _ error) {
	spec, runnable := p.Workload.Template.Spec, image.NodeArchitectures(platforms)
	system, architecture := spec.NodeSelector[corev1.LabelOSStable], spec.NodeSelector[corev1.LabelArchStable]
	offered := func(own image.Platform) bool {
		return (system == "" || own.OS == system) &&
			(architecture == "" || slices.Contains(runnable[own.OS], architecture))
	}
	switch {
	case slices.ContainsFunc(platforms, func(own image.Platform) bool { return own.Architecture == "wasm" }):
		return "", nil
	case !slices.ContainsFunc(platforms, offered):
		return strings.Trim(system+"/"+architecture, "/"), nil
	}
	misfits, err := p.nodes(ctx, misfitSelectors(runnable))
	if err != nil || len(misfits) == 0 {
		return "", err
	}
	pods, err := p.Pods()
	scheduled := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" })
	for _, pod := range scheduled {
		if platform, misfit := misfits[pod.Spec.NodeName]; misfit {
			return platform, nil
		}
	}
	// Without pods, it is certain only if no node could run them, and nothing asks for a kind of node yet to come.
	if len(scheduled) > 0 || spec.Affinity.NodeAffinity != nil || len(spec.Tolerations) > 0 {
		return "", nil
	}
	fits, listErr := p.nodes(ctx, selectors(runnable, selection.In))
	if listErr != nil || len(fits) > 0 {
		return "", cmp.Or(listErr, err)
	}
	return slices.Min(slices.Collect(maps.Values(misfits))), nil
}

// nodes returns the platform of each node that any selector matches, and that the workload may be placed on.
func (p Placement) nodes(ctx context.Context, selectors []labels.Selector) (map[string]string, error) {
	eligible, platforms := labels.SelectorFromSet(p.Workload.Template.Spec.NodeSelector), map[string]string{}
	nodes := make([][]cluster.Object, len(selectors))
	var listing errgroup.Group
	for i, selector := range selectors {
		listing.Go(func() (err error) {
			nodes[i], err = p.Reads.List(ctx, cluster.Query{Resource: cluster.Nodes.Resource, Labels: selector})
			return err
		})
	}
	if err := listing.Wait(); err != nil {
		return nil, errors.New(cluster.Explain(err))
	}
	for _, node := range slices.Concat(nodes...) {
		own := labels.Set(node.GetLabels())
		if eligible.Matches(own) && own.Has(corev1.LabelOSStable) && own.Has(corev1.LabelArchStable) {
			platforms[node.GetName()] = own[corev1.LabelOSStable] + "/" + own[corev1.LabelArchStable]
		}
	}
	return platforms, nil
}

func misfitSelectors(runnable map[string][]string) []labels.Selector {
	systems := slices.Collect(maps.Keys(runnable))
	otherSystems := require(labels.NewSelector(), corev1.LabelOSStable, selection.NotIn, systems)
	return append(selectors(runnable, selection.NotIn), otherSystems)
}

// selectors has one for each operating system, whose nodes' architecture is, or is not, among the runnable.
func selectors(runnable map[string][]string, among selection.Operator) (all []labels.Selector) {
	for system, architectures := range runnable {
		selector := require(labels.NewSelector(), corev1.LabelOSStable, selection.In, []string{system})
		all = append(all, require(selector, corev1.LabelArchStable, among, architectures))
	}
	return all
}

// require leaves out the values that no label can have, as they come from a registry.
func require(selector labels.Selector, key string, operator selection.Operator, values []string) labels.Selector {
	valid := []string{"none"} // A set cannot be empty.
	for _, value := range values {
		if len(validation.IsValidLabelValue(value)) == 0 {
			valid = append(valid, value)
		}
	}
	slices.Sort(valid)
	requirement, _ := labels.NewRequirement(key, operator, valid) // Each part is valid by now.
	return selector.Add(*requirement)
}
