package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Options says what the user wants to see.
type Options struct {
	// Objects, if set, prints Kubernetes objects in place of the table.
	Objects printers.ResourcePrinter
	// Report prints the JSON report in place of the table.
	Report bool
	// Lines prints the view's Line for each result in place of the table.
	Lines bool
	// Markdown goes with Lines. A view that has no Page of its own then gets its table in Markdown.
	Markdown  bool
	Wide      bool
	NoHeaders bool
	// Namespaces and Contexts each add a column, for a run that spans several.
	Namespaces, Contexts bool
	Diff                 bool
	// Streaming says that rows come while others are still waited for, so nothing can be redrawn.
	Streaming bool
	DryRun    reconcile.DryRun
}

// Printer writes results to stdout, and findings to stderr.
type Printer struct {
	Options
	genericiooptions.IOStreams
	outPainter, errPainter painter
	hasHeading             bool
}

// NewPrinter returns a Printer for the streams.
func NewPrinter(streams genericiooptions.IOStreams, options Options) *Printer {
	return &Printer{
		Options:    options,
		IOStreams:  streams,
		outPainter: painterFor(streams.Out),
		errPainter: painterFor(streams.ErrOut),
	}
}

// Tabular reports whether stdout is for people rather than programs.
func (p *Printer) Tabular() bool { return p.Objects == nil && !p.Report && !p.Lines }

// ShowsObjects reports whether results need their objects, to print or to compare.
func (p *Printer) ShowsObjects() bool { return p.Objects != nil || p.Diff }

// Results prints a run's results in the chosen form. general are the findings about the run as a whole.
func Results[D any](p *Printer, view View[D], results []reconcile.Result[D], general ...reconcile.Finding) error {
	if err := printDiffs(p, view, results); err != nil {
		return err
	}
	rows, failedContexts := splitOffContexts(results)
	if view.Regroup != nil {
		rows = view.Regroup(rows)
	}
	var err error
	switch {
	case p.Report:
		err = printReport(p.Out, view, results, general)
	case p.Markdown && view.Page == nil:
		_, err = io.WriteString(p.Out, markdown(p, view, results, general))
	case p.Lines:
		err = printLines(p, view, results)
	case p.Objects != nil:
		err = printObjects(p, results)
	default:
		if view.Regroup == nil {
			err = Table(p, view, results)
		} else {
			err = Table(p, view, slices.Concat(rows, failedContexts))
		}
	}
	if err != nil {
		return err
	}
	printRemarks(p, results)
	p.mentionRun(RunID(view, results))
	hasFooter := p.Tabular() && !p.NoHeaders && len(rows)+len(failedContexts) > 0
	if hasFooter {
		err = printFooter(p, view, rows, len(failedContexts))
	}
	printCauses(p, results)
	if hasFooter && view.Commands != nil {
		p.hasHeading = true
		p.Commands(view.Commands(rows))
	}
	return err
}

func printFooter[D any](p *Printer, view View[D], rows []reconcile.Result[D], failedContexts int) error {
	if view.Hint != nil && view.Hint(rows) != "" {
		p.Notice("hint: %s", view.Hint(rows))
	}
	if view.Caption != nil && len(rows) > 0 {
		for line := range strings.Lines(view.Caption(rows)) {
			p.Line("%s", strings.TrimSuffix(line, "\n"))
		}
	}
	_, err := fmt.Fprintln(p.Out, summary(view, rows, failedContexts, p.DryRun))
	return err
}

// Commands ends a page with those that would act on it, if there are any.
func (p *Printer) Commands(lines []string) {
	if len(lines) > 0 {
		p.Heading("To act on this")
	}
	for _, line := range lines {
		p.Line("  %s", line)
	}
}

func splitOffContexts[D any](results []reconcile.Result[D]) (targets, failedContexts []reconcile.Result[D]) {
	if !slices.ContainsFunc(results, reconcile.Result[D].IsContextFailure) {
		return results, nil
	}
	for _, result := range results {
		if result.IsContextFailure() {
			failedContexts = append(failedContexts, result)
		} else {
			targets = append(targets, result)
		}
	}
	return targets, failedContexts
}

// RunID returns the ID under which the results' changes were recorded, if they were.
func RunID[D any](view View[D], results []reconcile.Result[D]) string {
	for _, result := range results {
		if view.RunID != nil && view.RunID(result.Data) != "" {
			return view.RunID(result.Data)
		}
	}
	return ""
}

// mentionRun keeps out of the way of a program that reads stdout.
func (p *Printer) mentionRun(id string) {
	const message = "Recorded as run %s."
	switch {
	case id == "" || p.Report:
	case p.Tabular() && !p.NoHeaders && !p.Streaming:
		p.Line(message, id)
	default:
		p.Notice(message, id)
	}
}

// Heading starts a part of a page on stdout.
func (p *Printer) Heading(title string) {
	if p.hasHeading {
		p.Line("")
	}
	p.hasHeading = true
	if !p.NoHeaders {
		_, _ = fmt.Fprintln(p.Out, p.outPainter.paint(bold, title+":"))
	}
}

// BlankLine sets what follows on stderr apart from a page, where both go to a terminal.
func (p *Printer) BlankLine() {
	if printers.IsTerminal(p.Out) && printers.IsTerminal(p.ErrOut) {
		p.Notice("")
	}
}

// Line prints one line to stdout.
func (p *Printer) Line(format string, args ...any) {
	_, _ = fmt.Fprintln(p.Out, Escape(fmt.Sprintf(format, args...)))
}

// Notice prints one line to stderr.
func (p *Printer) Notice(format string, args ...any) {
	_, _ = fmt.Fprintln(p.ErrOut, Escape(fmt.Sprintf(format, args...)))
}

func (p *Printer) text(text string) string {
	if !p.Wide {
		text = ShortenDigests(text)
	}
	return Escape(text)
}

// name says the namespace too, where a run spans several.
func (p *Printer) name(object cluster.Ref) string {
	if p.Namespaces && object.Namespace != "" {
		return fmt.Sprintf("%s in %s", object, object.Namespace)
	}
	return object.String()
}

// inContexts starts a line with the contexts that it is about, if there are any.
func inContexts(line string, contexts ...string) string {
	if len(contexts) == 0 || contexts[0] == "" {
		return line
	}
	return "[" + reconcile.Some(contexts) + "] " + line
}
