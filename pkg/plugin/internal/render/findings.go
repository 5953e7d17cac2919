package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// Findings prints every distinct finding once. Beside a report, which holds them all, it prints only errors.
func Findings[D any](p *Printer, results []reconcile.Result[D]) {
	var order []reconcile.Finding
	shared := map[reconcile.Finding]int{}
	for _, result := range results {
		for _, finding := range result.Findings {
			shared[finding]++
			if shared[finding] == 1 && (!p.Report || finding.Severity == reconcile.SeverityError) {
				order = append(order, finding)
			}
		}
	}
	var text strings.Builder
	for _, finding := range order {
		text.WriteString(p.findingText(finding, shared[finding]))
	}
	if !p.Report {
		text.WriteString(evidenceText(p, results))
	}
	_, _ = io.WriteString(p.ErrOut, text.String())
}

var severityColours = map[reconcile.Severity]Colour{
	reconcile.SeverityError:   Red,
	reconcile.SeverityWarning: Yellow,
	reconcile.SeverityNote:    Cyan,
}

func (p *Printer) findingText(finding reconcile.Finding, targets int) string {
	line := finding.Message
	if finding.Object.Kind != "" {
		line = p.name(finding.Object) + ": " + line
	}
	if targets > 1 {
		line += fmt.Sprintf(" (affects %d)", targets)
	}
	severity := p.errPainter.paint(severityColours[finding.Severity], string(finding.Severity)+":")
	text := fmt.Sprintf("%s %s\n", severity, p.text(line))
	if finding.Hint != "" {
		text += fmt.Sprintf("  hint: %s\n", Escape(finding.Hint))
	}
	return text
}

// General prints findings about a run as a whole.
func (p *Printer) General(findings []reconcile.Finding) {
	for _, finding := range findings {
		_, _ = io.WriteString(p.ErrOut, p.findingText(finding, 1))
	}
}
