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
	groups := groupAlike(findings)
	if p.fitsFindings() {
		groups = fold(groups)
	}
	for _, group := range groups {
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

// fold keeps the first few warnings and notes of each code, and counts the rest, which would fill the screen.
func fold(groups []*alike) (folded []*alike) {
	const most = 3
	kindOf := func(group *alike) reconcile.Finding {
		return reconcile.Finding{Severity: group.Severity, Code: group.Code}
	}
	total, seen := map[reconcile.Finding]int{}, map[reconcile.Finding]int{}
	for _, group := range groups {
		total[kindOf(group)]++
	}
	for _, group := range groups {
		kind := kindOf(group)
		seen[kind]++
		switch {
		case group.Severity == reconcile.SeverityError, total[kind] <= most, seen[kind] < most:
			folded = append(folded, group)
		case seen[kind] == most:
			rest := kind
			rest.Message = fmt.Sprintf("and %d more like that; -o wide shows them all", total[kind]-most+1)
			folded = append(folded, &alike{Finding: rest})
		}
	}
	return folded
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
	line = p.text(inContexts(line, contexts...))
	text := severity + " " + line + "\n"
	if p.fitsFindings() {
		text = wrap(severity, line, Width(p.ErrOut)) + "\n"
	}
	// A hint stays one line, so that a command in it can be copied.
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
