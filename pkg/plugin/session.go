package plugin

import (
	"context"
	"fmt"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
)

// session is one run of a verb, with the common flags resolved.
type session struct {
	client    *cluster.Client
	selection cluster.Selection
	engine    *reconcile.Engine
	printer   *render.Printer
	exitCode  bool
	watch     watchFlags
}

// targets reads the selected objects, and says so if there are none.
func (s *session) targets(ctx context.Context) ([]cluster.Target, error) {
	targets, err := s.client.Select(ctx, s.selection)
	if err == nil && len(targets) == 0 {
		s.sayNothingFound()
	}
	return targets, err
}

func (s *session) sayNothingFound() {
	if s.selection.AllNamespaces || s.selection.HasFiles() {
		s.printer.Notice("No resources found")
	} else {
		s.printer.Notice("No resources found in %s namespace.", s.client.Namespace)
	}
}

// serves reports whether the cluster has an add-on's type, and says in one line if it has not.
// That is an error only if objects were named.
func (s *session) serves(ctx context.Context, t cluster.Type, addOn string) (bool, error) {
	served, err := s.client.Serves(ctx, t)
	if served || err != nil {
		return served, err
	}
	if !s.selection.Searches() || s.watch.enabled {
		return false, fmt.Errorf("this cluster does not have %s", addOn)
	}
	s.printer.Notice("This cluster does not have %s.", addOn)
	return false, render.Results(s.printer, render.View[struct{}]{}, nil)
}

// newWaiter returns a Waiter suited to the number of targets.
func (s *session) newWaiter(targets []cluster.Target, timeout time.Duration) *wait.Waiter {
	return &wait.Waiter{Feeds: s.client.NewFeeds(targets), Timeout: timeout, Reporter: s.printer.NewProgress()}
}

// finish prints the results and returns the command's error.
func finish[D any](ctx context.Context, s *session, view render.View[D], results []reconcile.Result[D]) error {
	if err := render.Results(s.printer, view, results); err != nil {
		return err
	}
	return statusOf(ctx, results, s.exitCode)
}
