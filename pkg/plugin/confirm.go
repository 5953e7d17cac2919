package plugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// confirmer shows a preview and asks whether to go on. Without a terminal it never blocks: the answer is no.
func confirmer[D any](s *session, view render.View[D]) run.Confirm[D] {
	return func(ctx context.Context, preview []reconcile.Result[D], question, refusal string) error {
		preview = withCommandsFor(s.context, preview)
		if !printers.IsTerminal(s.printer.In) {
			needsYes := fmt.Errorf("%s: without a terminal, that needs --yes", refusal)
			return errors.Join(render.Results(s.printer, view, preview), needsYes)
		}
		// The question and what it is about go to the user, wherever stdout leads.
		streams, options := s.printer.IOStreams, s.printer.Options
		streams.Out = streams.ErrOut
		options.Objects = nil
		options.Report = false
		if err := render.Results(render.NewPrinter(streams, options), view, preview); err != nil {
			return err
		}
		return ask(ctx, streams, question, refusal)
	}
}

func ask(ctx context.Context, streams genericiooptions.IOStreams, question, refusal string) error {
	_, _ = fmt.Fprintf(streams.ErrOut, "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(streams.In).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		_, _ = fmt.Fprintln(streams.ErrOut)
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New(refusal)
		}
		return nil
	}
}
