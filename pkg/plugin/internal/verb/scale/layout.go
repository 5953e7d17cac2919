package scale

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// layout says where a kind keeps its counts, so that they can be read without a request per object.
// The zero layout is that of a kind whose definition could not be read.
type layout struct {
	wanted, running, selector []string
	// countsReady is set when an absent status.readyReplicas means none, not "does not say".
	countsReady bool
	builtIn     bool
}

var (
	builtInTypes = []cluster.Type{
		cluster.Deployments,
		cluster.StatefulSets,
		cluster.ReplicaSets,
		cluster.ReplicationControllers,
		cluster.DeploymentConfigs,
	}
	builtInLayout = layout{
		wanted:      []string{"spec", "replicas"},
		running:     []string{"status", "replicas"},
		countsReady: true,
		builtIn:     true,
	}
	definitions = cluster.NewType("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")
)

type definition struct {
	Spec struct {
		Versions []struct {
			Name   string `json:"name"`
			Schema struct {
				Root schemaNode `json:"openAPIV3Schema"`
			} `json:"schema"`
			Subresources struct {
				Scale struct {
					SpecReplicasPath   string `json:"specReplicasPath"`
					StatusReplicasPath string `json:"statusReplicasPath"`
					LabelSelectorPath  string `json:"labelSelectorPath"`
				} `json:"scale"`
			} `json:"subresources"`
		} `json:"versions"`
	} `json:"spec"`
}

type schemaNode struct {
	Properties map[string]schemaNode `json:"properties"`
}

type layoutKey string

// readLayout returns the target's layout, and whether it can be scaled at all.
func readLayout(ctx context.Context, reads cluster.Reader, target cluster.Object) (_ layout, scalable bool, _ error) {
	if slices.ContainsFunc(builtInTypes, target.Is) {
		return builtInLayout, true, nil
	}
	if scalable, err := reads.HasSubresource(ctx, target.Resource, cluster.ScaleSubresource); !scalable {
		return layout{}, false, err
	}
	found, _ := cluster.Derive(reads, layoutKey(target.Resource.String()), func() (layout, error) {
		// Most users may not read definitions. They fall back on the subresource itself.
		name := target.Resource.GroupResource().String()
		crd, err := cluster.As[definition](reads.GetAlone(ctx, definitions.Resource, "", name))
		return crd.layout(target.Resource.Version), err
	})
	return found, true, nil
}

func (d definition) layout(version string) layout {
	fields := func(path string) []string { return strings.FieldsFunc(path, func(r rune) bool { return r == '.' }) }
	for _, served := range d.Spec.Versions {
		if served.Name == version {
			scale := served.Subresources.Scale
			_, countsReady := served.Schema.Root.Properties["status"].Properties["readyReplicas"]
			return layout{
				wanted:      fields(scale.SpecReplicasPath),
				running:     fields(scale.StatusReplicasPath),
				selector:    fields(scale.LabelSelectorPath),
				countsReady: countsReady,
			}
		}
	}
	return layout{}
}

func (l layout) known() bool { return len(l.wanted) > 0 }

// wantedPath returns where object keeps its count. Without a definition that is
// certain only if exactly one field of the spec holds the count; otherwise it is nil.
func (l layout) wantedPath(object cluster.Object, count *int32) []string {
	if l.known() || count == nil {
		return l.wanted
	}
	if paths := pathsTo(int64(*count), object.Object["spec"], "spec"); len(paths) == 1 {
		return paths[0]
	}
	return nil
}

func pathsTo(wanted int64, value any, path ...string) (paths [][]string) {
	if number, isNumber := value.(int64); isNumber && number == wanted {
		return [][]string{path}
	}
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		paths = append(paths, pathsTo(wanted, field, append(slices.Clip(path), name)...)...)
	}
	return paths
}

// counts is the content of an object's Scale, and how many of its replicas are ready. Nil is "does not say".
type counts struct {
	wanted, ready *int32
	running       int32
	selector      string
}

// scaleSubresourceLayout is the layout of a Scale itself.
var scaleSubresourceLayout = layout{
	wanted:   builtInLayout.wanted,
	running:  builtInLayout.running,
	selector: []string{"status", "selector"},
}

// readCounts costs a request only when the layout is unknown.
func (l layout) readCounts(ctx context.Context, reads cluster.Reader, object cluster.Object) (counts, error) {
	if l.known() {
		return l.countsOf(object), nil
	}
	scale, err := reads.GetScale(ctx, object)
	if err != nil {
		return counts{}, err
	}
	found := scaleSubresourceLayout.countsOf(scale)
	found.ready = l.readyOf(object)
	return found, nil
}

func (l layout) countsOf(object cluster.Object) counts {
	found := counts{
		wanted:  countAt(object, l.wanted...),
		running: ptr.Deref(countAt(object, l.running...), 0),
		ready:   l.readyOf(object),
	}
	if found.wanted == nil && l.builtIn {
		found.wanted = ptr.To[int32](0)
	}
	found.selector, _, _ = unstructured.NestedString(object.Object, l.selector...)
	return found
}

func (l layout) readyOf(object cluster.Object) *int32 {
	ready := countAt(object, "status", "readyReplicas")
	if ready == nil && l.countsReady {
		return ptr.To[int32](0)
	}
	return ready
}

func countAt(object cluster.Object, path ...string) *int32 {
	if count, found, _ := unstructured.NestedInt64(object.Object, path...); found {
		return ptr.To(int32(count))
	}
	return nil
}

// showEffect brings a result's object up to date when it is not known which of its fields holds the count.
func showEffect(ctx context.Context, reads cluster.Reader, result *Result) {
	effectUnknown := func(a reconcile.Applied) bool { return a.Subresource != "" && a.Effect == nil }
	if !slices.ContainsFunc(result.Applied, effectUnknown) {
		return
	}
	if live, err := reads.Refresh(ctx, result.Objects[0]); err == nil && result.Outcome != reconcile.Planned {
		result.Objects[0] = live
		return
	}
	result.Add(reconcile.Note(code.NotChecked, result.Target,
		"could not check which field holds the count, so the object is shown with the old one"))
}
