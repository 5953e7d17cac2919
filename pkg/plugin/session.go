package plugin

import (
	"cmp"
	"sync"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
)

// session is one call of a verb, with the common flags resolved.
type session struct {
	// Options has no Client if there are groups.
	run.Options
	// groups holds the contexts of each wave, or those of --contexts as one.
	groups [][]fleet.Member
	// context is that of --context, if that was given.
	context   string
	progress  render.Progress
	selection cluster.Selection
	printer   *render.Printer
	exitCode  bool
	watch     watchFlags
}

// connect fails only for a single context. Among several, one that cannot be used fails alone.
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
	ctx := env.root.Context()
	var connecting sync.WaitGroup
	for i, names := range groups {
		s.groups[i] = make([]fleet.Member, len(names))
		for j, name := range names {
			member := &s.groups[i][j]
			member.Context, member.Options = name, s.Options
			member.Progress = s.progress.InContext(name)
			connecting.Go(func() {
				if ctx.Err() == nil {
					member.Client, member.Err = connect(env.inContext(name))
				}
			})
			if printers.IsTerminal(env.In) {
				connecting.Wait() // A login may prompt.
			}
		}
	}
	connecting.Wait()
	return ctx.Err()
}

// warnOfBlanks tells of an unset shell variable. kubectl takes these flags empty, and scripts may rely on that.
func (s *session) warnOfBlanks(env environment) {
	flags := env.root.PersistentFlags()
	if flags.Changed("context") && s.context == "" {
		kubeconfig, _ := env.config.ToRawKubeConfigLoader().RawConfig() // It has just been used to connect.
		s.printer.Notice("warning: --context is empty, so the current context %q is used", kubeconfig.CurrentContext)
	}
	switch {
	case !flags.Changed("namespace") || *env.config.Namespace != "" || s.selection.AllNamespaces:
	case s.spansContexts():
		s.printer.Notice("warning: --namespace is empty, so each context's own is used")
	default:
		s.printer.Notice("warning: --namespace is empty, so namespace %q is used", s.Client.Namespace)
	}
}

func (s *session) spansContexts() bool { return len(s.groups) > 0 }

// waves returns the groups, and for a run in one context a group of just that.
func (s *session) waves() [][]fleet.Member {
	if s.spansContexts() {
		return s.groups
	}
	return [][]fleet.Member{{{Options: s.Options}}}
}

// measurerOf returns what runs the checks in one of the session's contexts.
func (s *session) measurerOf(member fleet.Member, settings check.Settings) check.Measurer {
	return check.NewRunner(settings, member.Client, cmp.Or(member.Context, s.context))
}

// previewOnly is for a verb that turns out to only look, whatever --dry-run says.
func (s *session) previewOnly() {
	s.DryRun = reconcile.ClientDryRun
	for _, members := range s.groups {
		for i := range members {
			members[i].DryRun = s.DryRun
		}
	}
}
