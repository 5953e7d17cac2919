package plugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// confirm shows a preview and asks whether to go on. Without a terminal it never blocks: the answer is no.
func confirm[D any](ctx context.Context, s *session, view render.View[D], preview []reconcile.Result[D], question string) error {
	if !printers.IsTerminal(s.printer.In) {
		return errors.Join(render.Results(s.printer, view, preview), errors.New("nothing was deleted: without a terminal, that needs --yes"))
	}
	// The question and what it is about go to the user, wherever stdout leads.
	streams, options := s.printer.IOStreams, s.printer.Options
	streams.Out, options.Objects, options.Report = streams.ErrOut, nil, false
	if err := render.Results(render.NewPrinter(streams, options), view, preview); err != nil {
		return err
	}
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
			return errors.New("nothing was deleted")
		}
		return nil
	}
}
