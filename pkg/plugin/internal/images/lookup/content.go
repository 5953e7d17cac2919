package lookup

import (
	"context"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Content is a Registry that also fetches what a digest names.
type Content interface {
	Registry
	Document(ctx context.Context, ref image.Reference) (registry.Document, error)
	Blob(ctx context.Context, ref image.Reference) ([]byte, error)
	Referrers(ctx context.Context, ref image.Reference) ([]v1.Descriptor, error)
}

// Shared returns a Content that has the answers which other workloads got with the same credentials.
func (a *Answers) Shared(ctx context.Context, reads cluster.Reader, w workload.Workload) Content {
	return a.newSession(ctx, reads, w, a.NotBefore(time.Time{}))
}

// Own returns a Content for images that are in no workload, and so have only the user's own credentials.
func (a *Answers) Own() Content {
	client := a.NotBefore(time.Time{})
	return session{Access: a.Access, open: func() registry.Session { return client.For(registry.Keyring{}) }}
}

func (s session) Document(ctx context.Context, ref image.Reference) (registry.Document, error) {
	if err := s.Refusal(ref); err != nil {
		return registry.Document{}, err
	}
	return s.open().Document(ctx, ref)
}

func (s session) Blob(ctx context.Context, ref image.Reference) ([]byte, error) {
	if err := s.Refusal(ref); err != nil {
		return nil, err
	}
	return s.open().Blob(ctx, ref)
}

func (s session) Referrers(ctx context.Context, ref image.Reference) ([]v1.Descriptor, error) {
	if err := s.Refusal(ref); err != nil {
		return nil, err
	}
	return s.open().Referrers(ctx, ref)
}
