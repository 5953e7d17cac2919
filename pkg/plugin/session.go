package plugin

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
)

// session is one call of a verb, with the common flags resolved.
type session struct {
	// Options has no Client if there are groups.
	run.Options
	// groups holds the contexts of each wave, or those of --contexts as one.
	groups    [][]fleet.Member
	progress  render.Progress
	selection cluster.Selection
	printer   *render.Printer
	exitCode  bool
	watch     watchFlags
}

// connect takes one context after another, as their logins may prompt. Among several, one that fails does so alone.
func (s *session) connect(env environment, groups [][]string, keepManagedFields bool) (err error) {
	connect := func(env environment) (*cluster.Client, error) {
		client, err := env.connect()
		if err == nil {
			client.KeepManagedFields = keepManagedFields
		}
		return client, err
	}
	if len(groups) == 0 {
		s.Client, err = connect(env)
		return err
	}
	s.groups = make([][]fleet.Member, len(groups))
	for i, names := range groups {
		for _, name := range names {
			member := fleet.Member{Context: name, Options: s.Options}
			member.Progress = s.progress.InContext(name)
			member.Client, member.Err = connect(env.inContext(name))
			s.groups[i] = append(s.groups[i], member)
			if err := env.root.Context().Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) spansContexts() bool { return len(s.groups) > 0 }

// previewOnly is for a verb that turns out to only look, whatever --dry-run says.
func (s *session) previewOnly() {
	s.DryRun = reconcile.ClientDryRun
	for _, members := range s.groups {
		for i := range members {
			members[i].DryRun = s.DryRun
		}
	}
}
