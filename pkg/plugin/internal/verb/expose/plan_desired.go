package expose

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// desiredState is the desired state of a target, worked out from it and the flags alone.
type desiredState struct {
	podSource
	layout  layout
	objects []cluster.Object
	// With remove or keep there is no layout: what exists is to be deleted, or left as it is.
	remove, keep bool
	findings     []reconcile.Finding
}

func desiredStateOf(s podSource, options Options) desiredState {
	desired := desiredState{podSource: s, remove: options.Delete || s.ended != ""}
	text, annotated := s.GetAnnotations()[SpecAnnotation]
	desired.keep = !desired.remove && options.OnlyAnnotated && !annotated && !options.Spec.ListsPorts()
	if desired.keep || desired.remove {
		return desired
	}
	own, err := ParseSpec(strings.NewReader(text))
	// If the flags say what to expose, a broken annotation need not stand in the way.
	if errors.Is(err, errEmptySpec) || err != nil && options.Spec.ListsPorts() {
		own = Spec{}
		err = nil
	}
	spec := s.specFor(own, options)
	hasIngressFlags := options.Settings.TLS || len(options.Settings.Annotations) > 0
	switch {
	case err != nil:
		err = fmt.Errorf("annotation %s: %w", SpecAnnotation, err)
	case len(spec.Ingress) == 0 && hasIngressFlags && (!options.Searched || !annotated):
		err = errors.New("--tls, --tls-secret and --annotation need a port from --ingress or the spec")
	}
	if err != nil {
		desired.findings = append(desired.findings, reconcile.Error(code.InvalidSpec, s.Ref(), "%s", err))
		return desired
	}
	desired.layout = layOut(s, spec)
	desired.findings = desired.layout.findings
	if _, broken := reconcile.FirstError(desired.findings); !broken {
		desired.objects = desired.layout.objects(annotated && !equality.Semantic.DeepEqual(spec, own))
	}
	return desired
}

// specFor lays the flags over the target's own spec.
func (s podSource) specFor(own Spec, options Options) Spec {
	spec := options.Spec.Over(own)
	spec.PublishNotReady = spec.PublishNotReady && !options.Off.PublishNotReady
	spec.PerIndex = spec.PerIndex && !options.Off.PerIndex
	var entries []IngressEntry
	for _, entry := range spec.Ingress {
		entries = append(entries, s.inherit(entry, own.Ingress)...)
	}
	for i, entry := range entries {
		entries[i].IngressSettings = options.Settings.over(entry.IngressSettings)
		entries[i].TLS = entries[i].TLS && !options.Off.TLS
	}
	spec.Ingress = entries
	return spec
}

// inherit keeps a port that --ingress names from losing the TLS and annotations that guard it.
func (s podSource) inherit(entry IngressEntry, own []IngressEntry) (entries []IngressEntry) {
	if !entry.Inherits || len(own) == 0 {
		return []IngressEntry{entry}
	}
	for _, port := range entry.Ports {
		samePort := func(other intstr.IntOrString) bool {
			return slices.ContainsFunc(s.ports, func(declared declaredPort) bool {
				return declared.matches(port) && declared.matches(other)
			})
		}
		var inherited IngressEntry
		listsPort := func(e IngressEntry) bool { return slices.ContainsFunc(e.Ports, samePort) }
		if i := slices.IndexFunc(own, listsPort); i >= 0 {
			inherited = own[i]
		}
		inherited.Ports = []intstr.IntOrString{port}
		entries = append(entries, inherited)
	}
	return entries
}
