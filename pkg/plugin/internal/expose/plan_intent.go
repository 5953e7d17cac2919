package expose

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// intent is what should become of a subject, before anything around it is read.
type intent struct {
	subject
	layout  layout
	objects []cluster.Object
	// release and keep mean that there is no layout: what exists is to go, or to stay as it is.
	release, keep bool
	findings      []reconcile.Finding
}

func intend(s subject, options Options) intent {
	in := intent{subject: s, release: options.Delete || s.ended != ""}
	text, annotated := s.GetAnnotations()[SpecAnnotation]
	if in.keep = !in.release && options.OnlyAnnotated && !annotated && !options.Spec.ListsPorts(); in.keep || in.release {
		return in
	}
	own, err := ParseSpec(strings.NewReader(text))
	// If the flags say what to expose, a broken annotation need not stand in the way.
	if errors.Is(err, errEmptySpec) || err != nil && options.Spec.ListsPorts() {
		own, err = Spec{}, nil
	}
	spec := s.specFor(own, options)
	switch settings := options.Settings; {
	case err != nil:
		err = fmt.Errorf("annotation %s: %w", SpecAnnotation, err)
	case len(spec.Ingress) == 0 && (settings.TLS || len(settings.Annotations) > 0) && (!options.Searched || !annotated):
		err = errors.New("--tls, --tls-secret and --annotation need a port from --ingress or the spec")
	}
	if err != nil {
		in.findings = append(in.findings, reconcile.Error(code.InvalidSpec, s.Ref(), "%s", err))
		return in
	}
	in.layout = layOut(s, spec)
	in.findings = in.layout.findings
	if _, broken := reconcile.FirstError(in.findings); !broken {
		in.objects = in.layout.objects(annotated && !equality.Semantic.DeepEqual(spec, own))
	}
	return in
}

// specFor lays the flags over the subject's own spec.
func (s subject) specFor(own Spec, options Options) Spec {
	spec := options.Spec.Over(own)
	spec.PublishNotReady, spec.PerIndex = spec.PublishNotReady && !options.Off.PublishNotReady, spec.PerIndex && !options.Off.PerIndex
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
func (s subject) inherit(entry IngressEntry, own []IngressEntry) (entries []IngressEntry) {
	if !entry.Inherits || len(own) == 0 {
		return []IngressEntry{entry}
	}
	for _, port := range entry.Ports {
		samePort := func(other intstr.IntOrString) bool {
			return slices.ContainsFunc(s.ports, func(declared declaredPort) bool { return declared.answersTo(port) && declared.answersTo(other) })
		}
		var heir IngressEntry
		if i := slices.IndexFunc(own, func(e IngressEntry) bool { return slices.ContainsFunc(e.Ports, samePort) }); i >= 0 {
			heir = own[i]
		}
		heir.Ports = []intstr.IntOrString{port}
		entries = append(entries, heir)
	}
	return entries
}
