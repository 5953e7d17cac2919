// Package fleet runs one verb in several contexts of a kubeconfig at once. It never prints.
package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Member is one context of a run.
type Member struct {
	// Context is empty for the only context of a run that was given none by name.
	Context string
	run.Options
	// Err says why nothing can be done in it. There may then be no Client.
	Err error
}

// pingAfter spares the clusters that answer at once a further request.
const pingAfter = time.Second

// Read runs work, which must only read, and ends it early if the cluster turns out to be silent.
// Each of its requests would otherwise take minutes to fail.
func (m Member) Read(ctx context.Context, work func(context.Context) error) error {
	if m.Err != nil {
		return m.Err
	}
	// It is not ended when work returns, as the reads that work has started ahead are still needed.
	reading, stop := context.WithCancelCause(ctx)
	pinging, stopPinging := context.WithCancel(ctx)
	defer stopPinging()
	ping := time.AfterFunc(pingAfter, func() {
		if err := m.Client.Ping(pinging); err != nil {
			stop(err)
		}
	})
	defer ping.Stop()
	err := work(reading)
	if ctx.Err() == nil && reading.Err() != nil {
		return context.Cause(reading)
	}
	return err
}

// Failure returns the result that stands for a context in which nothing could be done.
func Failure[D any](context string, err error) reconcile.Result[D] {
	var result reconcile.Result[D]
	result.Fail(FailureOf(err))
	return result.InContext(context)
}

// FailureOf returns the finding of such a context.
func FailureOf(err error) reconcile.Finding {
	finding := reconcile.Failure(cluster.Ref{}, err)
	if errors.As(err, new(run.NothingToDoError)) {
		finding.Code = code.NothingToDo
	}
	return finding
}
