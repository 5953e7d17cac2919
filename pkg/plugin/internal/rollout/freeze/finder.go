package freeze

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Finder reads the freezes of one cluster. It sends each request once, so an early call serves the later ones.
type Finder struct {
	Reads cluster.Reader
	// AllNamespaces has one request answer for every namespace, if the role allows that.
	AllNamespaces bool
}

// Status is what is known of one namespace.
type Status struct {
	// Freeze is set only while it holds.
	Freeze Freeze
	// Finding is an error if nothing may be shipped there, and a note if the role may not ask. It is nil otherwise.
	Finding *reconcile.Finding
}

// Stops reports whether nothing may be shipped.
func (s Status) Stops() bool {
	return s.Finding != nil && s.Finding.Severity == reconcile.SeverityError
}

// Status says whether a namespace is frozen.
func (f Finder) Status(ctx context.Context, namespace string, now time.Time) Status {
	found, err := f.read(ctx, namespace)
	switch {
	case apierrors.IsNotFound(err), err == nil && !found.Holds(now):
		return Status{}
	case err == nil:
		return Status{Freeze: found, Finding: new(found.Finding(namespace))}
	case apierrors.IsForbidden(err):
		return Status{Finding: new(reconcile.NotChecked(cluster.Ref{}, "for a freeze", err))}
	case errors.Is(err, ErrUnreadable):
		return Status{Finding: new(Unreadable(namespace, err))}
	default:
		failure := reconcile.Failure(cluster.Ref{}, err)
		failure.Message = "cannot tell whether namespace " + namespace + " is frozen: " + failure.Message
		return Status{Finding: &failure}
	}
}

// Unreadable returns the finding for ErrUnreadable.
func Unreadable(namespace string, err error) reconcile.Finding {
	return reconcile.Error(code.FreezeUnreadable, cluster.Ref{}, "namespace %s: %s", namespace, err).
		WithCommand("set it again, or run kubectl deploy freeze --lift -n %s", namespace)
}

func (f Finder) read(ctx context.Context, namespace string) (Freeze, error) {
	if f.AllNamespaces {
		all, err := f.Reads.List(ctx, cluster.Query{Resource: cluster.ConfigMaps.Resource, Name: Name})
		for _, configMap := range all {
			if configMap.GetNamespace() == namespace {
				return Of(configMap)
			}
		}
		if !apierrors.IsForbidden(err) {
			return Freeze{}, err
		}
	}
	configMap, err := f.Reads.GetAlone(ctx, cluster.ConfigMaps.Resource, namespace, Name)
	if err != nil {
		return Freeze{}, err
	}
	return Of(configMap)
}
