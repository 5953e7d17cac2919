package catalog

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
)

// Filter narrows a selection of plans or classes.
type Filter struct {
	// Class is an object name or an external name.
	Broker, Class string
	// KeepActive keeps those that are still offered, as the user named them.
	KeepActive bool
}

// Apply returns the targets that pass, and those that could not be read.
func (f Filter) Apply(ctx context.Context, reads *cluster.Reader, targets []cluster.Target) []cluster.Target {
	var passed []cluster.Target
	for _, target := range targets {
		e, err := cluster.Decode[entry](target.Object)
		if target.Err != nil || err != nil {
			passed = append(passed, target)
			continue
		}
		if !e.Status.Withdrawn && !f.KeepActive || f.Broker != "" && f.Broker != e.broker() {
			continue
		}
		if f.Class != "" && f.Class != e.className() {
			stub := ClassOf(target.Object)
			class, err := cluster.As[entry](reads.Get(ctx, stub.Resource, stub.GetNamespace(), stub.GetName()))
			target.Err = err
			if apierrors.IsNotFound(err) || err == nil && class.Spec.ExternalName != f.Class {
				continue
			}
		}
		passed = append(passed, target)
	}
	return passed
}
