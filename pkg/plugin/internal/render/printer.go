package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// Options says what the user wants to see.
type Options struct {
	// Objects, if set, prints Kubernetes objects in place of the table.
	Objects printers.ResourcePrinter
	// Report prints the JSON report in place of the table.
	Report     bool
	Wide       bool
	NoHeaders  bool
	Namespaces bool
	Diff       bool
	// Streaming says that rows come while others are still waited for, so nothing can be redrawn.
	Streaming bool
	DryRun    reconcile.DryRun
}

// Printer writes results to stdout, and findings to stderr.
type Printer struct {
	Options
	genericiooptions.IOStreams
	outPainter, errPainter painter
	headed                 bool
}

// NewPrinter returns a Printer for the streams.
func NewPrinter(streams genericiooptions.IOStreams, options Options) *Printer {
	return &Printer{Options: options, IOStreams: streams, outPainter: painterFor(streams.Out), errPainter: painterFor(streams.ErrOut)}
}

// Tabular reports whether stdout is for people rather than programs.
func (p *Printer) Tabular() bool { return p.Objects == nil && !p.Report }

// ShowsObjects reports whether results need their objects, to print or to compare.
func (p *Printer) ShowsObjects() bool { return p.Objects != nil || p.Diff }

// Results prints a run's results in the chosen form.
func Results[D any](p *Printer, view View[D], results []reconcile.Result[D]) error {
	if err := printDiffs(p, results); err != nil {
		return err
	}
	var err error
	switch {
	case p.Report:
		err = printReport(p.Out, results)
	case p.Objects != nil:
		err = printObjects(p, results)
	default:
		err = Table(p, view, results)
	}
	if err != nil {
		return err
	}
	Findings(p, results)
	if p.Tabular() && !p.NoHeaders && len(results) > 0 {
		_, err = fmt.Fprintln(p.Out, summary(view, results, p.DryRun))
	}
	return err
}

// Heading starts a part of a page on stdout.
func (p *Printer) Heading(title string) {
	if p.headed {
		p.Line("")
	}
	if p.headed = true; !p.NoHeaders {
		_, _ = fmt.Fprintln(p.Out, p.outPainter.paint(bold, title+":"))
	}
}

// Gap sets what follows on stderr apart from a page, where both go to a terminal.
func (p *Printer) Gap() {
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

// Findings prints every distinct finding once. Beside a report, which holds them all, it prints only errors.
func Findings[D any](p *Printer, results []reconcile.Result[D]) {
	var order []reconcile.Finding
	shared := map[reconcile.Finding]int{}
	for _, result := range results {
		for _, finding := range result.Findings {
			if shared[finding]++; shared[finding] == 1 && (!p.Report || finding.Severity == reconcile.SeverityError) {
				order = append(order, finding)
			}
		}
	}
	var text strings.Builder
	for _, finding := range order {
		text.WriteString(p.findingText(finding, shared[finding]))
	}
	_, _ = io.WriteString(p.ErrOut, text.String())
}

var severityColours = map[reconcile.Severity]Colour{
	reconcile.SeverityError: Red, reconcile.SeverityWarning: Yellow, reconcile.SeverityNote: Cyan,
}

func (p *Printer) findingText(finding reconcile.Finding, targets int) string {
	line := finding.Message
	if finding.Object.Kind != "" {
		line = p.name(finding.Object) + ": " + line
	}
	if targets > 1 {
		line += fmt.Sprintf(" (affects %d)", targets)
	}
	text := fmt.Sprintf("%s %s\n", p.errPainter.paint(severityColours[finding.Severity], string(finding.Severity)+":"), p.text(line))
	if finding.Hint != "" {
		text += fmt.Sprintf("  hint: %s\n", Escape(finding.Hint))
	}
	return text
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

func summary[D any](view View[D], results []reconcile.Result[D], dryRun reconcile.DryRun) string {
	counts := map[string]int{}
	for _, result := range results {
		if view.Tally != nil {
			counts[view.Tally(result)]++
		} else {
			counts[string(result.Outcome)]++
		}
	}
	rank := func(word string) int { return slices.Index(reconcile.Outcomes, reconcile.Outcome(word)) }
	var parts []string
	for _, word := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
	}
	suffixes := map[reconcile.DryRun]string{reconcile.ClientDryRun: " (dry run)", reconcile.ServerDryRun: " (server dry run)"}
	return fmt.Sprintf("%s: %s%s", Count(len(results), view.Noun), strings.Join(parts, ", "), suffixes[dryRun])
}
