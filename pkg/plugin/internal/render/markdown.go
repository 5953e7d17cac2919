package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// AsCode keeps text from becoming a link, a mention, HTML or another cell in Markdown.
func AsCode(text string) string {
	if text == "" {
		return ""
	}
	return "`" + strings.NewReplacer("`", "'", "|", "¦").Replace(Escape(text)) + "`"
}

// markdown has the table, the summary and the findings. It leaves out logs, as more people may read it than the run's.
func markdown[D any](p *Printer, view View[D], results []reconcile.Result[D], general []reconcile.Finding) string {
	plain := *p
	plain.outPainter, plain.NoHeaders = false, false
	var page strings.Builder
	if len(results) > 0 {
		lines := tableLines(&plain, view, results)
		fmt.Fprintf(&page, "| %s |\n%s|\n", strings.Join(lines[0], " | "), strings.Repeat("| --- ", len(lines[0])))
		for _, line := range lines[1:] {
			for _, cell := range line {
				fmt.Fprintf(&page, "| %s ", AsCode(cell))
			}
			page.WriteString("|\n")
		}
		page.WriteString("\n")
	}
	targets, failedContexts := splitOffContexts(results)
	page.WriteString(summary(view, targets, len(failedContexts), p.DryRun) + ".")
	if id := RunID(view, results); id != "" {
		fmt.Fprintf(&page, " Recorded as run %s.", AsCode(id))
	}
	page.WriteString("\n")
	groups := p.groupAlike(slices.Concat(general, findingsOf(results)))
	if len(groups) > 0 {
		page.WriteString("\n")
	}
	for _, group := range groups {
		fmt.Fprintf(&page, "- **%s:** %s\n", group.Severity, AsCode(p.findingLine(group)))
	}
	return page.String()
}
