package lookup

import (
	"context"
	"path"
	"strings"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Access says which registries may be asked.
type Access struct {
	// Mirrors are those of the registry client.
	Mirrors image.Mirrors
	// Allowed, if any, are globs for the only hosts to ask. None allows no host.
	Allowed []string
	None    bool
}

// Refusal says why an image may not be looked up, and is nil if it may.
func (a Access) Refusal(ref image.Reference) error {
	if a.None {
		return &registry.Error{Code: code.RegistryNotAllowed, Message: "--no-registry allows no look-up"}
	}
	if len(a.Allowed) == 0 {
		return nil
	}
	located, _ := a.Mirrors.Locate(ref)
	for _, glob := range a.Allowed {
		if matched, _ := path.Match(strings.ToLower(glob), located.Host()); matched {
			return nil
		}
	}
	return &registry.Error{Code: code.RegistryNotAllowed, Message: "--allow-registry does not cover " + located.Host()}
}

// session keeps to the allowed hosts, and reads the workload's pull secrets only if there is something to ask.
type session struct {
	Access
	open func() registry.Session
}

func (a Access) newSession(
	ctx context.Context, reads cluster.Reader, w workload.Workload, client *registry.Client,
) session {
	open := func() registry.Session { return client.For(ReadKeyring(ctx, reads, w)) }
	return session{Access: a, open: sync.OnceValue(open)}
}

func (s session) Manifest(ctx context.Context, ref image.Reference) (registry.Manifest, error) {
	if err := s.Refusal(ref); err != nil {
		return registry.Manifest{}, err
	}
	return s.open().Manifest(ctx, ref)
}

func (s session) Children(ctx context.Context, ref image.Reference) ([]string, error) {
	if err := s.Refusal(ref); err != nil {
		return nil, err
	}
	return s.open().Children(ctx, ref)
}

func (s session) Tags(ctx context.Context, ref image.Reference) ([]string, error) {
	if err := s.Refusal(ref); err != nil {
		return nil, err
	}
	return s.open().Tags(ctx, ref)
}
