package catalog

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// filter narrows a selection of plans or classes.
type filter struct {
	// class is an object name or an external name.
	broker, class string
	keepOffered   bool
}

// narrow returns the targets that pass, and those that could not be read.
func (f filter) narrow(ctx context.Context, reads cluster.Reader, targets, _ []cluster.Target) []cluster.Target {
	var passed []cluster.Target
	for _, target := range targets {
		e, err := cluster.Decode[entry](target.Object)
		if target.Err != nil || err != nil {
			passed = append(passed, target)
			continue
		}
		if !e.Status.Withdrawn && !f.keepOffered || f.broker != "" && f.broker != e.broker() {
			continue
		}
		if f.class != "" && f.class != e.className() {
			stub := classOf(target.Object)
			class, err := cluster.As[entry](reads.Get(ctx, stub.Resource, stub.GetNamespace(), stub.GetName()))
			target.Err = err
			if apierrors.IsNotFound(err) || err == nil && class.Spec.ExternalName != f.class {
				continue
			}
		}
		passed = append(passed, target)
	}
	return passed
}
