package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Findings prints every distinct finding once. Beside a report, which holds them all, it prints only errors.
func Findings[D any](p *Printer, results []reconcile.Result[D]) {
	printRemarks(p, results)
	printCauses(p, results)
}

// printRemarks prints the warnings and notes.
func printRemarks[D any](p *Printer, results []reconcile.Result[D]) {
	if p.Report {
		return
	}
	remarks, _ := splitOffCauses(results)
	groups := p.groupAlike(remarks)
	if !p.Wide {
		groups = p.fold(groups)
	}
	p.printGroups(groups)
}

// printCauses prints the errors and their evidence. They end the output, where the eye goes.
func printCauses[D any](p *Printer, results []reconcile.Result[D]) {
	_, causes := splitOffCauses(results)
	p.printGroups(p.groupAlike(causes))
	if !p.Report {
		_, _ = io.WriteString(p.ErrOut, evidenceText(p, results))
	}
}

// splitOffCauses puts last the errors that have evidence, as the others often only follow from those.
func splitOffCauses[D any](results []reconcile.Result[D]) (remarks, causes []reconcile.Finding) {
	var proven []reconcile.Finding
	for _, result := range results {
		for _, finding := range result.Findings {
			switch {
			case finding.Severity != reconcile.SeverityError:
				remarks = append(remarks, finding)
			case len(result.Evidence) > 0:
				proven = append(proven, finding)
			default:
				causes = append(causes, finding)
			}
		}
	}
	return remarks, append(causes, proven...)
}

func findingsOf[D any](results []reconcile.Result[D]) []reconcile.Finding {
	return slices.Concat(splitOffCauses(results))
}

func errorsAmong(findings []reconcile.Finding) []reconcile.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f reconcile.Finding) bool {
		return f.Severity != reconcile.SeverityError
	})
}

// General prints findings about a run as a whole.
func (p *Printer) General(findings []reconcile.Finding) {
	groups := p.groupAlike(findings)
	for _, group := range groups {
		group.count = 1
	}
	p.printGroups(groups)
}

// printGroups gives each hint once.
func (p *Printer) printGroups(groups []*alike) {
	var text strings.Builder
	given := map[string]bool{"": true}
	for _, group := range groups {
		severity := p.errPainter.paint(severityColours[group.Severity], string(group.Severity)+":")
		if p.fitsFindings() {
			text.WriteString(wrap(severity, p.findingLine(group), Width(p.ErrOut)) + "\n")
		} else {
			text.WriteString(severity + " " + p.findingLine(group) + "\n")
		}
		// A hint stays one line, so that a command in it can be copied.
		if !given[group.Hint] {
			given[group.Hint] = true
			fmt.Fprintf(&text, "  hint: %s\n", Escape(group.Hint))
		}
	}
	_, _ = io.WriteString(p.ErrOut, text.String())
}

var severityColours = map[reconcile.Severity]Colour{
	reconcile.SeverityError:   Red,
	reconcile.SeverityWarning: Yellow,
	reconcile.SeverityNote:    Cyan,
}

// findingLine is escaped, and has neither the severity nor the hint.
func (p *Printer) findingLine(group *alike) string {
	var contexts, objects, qualified []string
	for _, at := range group.places {
		contexts, objects = append(contexts, at.context), append(objects, p.name(at.object))
		qualified = append(qualified, p.name(at.object)+" in context "+at.context)
	}
	contexts, objects = distinct(contexts), distinct(objects)
	if len(group.places) < len(contexts)*len(objects) { // Not each context has each of the objects.
		contexts, objects = nil, qualified
	}
	line := group.Message
	if group.Object != (cluster.Ref{}) {
		line = reconcile.Some(objects) + ": " + line
	}
	if group.count > max(len(group.places), 1) {
		line += fmt.Sprintf(" (affects %d)", group.count)
	}
	return p.text(inContexts(line, contexts...))
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
