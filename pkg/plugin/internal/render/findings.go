package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// Findings prints every distinct finding once. Beside a report, which holds them all, it prints only errors.
func Findings[D any](p *Printer, results []reconcile.Result[D]) {
	var findings []reconcile.Finding
	for _, result := range results {
		for _, finding := range result.Findings {
			if !p.Report || finding.Severity == reconcile.SeverityError {
				findings = append(findings, finding)
			}
		}
	}
	var text strings.Builder
	for _, group := range groupAlike(findings) {
		text.WriteString(p.findingText(group.Finding, group.count, group.contexts...))
	}
	if !p.Report {
		text.WriteString(evidenceText(p, results))
	}
	_, _ = io.WriteString(p.ErrOut, text.String())
}

// alike is a finding, how often it came, and where.
type alike struct {
	reconcile.Finding
	count    int
	contexts []string
}

// groupAlike joins equal findings, and across contexts those that name no object.
func groupAlike(findings []reconcile.Finding) (groups []*alike) {
	byKey := map[reconcile.Finding]*alike{}
	for _, finding := range findings {
		key := finding
		if key.Object.Kind == "" {
			key.Context = ""
		}
		group := byKey[key]
		if group == nil {
			group = &alike{Finding: finding}
			byKey[key], groups = group, append(groups, group)
		}
		group.count++
		if !slices.Contains(group.contexts, finding.Context) {
			group.contexts = append(group.contexts, finding.Context)
		}
	}
	return groups
}

var severityColours = map[reconcile.Severity]Colour{
	reconcile.SeverityError:   Red,
	reconcile.SeverityWarning: Yellow,
	reconcile.SeverityNote:    Cyan,
}

func (p *Printer) findingText(finding reconcile.Finding, targets int, contexts ...string) string {
	line := finding.Message
	if finding.Object.Kind != "" {
		line = p.name(finding.Object) + ": " + line
	}
	if targets > max(len(contexts), 1) {
		line += fmt.Sprintf(" (affects %d)", targets)
	}
	severity := p.errPainter.paint(severityColours[finding.Severity], string(finding.Severity)+":")
	text := fmt.Sprintf("%s %s\n", severity, p.text(inContexts(line, contexts...)))
	if finding.Hint != "" {
		text += fmt.Sprintf("  hint: %s\n", Escape(finding.Hint))
	}
	return text
}

// General prints findings about a run as a whole.
func (p *Printer) General(findings []reconcile.Finding) {
	for _, group := range groupAlike(findings) {
		_, _ = io.WriteString(p.ErrOut, p.findingText(group.Finding, 1, group.contexts...))
	}
}
