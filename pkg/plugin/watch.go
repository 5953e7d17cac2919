package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/watch"
)

// keepWatching runs a loop until ctx ends, which is then no failure.
func keepWatching[D any](ctx context.Context, s *session, loop watch.Loop[D], view render.View[D]) error {
	var named run.Selected
	if !s.selection.Lists() {
		var err error
		if named, err = loop.Runner.Select(ctx, s.Client); err != nil {
			return err
		}
		s.introduce(named)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stream := render.NewStream(s.printer, view)
	stream.OnClosed = stop
	defer stream.Flush()
	loop.Interval, loop.Metrics = s.watch.interval, watch.NewMetrics(s.watch.verb)
	loop.Sink, loop.Notice = stream, s.printer.Notice
	if err := loop.Resolve(ctx, named.Found); err != nil {
		return err
	}
	if s.watch.listen != "" {
		listener, err := net.Listen("tcp", s.watch.listen)
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		server := loop.Metrics.Server()
		go func() { _ = server.Serve(listener) }() // It ends only by being closed.
		defer func() { _ = server.Close() }()
		s.printer.Notice("Serving /healthz and /metrics on %s.", listener.Addr())
	}
	if s.watch.leaderElect {
		return cmp.Or(s.election().Lead(ctx, loop.Run), brokenPipe(ctx))
	}
	return cmp.Or(loop.Run(ctx), brokenPipe(ctx))
}

// brokenPipe returns the error that ended ctx, if it was that nobody reads stdout any more.
func brokenPipe(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, syscall.EPIPE) {
		return cause
	}
	return nil
}

func (s *session) election() watch.Election {
	namespace, name, qualified := strings.Cut(s.watch.lease, "/")
	if !qualified {
		namespace = s.Client.Namespace
		name = cmp.Or(s.watch.lease, "kubectl-deploy-"+s.watch.verb)
	}
	return watch.Election{Config: s.Client.Config, Namespace: namespace, Name: name, Notice: s.printer.Notice}
}
